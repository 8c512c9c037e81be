#include "core/sampling/integers.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "core/randen/vectorized.h"
#include "core/sampling/blocks.h"
#include "core/sampling/checks.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// Maps words to `min` plus a number up to `last`. Wide is twice as wide as Word.
template <class Word, class Wide, class Value>
class Scaler {
 public:
  Scaler(uint64_t min, Word last)
      : min_(min), last_(last), reject_below_(Word(last + 1) == 0 ? 0 : Word(~last) % (last + 1)) {}

  RANDEN_INLINE bool operator()(Word word, Value& value) const {
    const Wide product = Wide{word} * last_ + word;
    value = static_cast<Value>(min_ + static_cast<uint64_t>(product >> 8 * sizeof(Word)));
    return static_cast<Word>(product) >= reject_below_;
  }

  RANDEN_INLINE void Fill(Words<Word>& words, std::span<Value> out) const {
    const Scaler scale = *this;
    if (sizeof(Word) == 4 && reject_below_ < std::numeric_limits<Word>::max() / 256) {
      return FillWordByWord(words, out, scale, [&](Words<Word>& rest) {
        Value value;
        while (!scale(rest.Next(), value)) continue;
        return value;
      });
    }
    // Frequent rejections would be mispredicted: overwrite them instead.
    while (!out.empty()) {
      const std::span<const Word> ahead = words.Peek();
      const size_t size = std::min(ahead.size(), out.size());
      size_t accepted = 0;
#pragma GCC unroll 4
      for (size_t i = 0; i < size; ++i) accepted += scale(ahead[i], out[accepted]);
      words.Skip(size);
      out = out.subspan(accepted);
    }
  }

 private:
  uint64_t min_;
  Word last_;
  Word reject_below_;
};

template <class Word, class Wide, class Value>
absl::Status DrawScaled(Stream& stream, uint64_t min, Word last, uint64_t offset,
                        std::span<Value> out) {
  const Scaler<Word, Wide, Value> scaler(min, last);
  return DrawInBlocks<Word>(stream, offset, out, [&](Words<Word>& words, std::span<Value> values) {
    Vectorized(words.kernel(), [&]() RANDEN_INLINE { scaler.Fill(words, values); });
  });
}

// Half a word serves a range of up to 2^32, which halves the cost of the stream.
template <class Value>
absl::Status DrawRange(Stream& stream, uint64_t min, uint64_t last, uint64_t offset,
                       std::span<Value> out) {
  if constexpr (sizeof(Value) == 8) {
    if (last >> 32) return DrawScaled<uint64_t, __uint128_t>(stream, min, last, offset, out);
  }
  return DrawScaled<uint32_t, uint64_t>(stream, min, static_cast<uint32_t>(last), offset, out);
}

// Compares an endless random fraction with p, 32 bits at a time.
int64_t IsFractionBelow(Words<uint32_t>& words, double p) {
  do {
    p *= 0x1p32;
    const auto digit = static_cast<uint64_t>(p);
    if (const uint32_t word = words.Next(); word != digit) return word < digit;
    p -= static_cast<double>(digit);
  } while (p > 0);
  return 0;
}

}  // namespace

absl::Status DrawIntegers(Stream& stream, int64_t min, int64_t max, uint64_t offset,
                          std::span<int64_t> out) {
  if (max < min) {
    return absl::InvalidArgumentError(
        absl::StrCat("integer.max is ", max, "; it must be at least min, ", min));
  }
  return DrawRange(stream, min, static_cast<uint64_t>(max) - static_cast<uint64_t>(min), offset,
                   out);
}

template <class Index>
absl::Status DrawIndices(Stream& stream, uint64_t size, uint64_t offset, std::span<Index> out) {
  if (size == 0) return CheckSlice(offset, out.size(), 0, "the population");
  RANDEN_RETURN_IF_ERROR(CheckIndexWidth(size, sizeof(Index)));
  return DrawRange(stream, 0, size - 1, offset, out);
}

template absl::Status DrawIndices(Stream&, uint64_t, uint64_t, std::span<uint16_t>);
template absl::Status DrawIndices(Stream&, uint64_t, uint64_t, std::span<uint32_t>);
template absl::Status DrawIndices(Stream&, uint64_t, uint64_t, std::span<uint64_t>);

absl::Status DrawBernoulli(Stream& stream, double p, uint64_t offset, std::span<int64_t> out) {
  RANDEN_RETURN_IF_ERROR(CheckRange("bernoulli.p", p, 0, 1));
  const auto first_digit = static_cast<uint32_t>(std::min(p * 0x1p32, 0x1p32 - 1));
  const auto quick = [first_digit](uint32_t word, int64_t& value) RANDEN_INLINE {
    value = word < first_digit;
    return word != first_digit;
  };
  const auto slow = [p](Words<uint32_t>& words) { return IsFractionBelow(words, p); };
  return DrawInBlocks<uint32_t>(stream, offset, out, [&](auto& words, std::span<int64_t> values) {
    Vectorized(words.kernel(), [&]() RANDEN_INLINE { FillWordByWord(words, values, quick, slow); });
  });
}

}  // namespace randen
