#include "client/cli/lists/list.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/byte_bits.h"
#include "client/cli/lists/csv.h"
#include "client/cli/lists/survey.h"
#include "client/cli/lists/table.h"
#include "client/cli/lists/totals.h"
#include "client/cli/text.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

using Purpose = ListFormat::Purpose;

constexpr std::string_view kSeparators = ",;\t";
// A plain list is searched this far for a header.
constexpr uint64_t kLastHeaderEntry = 10;

// Adds each line that is not blank. Lines end in LF, CRLF or CR.
void SplitLines(std::string_view block, bool raw, uint64_t& line, std::vector<ListEntry>& entries) {
  size_t start = 0;
  for (size_t position = 0; position < block.size(); position += ByteBits::kStep) {
    for (uint64_t ends = ByteBits(block, position).AnyOf('\n', '\r'); ends != 0; ends &= ends - 1) {
      const size_t end = position + std::countr_zero(ends);
      if (end < start) continue;
      const std::string_view padded(block.data() + start, end - start);
      const std::string_view text =
          raw ? absl::StripAsciiWhitespace(WithoutBom(padded)) : Trim(padded);
      ++line;
      if (!text.empty()) entries.push_back({text, line});
      start = end + LineEndSize(&block[end]);
    }
  }
}

bool IsEmptyRow(std::string_view text) {
  return (text[0] == ',' || text[0] == ';' || text.starts_with("\"\"")) &&
         text.find_first_not_of(",;\t\" ") == text.npos;
}

bool MayNameColumn(std::string_view cell) {
  return cell.empty() ||
         (!absl::ascii_isdigit(cell[0]) && cell.find_first_of("@:={}[]<>/") == cell.npos);
}

bool IsUsualColumnName(std::string_view cell) {
  constexpr std::string_view kNames[] = {"id",   "name",   "email",    "emailaddress",
                                         "user", "userid", "username", "customerid"};
  return std::ranges::find(kNames, LooseName(cell)) != std::end(kNames);
}

// A header that is taken for an entry could be picked. A line after the first, which would be a
// header below a title, needs clearer signs.
bool LooksLikeHeader(std::string_view line, bool first, bool named_as_table) {
  const std::vector<std::string_view> cells = absl::StrSplit(line, absl::ByAnyChar(",;\t\""));
  const bool names = std::ranges::all_of(cells, MayNameColumn);
  const bool usual = names && std::ranges::any_of(cells, IsUsualColumnName);
  if (line.find_first_of(kSeparators) == line.npos) {
    const bool wordy = names && std::ranges::none_of(line, absl::ascii_isdigit);
    return first && (usual || (named_as_table && wordy));
  }
  if (!first) return usual || (named_as_table && names);
  const bool prose = absl::StrContains(line, ", ") || absl::StrContains(line, "; ");
  return usual || named_as_table || line.starts_with("sep=") || (names && !prose);
}

// Empty if the entry suits its purpose.
std::string ProblemOfEntry(std::string_view text, Purpose purpose) {
  if (purpose == Purpose::kItems && IsFormulaError(text)) {
    return "is a spreadsheet's error, and could be picked; correct or remove it";
  }
  const std::string problem = purpose == Purpose::kUnits ? ProblemOfUnit(text) : "";
  if (problem.empty()) return {};
  return problem + ", which would change its result; correct it, or take it as it is with --raw";
}

// `place` counts the entries above it.
std::string ProblemOfLine(std::string_view text, uint64_t place, const Input& input,
                          const ListFormat& format, const BlockSurvey& survey) {
  constexpr std::string_view kWaysOut =
      "; read a CSV or TSV file with --column NAME, or take lines as they are with --raw";
  const bool items = format.purpose == Purpose::kItems, units = format.purpose == Purpose::kUnits;
  if (items && IsEmptyRow(text)) return absl::StrCat("is an empty row of a table", kWaysOut);
  if (units && survey.has_separator && text.find_first_of(kSeparators) != text.npos) {
    return absl::StrCat("has a comma, semicolon or tab, as if it had a second column", kWaysOut);
  }
  if (place < kLastHeaderEntry && (items || units) && !format.no_header &&
      LooksLikeHeader(text, place == 0, input.named_as_table())) {
    return "may be a header; if it is, pass --column NAME, and if not, --no-header";
  }
  return ProblemOfEntry(text, format.purpose);
}

