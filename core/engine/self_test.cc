#include "core/engine/self_test.h"

#include <cstdint>
#include <numeric>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/engine/substream.h"
#include "core/keys/hash.h"

namespace randen {
namespace {

// H of the first 1,024 bytes of seed "0", and of 0 to 31 enciphered with them as Feistel keys.
constexpr std::string_view kExpected =
    "7bb08cf2e973c3a8d0f76b9edd376f073b1b6dcb9acde62a694cf764affc746c";

}  // namespace

absl::Status SelfTest(const Kernel& kernel) {
  FeistelKeys keys;
  Substream(kernel, RootNode(nullptr, "0")).Open("bytes", 0)->Fill(BytesOf(keys));
  uint64_t values[kFeistelGroup];
  std::iota(std::begin(values), std::end(values), 0);
  kernel.encipher(keys, 64, values, 1);
  const auto digest = Hash({}).Bytes(BytesOf(keys)).Bytes(BytesOf(values)).Finish<Key>();
  if (absl::BytesToHexString(digest.view()) == kExpected) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("kernel ", kernel.name, " failed its self-test"));
}

}  // namespace randen
