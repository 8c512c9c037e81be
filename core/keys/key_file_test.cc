#include "core/keys/key_file.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/testing/key_directory.h"
#include "core/testing/status.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

// Its base64 has the two characters in which the standard and the URL-safe alphabets differ.
const Key kKey = CountingKey(0xe0);

std::string Parsed(std::string_view contents) {
  const absl::StatusOr<Key> key = ParseKey(contents);
  return key.ok() ? Hex(*key) : key.status().ToString();
}

TEST(KeyFile, AllFormsOfAKeyAreTheSameKey) {
  const std::string base64 = absl::Base64Escape(kKey.view());
  const std::string url_safe = absl::WebSafeBase64Escape(kKey.view());
  ASSERT_NE(base64, url_safe + "=");
  for (const std::string& text : {Hex(kKey), absl::AsciiStrToUpper(Hex(kKey)), base64,
                                  base64.substr(0, 43), url_safe, url_safe + "="}) {
    for (const char* before : {"", " \t", "\r\n", "\xef\xbb\xbf", "\xef\xbb\xbf\n"}) {
      for (const char* after : {"", "\n", "\r\n", "\r", " \n\n"}) {
        EXPECT_EQ(Parsed(before + text + after), Hex(kKey));
      }
    }
  }
  EXPECT_EQ(Parsed(kKey.view()), Hex(kKey));
}

TEST(KeyFile, RawBytesThatLookLikeSpaceOrABomAreKept) {
  for (const std::string_view edge : {" ", "\n", "\r\n", "\xef\xbb\xbf", "\xff\xfe"}) {
    const std::string raw = absl::StrCat(edge, kKey.view().substr(2 * edge.size()), edge);
    EXPECT_EQ(Parsed(raw), absl::BytesToHexString(raw));
  }
}

TEST(KeyFile, AnythingElseIsRefusedWithItsCauseAndNoQuote) {
  const std::string hex = Hex(kKey), raw(kKey.view());
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "empty"},
      {"\xef\xbb\xbf \r\n", "empty"},
      {"correct horse battery staple 123", "password"},
      {"correct horse battery staple 12\n", "password"},
      {"korrektes Pferd, gr\xc3\xbc\xc3\x9f"
       "e Klammer",
       "password"},
      {hex.substr(0, 32), "password"},
      {hex.substr(0, 32) + "\n", "32 hex digits"},
      {hex.substr(1), "63 hex digits"},
      {hex + "00", "66 hex digits"},
      {hex + "\n" + hex, "white space inside"},
      {hex.substr(0, 32) + " " + hex.substr(33), "white space inside"},
      {hex.substr(1) + "g", "64 characters"},
      {"0x" + hex, "66 characters"},
      {"\"" + hex + "\"", "66 characters"},
      {absl::Base64Escape(raw.substr(1)), "44 characters"},
      {absl::Base64Escape(raw + "!"), "44 characters"},
      {absl::Base64Escape(hex), "88 characters"},
      {hex + '\0', "65 raw bytes"},
      {raw.substr(1), "31 raw bytes"},
      {raw + "\n", "33 raw bytes"},
      {"\xff\xfe" + hex + hex, "UTF-16"},
  };
  for (const auto& [contents, cause] : cases) {
    const absl::Status status = ParseKey(contents).status();
    EXPECT_THAT(status, IsInvalid(cause));
    EXPECT_THAT(status, IsInvalid("randen keygen"));
    if (contents.size() > 20) EXPECT_FALSE(absl::StrContains(status.message(), &contents[12]));
  }
}

TEST(KeyFile, ReadsWhatFormatKeyWrites) {
  const WipedVector<char> text = FormatKey(kKey);
  const std::string contents(text.begin(), text.end());
  EXPECT_EQ(contents, Hex(kKey) + "\n");
  EXPECT_EQ(Hex(ReadKeyFile(KeyDirectory().Write("key", contents)).value()), Hex(kKey));
}

TEST(KeyFile, StopsReadingAfter4KiB) {
  const KeyDirectory directory;
  const std::string largest = Hex(kKey) + std::string(4096 - 64, '\n');
  EXPECT_EQ(ReadKeyFile(directory.Write("key", largest)).status(), absl::OkStatus());
  EXPECT_THAT(ReadKeyFile(directory.Write("key", largest + "\n")), IsInvalid("larger than 4 KiB"));
  EXPECT_THAT(ReadKeyFile("/dev/zero"), IsInvalid("larger than 4 KiB"));
}

TEST(KeyFile, ErrorsNameTheFileOnOneLine) {
  const KeyDirectory directory;
  EXPECT_THAT(ReadKeyFile(directory.Write("two\nlines", "")),
              IsInvalid("two\\nlines: it is empty"));
  EXPECT_THAT(ReadKeyFile(directory.path() / "absent"),
              FailsWith(absl::StatusCode::kNotFound, "absent: No such file"));
  EXPECT_THAT(ReadKeyFile(directory.path()),
              FailsWith(absl::StatusCode::kFailedPrecondition, "Is a directory"));
}

}  // namespace
}  // namespace randen
