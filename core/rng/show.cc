#include "core/rng/show.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/rng/recorded_call.h"
#include "core/sampling/checks.h"
#include "core/status_macros.h"

namespace randen {
namespace {

using enum RngKind::Result;

// The runs share this many rows.
constexpr uint64_t kMaxRows = 1000;
// No listed column is longer, so only a draw without columns is ever cut.
constexpr uint64_t kMaxValues = 100;
constexpr uint64_t kMaxValueBytes = 8192;

struct Row {
  std::string_view path;
  uint64_t number;
  std::string_view kind;
  std::string call;
  uint64_t count;
  // The first values, as a table and as JSON have them.
  std::string values, json_values;
  // Why there are fewer than `count`, if there are.
  std::string note;
};

struct Listing {
  std::vector<Row> rows;
  std::vector<std::string> left_out;
};

template <class T>
T Take(std::string_view& result) {
  T number;
  result.copy(reinterpret_cast<char*>(&number), sizeof number);
  result.remove_prefix(sizeof number);
  return number;
}

// JSON has 64-bit integers as strings, as the API's does, since many readers would round them.
std::string FormatValues(const RngCall& call, std::string_view result, bool json) {
  const RngKind::Result type = call.kind().result;
  if (type == kBytes) {
    return json ? Quoted(absl::BytesToHexString(result)) : absl::BytesToHexString(result);
  }
  const auto next = [&]() -> std::string {
    if (type == kTexts) {
      const std::string_view text = result.substr(0, result.find(kTextEnd));
      result.remove_prefix(text.size() + 1);
      return Quoted(text);
    }
    if (type == kIntegers) {
      const std::string digits = absl::StrCat(Take<int64_t>(result));
      return json ? Quoted(digits) : digits;
    }
    const double real = type == kReals ? Take<double>(result) : Take<float>(result);
    return json && !std::isfinite(real) ? Quoted(FormatReal(real)) : FormatReal(real);
  };
  std::string list;
  while (!result.empty()) {
    std::string vector;
    for (size_t i = 0; i < call.dimension(); ++i) AddTo(vector, next());
    AddTo(list, vector.empty() ? next() : absl::StrCat("[", vector, "]"));
  }
  return list;
}

absl::Status DrawValues(const RecordedCall& recorded, NameKeys& keys, Row& row) {
  if (recorded.abridged()) {
    return absl::OutOfRangeError("the record has only a hash of a long argument");
  }
  RANDEN_ASSIGN_OR_RETURN(RngCall call, recorded.First(kMaxValues));
  if (call.result_bytes() > kMaxValueBytes && call.arguments().once()) {
    const uint64_t fit = kMaxValueBytes / (call.result_bytes() / call.arguments().count);
    if (fit == 0) return absl::OutOfRangeError("too long");
    RANDEN_ASSIGN_OR_RETURN(call, recorded.First(fit));
  }
  WipedVector<uint64_t> result(call.result_bytes() / sizeof(uint64_t) + 1);
  RngStream stream(keys, row.number);
  RANDEN_ASSIGN_OR_RETURN(const size_t size, call.Draw(stream, result.data()));
  const std::string_view bytes(reinterpret_cast<const char*>(result.data()), size);
  row.values = FormatValues(call, bytes, false);
  row.json_values = FormatValues(call, bytes, true);
  if (const uint64_t more = row.count - call.arguments().count; more > 0) {
    row.note = absl::StrCat("and ", more, " more");
  }
  return absl::OkStatus();
}

void ListName(const RngKey& key, const RecordContents::Name& name, uint64_t rows_per_run,
              Listing& listing) {
  auto keys = std::make_unique<NameKeys>(key);
  for (const std::string_view part : NamesIn(name.path)) {
    keys = std::make_unique<NameKeys>(*keys, part);
  }
  const auto leave_out = [&](uint64_t first, uint64_t end, std::string_view why) {
    if (first == end) return;
    listing.left_out.push_back(
        absl::StrCat("draws ", first + 1, " to ", end, " of ", DescribePath(name.path), why));
  };
  for (RunReader run(name.runs); run.Next();) {
    const RecordedCall call(run.call);
    const uint64_t end = run.first + std::min(run.end - run.first, rows_per_run);
    for (uint64_t number = run.first; number < end; ++number) {
      Row& row = listing.rows.emplace_back(
          Row{name.path, number, call.kind().name, call.description(), call.count()});
      const absl::Status drawn = DrawValues(call, *keys, row);
      // The message may quote a letter of the record's, which could steer a terminal.
      if (!drawn.ok()) row.note = absl::StrCat("not shown: ", absl::CHexEscape(drawn.message()));
    }
    leave_out(end, run.end, absl::StrCat(", which repeat ", call.description()));
  }
  leave_out(name.listed_draws, name.draws, ", whose calls the record had no room to list");
}

Listing List(const OpenRecord& record) {
  const RecordContents& contents = record.contents;
  uint64_t runs = 0;
  for (const RecordContents::Name& name : contents.names) {
    for (RunReader run(name.runs); run.Next();) ++runs;
  }
  Listing listing;
  for (const RecordContents::Name& name : contents.names) {
    ListName(record.key, name, kMaxRows / std::clamp<uint64_t>(runs, 1, kMaxRows), listing);
  }
  if (contents.other_names > 0) {
    listing.left_out.push_back(absl::StrCat(contents.other_draws, " draws under ",
                                            contents.other_names,
                                            " more names, which the record had no room to list"));
  }
  return listing;
}

size_t LettersIn(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string ShowAsTable(const OpenRecord& record) {
  const Listing listing = List(record);
  std::vector<std::array<std::string, 4>> lines = {{"name", "draw", "call", "values"}};
  for (const Row& row : listing.rows) {
    lines.push_back({DescribePath(row.path), absl::StrCat(row.number + 1), row.call, row.values});
    if (!row.note.empty()) AddTo(lines.back()[3], absl::StrCat("(", row.note, ")"), " ");
  }
  // One long cell pushes its own line along, and not the whole column.
  constexpr size_t kWidestColumn = 48;
  size_t widths[3] = {};
  for (const auto& line : lines) {
    for (size_t i = 0; i < 3; ++i) {
      if (LettersIn(line[i]) <= kWidestColumn) widths[i] = std::max(widths[i], LettersIn(line[i]));
    }
  }
  std::string table =
      absl::StrCat("token: ", record.token, "\ncommitment: ", CommitmentOf(record.key), "\n\n");
  for (const auto& line : lines) {
    for (size_t i = 0; i < 3; ++i) {
      table.append(line[i]).append(widths[i] - std::min(widths[i], LettersIn(line[i])) + 2, ' ');
    }
    absl::StrAppend(&table, line[3], "\n");
  }
  for (const std::string& what : listing.left_out)
    absl::StrAppend(&table, "left out: ", what, "\n");
  return table;
}

std::string ShowAsJson(const OpenRecord& record) {
  const Listing listing = List(record);
  std::string draws, left_out;
  for (const Row& row : listing.rows) {
    std::string names;
    for (const std::string_view name : NamesIn(row.path)) AddTo(names, Quoted(name));
    AddTo(draws, absl::StrCat(R"({"name": [)", names, R"(], "draw": ")", row.number + 1,
                              R"(", "kind": )", Quoted(row.kind), R"(, "call": )", Quoted(row.call),
                              R"(, "count": ")", row.count, R"(", "values": [)", row.json_values,
                              R"(], "note": )", Quoted(row.note), "}"));
  }
  for (const std::string& what : listing.left_out) AddTo(left_out, Quoted(what));
  return absl::StrCat(R"({"token": )", Quoted(record.token), R"(, "commitment": ")",
                      CommitmentOf(record.key), R"(", "draws": [)", draws, R"(], "left_out": [)",
                      left_out, "]}\n");
}

}  // namespace randen