absl::Status EntryError(const Input& input, const ListEntry& entry, std::string_view problem) {
  const std::string_view of_text = ProblemOfText(entry.text);
  return input.LineError(
      entry.line, of_text.empty() ? absl::StrCat(Excerpt(entry.text), " ", problem) : of_text);
}

absl::Status ReadLines(Input& input, const ListFormat& format, EntrySink use,
                       std::optional<BlockSink> whole) {
  ListEntries piece;
  std::vector<ListEntry>& entries = piece.columns.emplace_back();
  const bool finds_total = format.purpose == Purpose::kItems && !format.no_total;
  for (uint64_t line = 0, place = 0, total_line = 0;;) {
    RANDEN_ASSIGN_OR_RETURN(const std::string_view block, input.NextTextBlock());
    if (block.empty()) return total_line == 0 ? absl::OkStatus() : TotalError(input, total_line);
    const BlockSurvey survey = Survey(block);
    const bool is_text = survey.is_text || ProblemOfText(block).empty();
    if (whole && is_text && survey.has_entry_on_each_line && place >= kLastHeaderEntry &&
        (*whole)({block, line + 1, survey.line_feeds, survey.padded})) {
      line += survey.line_feeds;
      const std::string_view last = block.substr(block.rfind('\n', block.size() - 2) + 1);
      total_line = finds_total && IsCalledTotal(Trim(last)) ? line : 0;
      continue;
    }
    entries.clear();
    SplitLines(block, format.purpose == Purpose::kRawUnits, line, entries);
    for (size_t i = 0; i < entries.size() && !is_text; ++i) {
      if (!ProblemOfText(entries[i].text).empty()) return EntryError(input, entries[i], "");
    }
    for (const ListEntry& entry : entries) {
      const std::string problem = ProblemOfLine(entry.text, place++, input, format, survey);
      if (!problem.empty()) return EntryError(input, entry, problem);
    }
    if (entries.empty()) continue;
    total_line = finds_total && IsCalledTotal(entries.back().text) ? entries.back().line : 0;
    RANDEN_RETURN_IF_ERROR(use(piece));
  }
}

}  // namespace

absl::Status CheckCell(const Input& input, Purpose purpose, const ListEntry& entry, bool plain) {
  if (!plain &&
      (!ProblemOfText(entry.text).empty() || entry.text.find_first_of("\r\n") != entry.text.npos)) {
    return EntryError(input, entry, "has a line break inside it");
  }
  const std::string problem = ProblemOfEntry(entry.text, purpose);
  return problem.empty() ? absl::OkStatus() : EntryError(input, entry, problem);
}

std::vector<Option> WithListOptions(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"no-header", 0, "", "the input has no header; its columns are 1, 2..."},
                  {"header-line", 0, "N", "a table's header is on this line"},
                  {"no-total", 0, "", "no row is a total, though one looks like it"},
                  {"quotes", 0, "csv|text", "whether a table's quotes wrap cells, or are text"}});
  return options;
}

absl::StatusOr<ListFormat> ChosenListFormat(const CommandLine& arguments, Purpose purpose,
                                            std::string_view column) {
  ListFormat format = {.purpose = purpose,
                       .columns = arguments.All(column),
                       .no_header = arguments.Has("no-header"),
                       .no_total = arguments.Has("no-total"),
                       .quotes = arguments.Text("quotes")};
  if (arguments.Text(column) == "") return arguments.Forbid(column, "is empty");
  if (format.quotes.value_or("csv") != "csv" && format.quotes != "text") {
    return UsageError("--quotes must be csv or text");
  }
  RANDEN_ASSIGN_OR_RETURN(format.header_line, arguments.Count("header-line", 0));
  const bool has_table = std::ranges::any_of(std::array{"column", "weights-column", "each", "per"},
                                             [&](auto name) { return arguments.Has(name); });
  if (format.no_header || format.header_line == 0 || !has_table) {
    RANDEN_RETURN_IF_ERROR(
        arguments.Forbid("header-line", "counts from 1, and needs a column that has a header"));
  }
  return format;
}

absl::Status ReadList(Input& input, const ListFormat& format, EntrySink use,
                      std::optional<BlockSink> whole) {
  if (format.columns.empty()) return ReadLines(input, format, use, whole);
  return ReadTable(input, format, use);
}

}  // namespace randen::cli
