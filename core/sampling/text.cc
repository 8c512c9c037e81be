#include "core/sampling/text.h"

#include <sodium.h>
#include <utf8_validity.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstring>
#include <limits>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/keys/secret.h"
#include "core/sampling/blocks.h"
#include "core/sampling/checks.h"
#include "core/sampling/integers.h"
#include "core/status_macros.h"

namespace randen {

size_t Alphabet::WidestLetter(std::string_view text) {
  uint8_t highest = 0;
  for (const uint8_t byte : text) highest = std::max(highest, byte);
  return std::max(std::countl_one(highest), 1);
}

absl::StatusOr<Alphabet> Alphabet::Parse(std::string_view text) {
  if (!utf8_range::IsStructurallyValid(text)) {
    return absl::InvalidArgumentError("text.alphabet is not UTF-8");
  }
  const size_t size = std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
  if (size < 2 || size > kMaxSize) {
    return absl::InvalidArgumentError(
        absl::StrCat("text.alphabet has ", size, " code points; it must have 2 to ", kMaxSize));
  }
  Alphabet alphabet;
  alphabet.letters_.reserve(size);
  std::bitset<128> seen_ascii;
  absl::flat_hash_set<std::string_view> seen_others;
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text[0]);
    const std::string_view letter = text.substr(0, WidestLetter(text.substr(0, 1)));
    if (lead < 128 ? seen_ascii[lead] : !seen_others.insert(letter).second) {
      return absl::InvalidArgumentError(absl::StrCat("text.alphabet has a duplicate, \"",
                                                     absl::Utf8SafeCHexEscape(letter),
                                                     "\", at position ", alphabet.size()));
    }
    if (lead < 128) seen_ascii[lead] = true;
    Letter& added = alphabet.letters_.emplace_back();
    added.size = letter.copy(added.bytes, sizeof added.bytes);
    text.remove_prefix(letter.size());
  }
  return alphabet;
}

char* Alphabet::Write(size_t index, char* out) const {
  const Letter letter = letters_[index];
  std::memcpy(out, letter.bytes, sizeof letter.bytes);
  return out + letter.size;
}

absl::Status DrawText(Stream& stream, const Alphabet& alphabet, uint64_t length, uint64_t offset,
                      uint64_t count, TokenSink sink) {
  if (length < 1 || length > kMaxTextLength) {
    return absl::InvalidArgumentError(
        absl::StrCat("text.length is ", length, "; it must be from 1 to ", kMaxTextLength));
  }
  RANDEN_RETURN_IF_ERROR(CheckSlice(offset, count, std::numeric_limits<uint64_t>::max() / length,
                                    "the limit at this length"));
  const uint64_t end = (offset + count) * length;
  WipedVector<uint16_t> indices(std::min(count * length, kBlockValues));
  WipedVector<char> token(4 * length);
  char* written = token.data();
  uint64_t missing = length;
  for (uint64_t position = offset * length; position < end;) {
    std::span<uint16_t> block =
        std::span(indices).first(std::min(end - position, kBlockValues - position % kBlockValues));
    RANDEN_RETURN_IF_ERROR(DrawIndices(stream, alphabet.size(), position, block));
    position += block.size();
    while (!block.empty()) {
      const size_t size = std::min<size_t>(missing, block.size());
      for (const uint16_t index : block.first(size)) written = alphabet.Write(index, written);
      block = block.subspan(size);
      missing -= size;
      if (missing > 0) break;
      sink({token.data(), written});
      written = token.data();
      missing = length;
    }
  }
  return absl::OkStatus();
}

absl::Status DrawUuids(Stream& stream, uint64_t offset, uint64_t count, TokenSink sink) {
  constexpr size_t kUuidBytes = 16, kAtOnce = 240;
  RANDEN_RETURN_IF_ERROR(
      CheckSlice(offset, count, std::numeric_limits<uint64_t>::max() / kUuidBytes));
  stream.Seek(0, offset * kUuidBytes);
  WipedVector<uint8_t> bytes(std::min<uint64_t>(count, kAtOnce) * kUuidBytes);
  WipedVector<char> hex(2 * bytes.size() + 1), text(kUuidLength, '-');
  while (count > 0) {
    const size_t size = std::min<uint64_t>(count, kAtOnce);
    stream.Fill(std::span(bytes).first(size * kUuidBytes));
    for (size_t i = 0; i < size; ++i) {
      uint8_t* const uuid = &bytes[i * kUuidBytes];
      uuid[6] = (uuid[6] & 0x0f) | 0x40;  // The version.
      uuid[8] = (uuid[8] & 0x3f) | 0x80;  // The variant.
    }
    sodium_bin2hex(hex.data(), hex.size(), bytes.data(), size * kUuidBytes);
    for (const char* digits = hex.data(); digits < &hex[2 * size * kUuidBytes];) {
      char* group = text.data();
      for (const size_t length : {8, 4, 4, 4, 12}) {
        std::memcpy(group, digits, length);
        digits += length;
        if (length != 12) group += length + 1;
      }
      sink({text.data(), kUuidLength});
    }
    count -= size;
  }
  return absl::OkStatus();
}

}  // namespace randen
