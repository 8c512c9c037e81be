#include "core/sampling/integers.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "core/randen/vectorized.h"
#include "core/sampling/blocks.h"
#include "core/sampling/checks.h"
#include "core/sampling/runs.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// Maps words to `min` plus a number below `size`. Wide is twice as wide as Word.
template <class Word, class Wide, class Value>
class Scaler {
 public:
  Scaler(uint64_t min, Word size) : min_(min), size_(size), reject_below_(Word(-size) % size) {}

  bool rejects_often() const { return reject_below_ > std::numeric_limits<Word>::max() / 256; }

  // False if the word is rejected.
  RANDEN_INLINE bool Scale(Word word, Value& value) const {
    const Wide product = Wide{word} * size_;
    value = static_cast<Value>(min_ + static_cast<uint64_t>(product >> 8 * sizeof(Word)));
    return static_cast<Word>(product) >= reject_below_;
  }

  // Returns a mask of the words that may be rejected.
  RANDEN_INLINE auto ScaleRun(const Word* from, Value* to) const {
    if constexpr (sizeof(Word) == 4) {
      const Run<uint64_t> products =
          __builtin_convertvector(LoadRun(from), Run<uint64_t>) * uint64_t{size_};
      StoreRun(min_ + (products >> 32), to);
      return Run<int64_t>(products & 0xffffffff) < int64_t{reject_below_};
    } else {
      // Vectors multiply only halves of words.
      const Run<uint64_t> words = LoadRun(from), low = words & 0xffffffff, high = words >> 32;
      const uint64_t size_low = size_ & 0xffffffff, size_high = size_ >> 32;
      const Run<uint64_t> middle = high * size_low + (low * size_low >> 32);
      const Run<uint64_t> carry = low * size_high + (middle & 0xffffffff);
      StoreRun(min_ + high * size_high + (middle >> 32) + (carry >> 32), to);
      // Bits 32 to 63 of the product are enough to accept nearly every word.
      return Run<int64_t>(carry & 0xffffffff) <= static_cast<int64_t>(reject_below_ >> 32);
    }
  }

  // Overwrites what it rejects, since a branch would often be mispredicted.
  RANDEN_INLINE void FillWithoutBranches(Words<Word>& words, std::span<Value> out) const {
    while (!out.empty()) {
      const std::span<const Word> ahead = words.Peek();
      const size_t size = std::min(ahead.size(), out.size());
      size_t accepted = 0;
#pragma GCC unroll 4
      for (size_t i = 0; i < size; ++i) accepted += Scale(ahead[i], out[accepted]);
      words.Skip(size);
      out = out.subspan(accepted);
    }
  }

 private:
  uint64_t min_;
  Word size_;
  Word reject_below_;
};

template <class Word, class Wide, class Value>
[[gnu::noinline]] absl::Status DrawScaled(Stream& stream, uint64_t min, Word last, uint64_t offset,
                                          std::span<Value> out) {
  // The size of the full range doesn't fit in a Word, and needs no scaling.
  if (last == std::numeric_limits<Word>::max()) {
    return DrawInRuns<Word>(
        stream, offset, out,
        [min](const Word* from, Value* to) RANDEN_INLINE {
          StoreRun(min + __builtin_convertvector(LoadRun(from), Run<uint64_t>), to);
          return Run<int64_t>{};
        },
        [min](Words<Word>& words, Value& value) {
          value = static_cast<Value>(min + words.Next());
          return true;
        });
  }
  const Scaler<Word, Wide, Value> scaler(min, last + 1);
  if (scaler.rejects_often()) {
    return DrawInBlocks<Word>(stream, offset, out, [&](Words<Word>& words, std::span<Value> to) {
      Scaler(scaler).FillWithoutBranches(words, to);
    });
  }
  return DrawInRuns<Word>(
      stream, offset, out,
      [scaler](const Word* from, Value* to) RANDEN_INLINE { return scaler.ScaleRun(from, to); },
      [scaler](Words<Word>& words, Value& value)
          RANDEN_INLINE { return scaler.Scale(words.Next(), value); });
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
  return DrawInRuns<uint32_t>(
      stream, offset, out,
      [first_digit](const uint32_t* from, int64_t* to) RANDEN_INLINE {
        StoreRun(-(LoadRun(from) < first_digit), to);
        return LoadRun(from) == first_digit;
      },
      [p](Words<uint32_t>& words, int64_t& value) {
        value = IsFractionBelow([&] { return words.Next(); }, p);
        return true;
      });
}

}  // namespace randen
