// The input is a key file's contents.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/keys/key_file.h"

namespace randen {
namespace {

// However it is saved, it is the same key.
void CheckTextForms(std::string_view key) {
  const std::string hex = absl::BytesToHexString(key);
  for (const std::string& text :
       {hex, absl::AsciiStrToUpper(hex), absl::Base64Escape(key), absl::WebSafeBase64Escape(key)}) {
    CHECK_EQ(ParseKey(text)->view(), key);
    CHECK_EQ(ParseKey(absl::StrCat("\xef\xbb\xbf ", text, "\r\n"))->view(), key);
  }
}

// No part of the file was ignored or misread.
void CheckSpells(std::string_view contents, const Key& key) {
  if (contents == key.view()) return;
  if (contents.starts_with("\xef\xbb\xbf")) contents.remove_prefix(3);
  contents = absl::StripAsciiWhitespace(contents);
  if (absl::EqualsIgnoreCase(contents, absl::BytesToHexString(key.view()))) return;
  const std::string padded = absl::StrCat(contents, contents.ends_with('=') ? "" : "=");
  CHECK(padded == absl::Base64Escape(key.view()) ||
        padded == absl::WebSafeBase64Escape(key.view()) + "=");
}

void Fuzz(std::string_view contents) {
  if (contents.size() >= Key::kSize) CheckTextForms(contents.substr(0, Key::kSize));
  const absl::StatusOr<Key> key = ParseKey(contents);
  if (key.ok()) {
    CheckSpells(contents, *key);
    const WipedVector<char> saved = FormatKey(*key);
    CHECK_EQ(ParseKey({saved.data(), saved.size()})->view(), key->view());
    return;
  }
  CHECK(absl::IsInvalidArgument(key.status()));
  CHECK(absl::StrContains(key.status().message(), "randen keygen"));
}

}  // namespace
}  // namespace randen

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  randen::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
