// The input is read as a token, and again as the body of one, since no mutation finds a checksum.
#include <sodium.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/requests/session_proto.h"
#include "core/session/token.h"

namespace randen {
namespace {

std::string Seal(std::string_view kind, std::string_view body) {
  const std::string prefix = absl::StrCat("randen1.", kind, ".");
  const std::string covered = absl::StrCat(prefix, body);
  std::string digest(crypto_hash_sha256_BYTES, 0);
  crypto_hash_sha256(reinterpret_cast<uint8_t*>(digest.data()),
                     reinterpret_cast<const uint8_t*>(covered.data()), covered.size());
  return prefix + absl::WebSafeBase64Escape(absl::StrCat(body, digest.substr(0, 4)));
}

// Returns whether the text is a token.
bool Check(std::string_view text) {
  const absl::StatusOr<Session> session = ParseToken(text);
  if (!session.ok()) {
    CHECK(absl::IsInvalidArgument(session.status()));
    return false;
  }
  const std::string_view token = absl::StripAsciiWhitespace(
      absl::StripPrefix(absl::StripAsciiWhitespace(text), "\xef\xbb\xbf"));
  // A token that is marked as safe to log needs a key.
  CHECK_EQ(token.starts_with("randen1.keyed."), !session->key_id.empty() && !session->exported);
  CHECK(!ParseToken(token.substr(0, token.size() - 1)).ok());

  // The session can travel, and has no other token.
  v1::Session received;
  CHECK(received.ParseFromString(SessionToProto(*session).SerializeAsString()));
  CHECK_EQ(FormatToken(SessionFromProto(received).value()).value(), token);
  return true;
}

void Fuzz(std::string_view input) {
  Check(input);
  Check(Seal("seed", input));
  // A key id goes with one kind alone.
  const bool keyed = Check(Seal("keyed", input)), secret = Check(Seal("secret", input));
  CHECK(!(keyed && secret));
}

}  // namespace
}  // namespace randen

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  randen::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
