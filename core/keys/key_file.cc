#include "core/keys/key_file.h"

#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>
#include <utf8_validity.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/descriptor.h"
#include "core/keys/printable.h"
#include "core/status_macros.h"

namespace randen {
namespace {

constexpr size_t kMaxFileBytes = 4096;

absl::Status NotAKey(std::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat(
      cause,
      "; a key is 32 bytes as 64 hex digits, as base64 or raw: make one with `randen keygen`"));
}

// Random bytes pass for text about once in 10^10 keys.
bool IsText(std::string_view bytes) {
  const auto is_control = [](char c) { return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c); };
  return utf8_range::IsStructurallyValid(bytes) && std::ranges::none_of(bytes, is_control);
}

bool DecodeHex(std::string_view text, Key& key) {
  return text.size() == 2 * Key::kSize &&
         sodium_hex2bin(key.bytes, Key::kSize, text.data(), text.size(), nullptr, nullptr,
                        nullptr) == 0;
}

bool DecodeBase64(std::string_view text, Key& key) {
  absl::ConsumeSuffix(&text, "=");
  for (const int variant :
       {sodium_base64_VARIANT_ORIGINAL_NO_PADDING, sodium_base64_VARIANT_URLSAFE_NO_PADDING}) {
    size_t size = 0;
    if (sodium_base642bin(key.bytes, Key::kSize, text.data(), text.size(), nullptr, &size, nullptr,
                          variant) == 0 &&
        size == Key::kSize) {
      return true;
    }
  }
  return false;
}

std::string DescribeNonKey(std::string_view contents, std::string_view text) {
  if (text.empty()) return "it is empty";
  if (contents.starts_with("\xff\xfe") || contents.starts_with("\xfe\xff")) {
    return "it is saved as UTF-16, not as UTF-8";
  }
  if (!IsText(text)) return absl::StrCat("it has ", contents.size(), " raw bytes, not 32");
  if (std::ranges::any_of(text, absl::ascii_isspace)) return "it has white space inside it";
  if (std::ranges::all_of(text, absl::ascii_isxdigit)) {
    return absl::StrCat("it has ", text.size(), " hex digits, not 64");
  }
  return absl::StrCat("its ", text.size(),
                      " characters are neither hex nor the base64 of 32 bytes");
}

// It asks where the open file is, since a link could change between a check and the opening.
absl::Status CheckWithin(int file, const std::filesystem::path& directory, std::string_view name) {
  std::error_code error;
  const auto opened = std::filesystem::read_symlink(absl::StrCat("/proc/self/fd/", file), error);
  if (error) return absl::ErrnoToStatus(error.value(), absl::StrCat(name, ": reading /proc"));
  if (opened.native().starts_with((directory / "").native())) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat(name, ": a link leads out of its key directory; put the file there"));
}

}  // namespace

absl::StatusOr<Key> ParseKey(std::string_view contents) {
  Key key;
  if (contents.size() == Key::kSize) {
    if (IsText(contents)) return NotAKey("32 printable characters are a password, not a key");
    std::memcpy(key.bytes, contents.data(), Key::kSize);
    return key;
  }
  const std::string_view text =
      absl::StripAsciiWhitespace(absl::StripPrefix(contents, "\xef\xbb\xbf"));
  if (DecodeHex(text, key) || DecodeBase64(text, key)) return key;
  return NotAKey(DescribeNonKey(contents, text));
}

absl::StatusOr<Key> ReadKeyFile(const std::filesystem::path& path,
                                const std::filesystem::path& within) {
  const std::string name = absl::StrCat("key file ", Printable(path.native()));
  // A buffered stream would leave a copy of the key behind.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return absl::ErrnoToStatus(errno, name);
  if (!within.empty()) RANDEN_RETURN_IF_ERROR(CheckWithin(file.get(), within, name));
  WipedVector<char> contents(kMaxFileBytes + 1);
  size_t size = 0;
  while (size < contents.size()) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(read(file.get(), &contents[size], contents.size() - size));
    if (got < 0) return absl::ErrnoToStatus(errno, name);
    if (got == 0) break;
    size += got;
  }
  absl::StatusOr<Key> key =
      size > kMaxFileBytes ? NotAKey("it is larger than 4 KiB") : ParseKey({contents.data(), size});
  if (key.ok()) return key;
  return absl::InvalidArgumentError(absl::StrCat(name, ": ", key.status().message()));
}

WipedVector<char> FormatKey(const Key& key) {
  WipedVector<char> text(2 * Key::kSize + 1);
  sodium_bin2hex(text.data(), text.size(), key.bytes, Key::kSize);
  text.back() = '\n';
  return text;
}

}  // namespace randen
