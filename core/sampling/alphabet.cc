#include "core/sampling/alphabet.h"

#include <utf8_validity.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstring>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/sampling/unicode.h"
#include "core/status_macros.h"

namespace randen {
namespace {

constexpr size_t kWidestCodePoint = 4;

absl::Status CheckSize(size_t size, std::string_view field, std::string_view of_what) {
  if (size >= 2 && size <= Alphabet::kMaxSize) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(field, " has ", size, " ", of_what, "; it must have 2 to ", Alphabet::kMaxSize));
}

}  // namespace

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
  RANDEN_RETURN_IF_ERROR(CheckSize(size, "text.alphabet", "code points"));
  std::vector<std::string_view> letters;
  letters.reserve(size);
  for (; !text.empty(); text.remove_prefix(letters.back().size())) {
    const auto [letter, code_point] = FirstLetter(text);
    if (IsInvisibleOrJoins(code_point)) {
      return absl::InvalidArgumentError(
          absl::StrCat("text.alphabet has U+",
                       absl::AsciiStrToUpper(absl::StrCat(absl::Hex(code_point, absl::kZeroPad4))),
                       " at position ", letters.size(),
                       ", which is invisible alone or joins its neighbour; list the letters in "
                       "symbols instead"));
    }
    letters.push_back(letter);
  }
  return FromLetters(letters, "text.alphabet");
}

absl::StatusOr<Alphabet> Alphabet::FromSymbols(std::span<const std::string_view> symbols) {
  RANDEN_RETURN_IF_ERROR(CheckSize(symbols.size(), "text.symbols", "entries"));
  for (size_t i = 0; i < symbols.size(); ++i) {
    if (symbols[i].empty() || symbols[i].size() > kMaxSymbolBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("text.symbols[", i, "] has ", symbols[i].size(),
                       " bytes; it must have 1 to ", kMaxSymbolBytes));
    }
    if (!utf8_range::IsStructurallyValid(symbols[i])) {
      return absl::InvalidArgumentError(absl::StrCat("text.symbols[", i, "] is not UTF-8"));
    }
  }
  return FromLetters(symbols, "text.symbols");
}

absl::StatusOr<Alphabet> Alphabet::FromLetters(std::span<const std::string_view> letters,
                                               std::string_view field) {
  const size_t widest = std::ranges::max(letters, {}, &std::string_view::size).size();
  Alphabet alphabet;
  if (widest > 1)
    alphabet.stride_ = widest <= kWidestCodePoint ? kWidestCodePoint : kMaxSymbolBytes;
  alphabet.bytes_.resize(letters.size() * alphabet.stride_);
  alphabet.sizes_.reserve(letters.size());
  std::bitset<128> seen_ascii;
  absl::flat_hash_set<std::string_view> seen_others;
  for (const std::string_view letter : letters) {
    const bool ascii = letter.size() == 1;
    if (ascii ? seen_ascii[letter[0]] : !seen_others.insert(letter).second) {
      // A longer letter, escaped, might not fit in the room that a batch keeps for an error.
      const std::string quoted =
          letter.size() > 4 * kWidestCodePoint
              ? ""
              : absl::StrCat(", \"", absl::Utf8SafeCHexEscape(letter), "\",");
      return absl::InvalidArgumentError(
          absl::StrCat(field, " has a duplicate", quoted, " at position ", alphabet.size()));
    }
    if (ascii) seen_ascii[letter[0]] = true;
    letter.copy(&alphabet.bytes_[alphabet.size() * alphabet.stride_], letter.size());
    alphabet.sizes_.push_back(letter.size());
  }
  return alphabet;
}

template <size_t kStride>
char* Alphabet::WriteWithStride(std::span<const uint16_t> indices, char* out) const {
  const char* const bytes = bytes_.data();
  const uint8_t* const sizes = sizes_.data();
  for (const uint16_t index : indices) {
    std::memcpy(out, bytes + index * kStride, kStride);
    out += kStride == 1 ? 1 : sizes[index];
  }
  return out;
}

char* Alphabet::Write(std::span<const uint16_t> indices, char* out) const {
  if (stride_ == 1) return WriteWithStride<1>(indices, out);
  if (stride_ == kWidestCodePoint) return WriteWithStride<kWidestCodePoint>(indices, out);
  return WriteWithStride<kMaxSymbolBytes>(indices, out);
}

}  // namespace randen
