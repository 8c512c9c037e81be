// The input is read as a record; as the contents of one, since no mutation finds a tag; and as the
// calls of a request, whose record must then replay.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "core/rng/record.h"
#include "core/rng/recorded_call.h"
#include "core/rng/rng_state.h"
#include "core/rng/show.h"
#include "core/session/token.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"

namespace randen {
namespace {

const RngKey kKey;

const std::string& Token() {
  static const std::string token = FormatToken({.seed = "s", .key_id = "0123456789abcdef"}).value();
  return token;
}

// Makes the call, if it is small and valid. Returns its values, or else the error.
std::string Make(RngState& rng, std::string_view path, std::string_view encoded) {
  const RecordedCall recorded(encoded);
  if (!recorded.ok()) return "";
  const absl::StatusOr<RngCall> call = recorded.First(64);
  if (!call.ok() || call->result_bytes() > 1 << 16) return "";
  absl::StatusOr<RngState::NameId> id = RngState::kRoot;
  for (const std::string_view name : NamesIn(path)) {
    if (id.ok()) id = rng.Child(*id, name);
  }
  std::vector<uint64_t> out(call->result_bytes() / 8 + 1);
  const absl::StatusOr<size_t> size = id.ok() ? rng.Draw(*id, *call, out.data()) : id.status();
  if (!size.ok()) return size.status().ToString();
  return {reinterpret_cast<const char*>(out.data()), *size};
}

void Read(std::string_view text) {
  const absl::StatusOr<OpenRecord> record = OpenRecord::Open(text);
  if (!record.ok()) {
    CHECK(absl::IsInvalidArgument(record.status()) || absl::IsFailedPrecondition(record.status()));
    return;
  }
  const std::string exported = record->Export();
  CHECK(OpenRecord::Open(exported).value().bytes == record->bytes);
  CHECK(!OpenRecord::Open(exported.substr(0, exported.size() - 1)).ok());
  const std::string table = ShowAsTable(*record);
  CHECK(std::ranges::none_of(table, [](char c) { return absl::ascii_iscntrl(c) && c != '\n'; }));
  google::protobuf::Value json;
  CHECK_OK(google::protobuf::util::JsonStringToMessage(ShowAsJson(*record), &json));

  const auto replay = RngState::OpenReplay(exported, false).value();
  for (const RecordContents::Name& name : record->contents.names) {
    for (RunReader run(name.runs); run.Next();) Make(*replay, name.path, run.call);
  }
  Make(*replay, "\3new", "\1\1");
  const absl::Status finished = replay->Finish();
  CHECK(finished.code() == kDiverged || record->contents.other_names > 0);
}

// Each step is a path, a call and how often it is made. Later rounds go under further names, so
// that short inputs overflow a record too.
std::string Play(RngState& rng, std::string_view script) {
  std::string values;
  for (ByteReader reader(script); !reader.rest().empty();) {
    std::string path(reader.Blob());
    const std::string_view call = reader.Blob();
    const uint64_t how = reader.Varint();
    for (uint64_t round = 0; round <= how % 128; ++round) {
      values += Make(rng, how & 128 ? path + '\1' + static_cast<char>(round) : path, call);
      if (how & 256) values += Make(rng, path, "\1\1");
    }
  }
  return values;
}

void Fuzz(std::string_view input) {
  Read(input);
  Read(SealRecord(kKey, Token(), input.substr(0, kMaxContentsBytes), true));

  RngState rng(kKey, Token());
  const std::string_view script = input.substr(0, 256);
  const std::string values = Play(rng, script), exported = rng.Record(true);
  const auto replay = RngState::OpenReplay(exported, false).value();
  CHECK(Play(*replay, script) == values);
  CHECK_OK(replay->Finish());
  CHECK_EQ(replay->Record(true), exported);
}

}  // namespace
}  // namespace randen

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  randen::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
