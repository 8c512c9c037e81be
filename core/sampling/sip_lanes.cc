#include "core/sampling/sip_lanes.h"

#include <sodium.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <optional>
#include <type_traits>

#include "core/keys/secret.h"
#include "core/randen/vectorized.h"

namespace randen {
namespace {

template <class Word>
uint64_t Load(const void* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

// The bytes after the last whole word. The loads overlap, so that they stay inside the text.
uint64_t Tail(std::string_view text) {
  const char* const from = text.data();
  const size_t size = text.size();
  if (size >= 8) return Load<uint64_t>(from + size - 8) >> 8 >> (56 - size % 8 * 8);
  if (size >= 4) return Load<uint32_t>(from) | Load<uint32_t>(from + size - 4) << (size - 4) * 8;
  uint64_t tail = 0;
  for (size_t i = 0; i < size; ++i) tail |= Load<uint8_t>(from + i) << i * 8;
  return tail;
}

// The int64 whose decimal text this is. "007", "+7" and "-0" are no integer's.
std::optional<int64_t> IntegerOf(std::string_view text) {
  if (text.empty() || text[0] > '9' || text.size() > 20) return std::nullopt;
  if (text.size() > 1 && text[text[0] == '-' ? 1 : 0] == '0') return std::nullopt;
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

constexpr uint64_t kZeros = 0x3030303030303030;

// The eight decimal digits of a number below 10^8, a byte each, with the first in the lowest. Each
// step halves the groups of digits, and divides them all by one multiplication.
RANDEN_INLINE inline uint64_t DigitsOf(uint32_t number) {
  const uint64_t fours = number / 10'000 | uint64_t{number % 10'000} << 32;
  const uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f;
  const uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
  const uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f;
  return tens | (pairs - 10 * tens) << 8;
}

struct State {
  RANDEN_INLINE void Round() {
    a += b, c += d;
    b = std::rotl(b, 13) ^ a, d = std::rotl(d, 16) ^ c;
    a = std::rotl(a, 32) + d, c += b;
    b = std::rotl(b, 17) ^ c, d = std::rotl(d, 21) ^ a;
    c = std::rotl(c, 32);
  }

  RANDEN_INLINE State With(uint64_t word) const {
    State next = {a, b, c, d ^ word};
    next.Round(), next.Round();
    next.a ^= word;
    return next;
  }

  RANDEN_INLINE uint64_t Finish() const {
    State last = {a, b, c ^ 0xff, d};
    last.Round(), last.Round(), last.Round(), last.Round();
    return last.a ^ last.b ^ last.c ^ last.d;
  }

  uint64_t a, b, c, d;
};

}  // namespace

SipLanes::SipLanes(const Kernel& kernel, const Units& units, Spelling spelling)
    : kernel_(kernel), size_(units.size()) {
  if (spelling == Spelling::kBinary) {
    units.ForEach([this](size_t lane, auto unit) {
      if constexpr (std::is_integral_v<decltype(unit)>) {
        SetBinary(lane, unit);
      } else {
        const std::optional<int64_t> number = IntegerOf(unit);
        number ? SetBinary(lane, *number) : SetText(lane, unit);
      }
    });
  } else if (const int64_t* const numbers = units.integers()) {
    SetDecimals(numbers);
  } else {
    units.ForEach([this](size_t lane, auto unit) {
      if constexpr (!std::is_integral_v<decltype(unit)>) SetText(lane, unit);
    });
  }
  Vectorized(kernel_, [&]() RANDEN_INLINE {
    uint64_t most = 0;
    for (size_t i = 0; i < size_; ++i) most = lengths_[i] > most ? lengths_[i] : most;
    most_words_ = most;
  });
}

inline void SipLanes::SetText(size_t lane, std::string_view text) {
  const size_t whole = text.size() / 8;
  if (whole >= kMaxWords) {
    long_lanes_ |= uint64_t{1} << lane;
    long_texts_[lane] = text;
    lengths_[lane] = 0;
    return;
  }
  for (size_t i = 0; i < whole; ++i) words_[i][lane] = Load<uint64_t>(text.data() + 8 * i);
  words_[whole][lane] = Tail(text) | uint64_t{text.size()} << 56;
  lengths_[lane] = whole + 1;
}

void SipLanes::SetDecimals(const int64_t* numbers) {
  constexpr uint64_t kEightDigits = 100'000'000;
  uint32_t highs[kMaxUnits], lows[kMaxUnits];
  for (size_t i = 0; i < size_; ++i) {
    const auto number = static_cast<uint64_t>(numbers[i]);
    highs[i] = number / kEightDigits, lows[i] = number % kEightDigits;
  }
  // The usual ids, which have one to sixteen digits, are spelled in all lanes at once.
  Vectorized(kernel_, [&, count = size_]() RANDEN_INLINE {
    for (size_t i = 0; i < count; ++i) {
      const uint64_t high = DigitsOf(highs[i]), low = DigitsOf(lows[i]);
      const uint64_t first = high != 0 ? high : low, second = high != 0 ? low | kZeros : 0;
      const uint64_t skipped = std::countr_zero(first) & 56;
      const uint64_t size = (high != 0 ? 16 : 8) - skipped / 8, last = size << 56;
      words_[0][i] = (first | kZeros) >> skipped | second << (63 - skipped) << 1;
      words_[0][i] |= size < 8 ? last : 0;
      words_[1][i] = second >> skipped | (size < 16 ? last : 0);
      words_[2][i] = last;
      lengths_[i] = size / 8 + 1;
    }
  });
  for (size_t i = 0; i < size_; ++i) {
    if (static_cast<uint64_t>(numbers[i]) - 1 < kEightDigits * kEightDigits - 1) continue;
    char digits[20];
    SetText(i, {digits, std::to_chars(digits, std::end(digits), numbers[i]).ptr});
  }
}

inline void SipLanes::SetBinary(size_t lane, int64_t number) {
  words_[0][lane] = number;
  words_[1][lane] = 0xff | uint64_t{9} << 56;
  lengths_[lane] = 2;
}

void SipLanes::Hash(std::span<const uint8_t, 16> key, uint64_t* out) const {
  const uint64_t low = Load<uint64_t>(key.data()), high = Load<uint64_t>(key.data() + 8);
  const State start = {low ^ 0x736f6d6570736575, high ^ 0x646f72616e646f6d,
                       low ^ 0x6c7967656e657261, high ^ 0x7465646279746573};
  alignas(64) uint64_t a[kMaxUnits], b[kMaxUnits], c[kMaxUnits], d[kMaxUnits];
  Vectorized(kernel_, [&, start, out, size = size_]() RANDEN_INLINE {
    for (size_t i = 0; i < size; ++i)
      a[i] = start.a, b[i] = start.b, c[i] = start.c, d[i] = start.d;
    for (size_t word = 0; word < most_words_; ++word) {
      for (size_t i = 0; i < size; ++i) {
        // A message that has ended keeps its state.
        const bool more = word < lengths_[i];
        const State old = {a[i], b[i], c[i], d[i]}, next = old.With(more ? words_[word][i] : 0);
        const uint64_t mask = -uint64_t{more};
        a[i] = (next.a & mask) | (old.a & ~mask), b[i] = (next.b & mask) | (old.b & ~mask);
        c[i] = (next.c & mask) | (old.c & ~mask), d[i] = (next.d & mask) | (old.d & ~mask);
      }
    }
    for (size_t i = 0; i < size; ++i) out[i] = State{a[i], b[i], c[i], d[i]}.Finish();
  });
  for (uint64_t lanes = long_lanes_; lanes != 0; lanes &= lanes - 1) {
    const size_t lane = std::countr_zero(lanes);
    const auto* const text = reinterpret_cast<const uint8_t*>(long_texts_[lane].data());
    crypto_shorthash_siphash24(BytesOf(out[lane]).data(), text, long_texts_[lane].size(),
                               key.data());
  }
}

}  // namespace randen
