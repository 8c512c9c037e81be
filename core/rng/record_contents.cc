#include "core/rng/record_contents.h"

#include <utf8_validity.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/rng/recorded_call.h"
#include "core/session/session.h"

namespace randen {
namespace {

// Upper bounds on the numbers around one name's path and runs, and on those around all names.
constexpr size_t kNameFraming = 22;
constexpr size_t kFraming = 30;
// No Rng lives to make more, and the place of a draw's head must fit in 64 bits.
constexpr uint64_t kMaxDraws = uint64_t{1} << 59;

void WriteName(const LoggedName& name, std::string_view runs, ByteWriter& out) {
  out.Blob(name.path);
  out.Varint(name.log->draws());
  out.Blob(runs);
}

// False if they don't fit. A log that has dropped runs never does.
bool WriteAll(std::span<const LoggedName> names, ByteWriter& out) {
  out.Varint(names.size());
  for (const LoggedName& name : names) {
    WriteName(name, name.log->runs(), out);
    if (out.size() >= kMaxContentsBytes) return false;
  }
  out.Varint(0);
  return true;
}

// Names get half of the room at most. Then they take turns to list a run, so that one long loop
// can't crowd out the other names.
void WriteAbridged(std::span<const LoggedName> names, ByteWriter& out) {
  struct Listing {
    RunReader next;
    size_t bytes = 0;
    uint64_t draws = 0;
    bool done = false;
  };
  std::vector<Listing> listings;
  size_t used = kFraming;
  for (const LoggedName& name : names) {
    if (used + kNameFraming + name.path.size() > kMaxContentsBytes / 2) break;
    used += kNameFraming + name.path.size();
    listings.push_back({RunReader(name.log->runs())});
  }
  while (!std::ranges::all_of(listings, &Listing::done)) {
    for (Listing& listing : listings) {
      const size_t before = listing.next.bytes_left();
      listing.done = listing.done || !listing.next.Next() ||
                     used + before - listing.next.bytes_left() > kMaxContentsBytes;
      if (listing.done) continue;
      used += before - listing.next.bytes_left();
      listing.bytes += before - listing.next.bytes_left();
      listing.draws = listing.next.end;
    }
  }
  out.Varint(listings.size());
  for (size_t i = 0; i < listings.size(); ++i) {
    const CallLog& log = *names[i].log;
    WriteName(names[i], log.runs().substr(0, listings[i].bytes), out);
    if (listings[i].draws < log.draws()) out.U64(log.SumFrom(listings[i].draws));
  }
  uint64_t draws = 0, sum = 0;
  for (const LoggedName& name : names.subspan(listings.size())) {
    draws += name.log->draws();
    sum += name.log->SumFrom(0);
  }
  out.Varint(names.size() - listings.size());
  if (draws == 0) return;
  out.Varint(draws);
  out.U64(sum);
}

bool IsPath(std::string_view path) {
  ByteReader reader(path);
  for (size_t depth = 1; !reader.rest().empty(); ++depth) {
    reader.Require(CheckChildName(reader.Blob(), depth).ok());
  }
  return reader.ok();
}

RecordContents::Name ReadName(ByteReader& reader) {
  RecordContents::Name name = {reader.Blob(), reader.Varint(), reader.Blob()};
  RunReader run(name.runs);
  while (run.Next()) reader.Require(RecordedCall(run.call).ok());
  name.listed_draws = run.end;
  reader.Require(run.ok() && IsPath(name.path) && name.draws > 0 && run.end <= name.draws &&
                 name.draws <= kMaxDraws);
  if (run.end < name.draws) name.sum = reader.U64();
  return name;
}

}  // namespace

std::vector<std::string_view> NamesIn(std::string_view path) {
  std::vector<std::string_view> names;
  for (ByteReader reader(path); !reader.rest().empty();) names.push_back(reader.Blob());
  return names;
}

std::string DescribePath(std::string_view path) {
  std::string text;
  for (const std::string_view name : NamesIn(path)) AddTo(text, Quoted(name), "/");
  return text.empty() ? "(root)" : text;
}

absl::Status CheckChildName(std::string_view name, size_t depth) {
  if (name.size() > Session::kMaxTextBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a child's name has ", name.size(), " bytes; the limit is ", Session::kMaxTextBytes));
  }
  if (depth > Session::kMaxPathParts) {
    return absl::InvalidArgumentError(absl::StrCat("children are nested ", depth,
                                                   " deep; the limit is ", Session::kMaxPathParts));
  }
  if (utf8_range::IsStructurallyValid(name)) return absl::OkStatus();
  return absl::InvalidArgumentError("a child's name is not UTF-8");
}

void WriteContents(std::span<const LoggedName> names, ByteWriter& out) {
  if (WriteAll(names, out)) return;
  out.Truncate(0);
  WriteAbridged(names, out);
}

absl::StatusOr<RecordContents> RecordContents::Read(std::string_view bytes) {
  RecordContents contents;
  ByteReader reader(bytes);
  for (uint64_t left = reader.Varint(); left > 0 && reader.ok(); --left) {
    const Name name = ReadName(reader);
    reader.Require(contents.names.empty() || PathOrder()(contents.names.back().path, name.path));
    contents.names.push_back(name);
  }
  contents.other_names = reader.Varint();
  if (contents.other_names > 0) {
    contents.other_draws = reader.Varint();
    contents.other_sum = reader.U64();
  }
  reader.Require(contents.other_draws >= contents.other_names &&
                 reader.rest().find_first_not_of('\0') == std::string_view::npos);
  if (reader.ok()) return contents;
  return absl::InvalidArgumentError(
      "bad record: its contents are malformed, or hold a kind of draw that is unknown to this "
      "release");
}

}  // namespace randen
