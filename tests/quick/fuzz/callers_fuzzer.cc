// The input is a callers file's contents.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "google/protobuf/json/json.h"
#include "proto/randen/config/v1/callers.pb.h"
#include "server/callers/caller_table.h"

namespace randen {
namespace {

absl::StatusOr<CallerTable> Parse(std::string_view json) {
  return CallerTable::Parse(
      json, {.key_directory = "/keys", .socket_paths = {"/run/a", "/run/b"}, .mutual_tls = true});
}

// Looks the identity up as the daemon would for a client that shows it.
const CallerGrant* Find(const CallerTable& table, const std::string& identity) {
  const std::string scheme = absl::AsciiStrToLower(identity.substr(0, identity.find(':')));
  const std::string rest = identity.substr(scheme.size() + 1);
  if (scheme == "socket") return table.ForSocket(rest).value();
  if (scheme != "dns") return table.ForCertificate({&identity, 1}, {}).value();
  const std::string shouted = absl::AsciiStrToUpper(rest);
  return table.ForCertificate({}, {&shouted, 1}).value();
}

void CheckAgreesWithFile(const CallerTable& table, std::string_view json) {
  config::v1::CallersFile file;
  CHECK_OK(google::protobuf::json::JsonStringToMessage(json, &file));
  CHECK_EQ(table.grants().size(), static_cast<size_t>(file.callers_size()));
  std::set<std::string> names, directories;
  for (int i = 0; i < file.callers_size(); ++i) {
    const CallerGrant& grant = table.grants()[i];
    CHECK(names.insert(grant.name).second);
    CHECK(std::ranges::all_of(grant.name, absl::ascii_isgraph));
    CHECK_EQ(grant.name.find_first_of("\"\\"), std::string::npos);
    for (const auto& identity : file.callers(i).identities()) {
      CHECK_EQ(Find(table, std::string(identity)), &grant);
    }
    if (grant.key_directory.empty()) continue;
    const auto directory = std::filesystem::path(grant.key_directory).lexically_normal();
    CHECK(directory.parent_path() == "/keys" && directory.has_filename());
    CHECK(directories.insert(directory).second);
  }
}

void Fuzz(std::string_view contents) {
  const absl::StatusOr<CallerTable> table = Parse(contents);
  if (!table.ok()) {
    CHECK(absl::IsInvalidArgument(table.status()));
    CHECK_LT(table.status().message().size(), 2000U);
    return;
  }
  const std::string_view json = absl::StripPrefix(contents, "\xef\xbb\xbf");
  CheckAgreesWithFile(*table, json);
  const std::string on_windows =
      absl::StrCat("\xef\xbb\xbf", absl::StrReplaceAll(json, {{"\n", "\r\n"}}));
  CheckAgreesWithFile(Parse(on_windows).value(), json);
}

}  // namespace
}  // namespace randen

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  randen::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
