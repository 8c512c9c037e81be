#include "client/cli/lines.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/randen/dispatch.h"
#include "core/randen/vectorized.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

constexpr size_t kStep = 64;
static_assert(kStep <= kReadablePadding);

// Bit i tells if the byte at `position` + i is a delimiter.
RANDEN_INLINE inline uint64_t DelimiterBits(std::string_view text, size_t position,
                                            char delimiter) {
  using Bytes = char __attribute__((ext_vector_type(kStep)));
  using Flags = bool __attribute__((ext_vector_type(kStep)));
  Bytes bytes;
  std::memcpy(&bytes, text.data() + position, kStep);
  const auto bits =
      __builtin_bit_cast(uint64_t, __builtin_convertvector(bytes == delimiter, Flags));
  const size_t left = text.size() - position;
  return left < kStep ? bits & ((uint64_t{1} << left) - 1) : bits;
}

}  // namespace

uint64_t LineFinder::CountLines() const {
  uint64_t total = 0;
  Vectorized(BestKernel(), [&total, text = block_, delimiter = delimiter_]() RANDEN_INLINE {
    uint64_t count = 0;
    for (size_t position = 0; position < text.size(); position += kStep) {
      count += std::popcount(DelimiterBits(text, position, delimiter));
    }
    total = count;
  });
  return total;
}

std::string_view LineFinder::Find(uint64_t number) {
  while (number_ < number) {
    uint64_t bits = DelimiterBits(block_, position_, delimiter_);
    if (const uint64_t count = std::popcount(bits); number_ + count < number) {
      number_ += count;
      position_ += kStep;
      continue;
    }
    while (++number_ < number) bits &= bits - 1;
    position_ += std::countr_zero(bits) + 1;
  }
  const size_t start = position_;
  position_ = block_.find(delimiter_, start) + 1;
  ++number_;
  return block_.substr(start, position_ - start);
}

absl::StatusOr<Lines> Lines::Read(Input& input, char delimiter) {
  Lines lines;
  RANDEN_ASSIGN_OR_RETURN(const size_t bytes, input.ReadAll(delimiter, lines.text_));
  const std::string_view text(lines.text_.data(), bytes);
  lines.size_ = LineFinder(text, delimiter).CountLines();
  // Writing a fixed number of starts at a time, some of them void, spares a wrong guess of a
  // branch.
  constexpr int kAtOnce = 8;
  lines.starts_.Reserve(1 + lines.size_ + kAtOnce);
  Vectorized(BestKernel(), [text, delimiter, starts = lines.starts_.data()]() RANDEN_INLINE {
    uint64_t* next = starts + 1;
    for (size_t position = 0; position < text.size(); position += kStep) {
      uint64_t bits = DelimiterBits(text, position, delimiter);
      uint64_t* const end = next + std::popcount(bits);
      for (; next < end; next += kAtOnce) {
        for (int i = 0; i < kAtOnce; ++i, bits &= bits - 1) {
          next[i] = position + std::countr_zero(bits) + 1;
        }
      }
      next = end;
    }
  });
  return lines;
}

Lines Lines::Of(std::span<const std::string_view> words, char delimiter) {
  Lines lines;
  lines.starts_.Reserve(1 + words.size());
  size_t bytes = 0;
  for (const std::string_view word : words) {
    lines.text_.Reserve(bytes + word.size() + 1 + kReadablePadding);
    *std::ranges::copy(word, lines.text_.data() + bytes).out = delimiter;
    bytes += word.size() + 1;
    lines.starts_.data()[++lines.size_] = bytes;
  }
  return lines;
}

void Lines::Write(std::span<const uint64_t> numbers, Output& output) const {
  // A line takes two reads from far apart in memory. Both are asked for well ahead.
  constexpr size_t kAhead = 24;
  // Copying a fixed size is quicker than looking at a short line's.
  constexpr size_t kShort = 32;
  static_assert(kShort <= kReadablePadding);
  const char* const text = text_.data();
  const uint64_t* const starts = starts_.data();
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i + 2 * kAhead < numbers.size()) __builtin_prefetch(starts + numbers[i + 2 * kAhead]);
    if (i + kAhead < numbers.size()) {
      __builtin_prefetch(text + starts[numbers[i + kAhead]]);
      __builtin_prefetch(text + starts[numbers[i + kAhead]] + kShort - 1);
    }
    const uint64_t start = starts[numbers[i]], size = starts[numbers[i] + 1] - start;
    if (size <= kShort) {
      char* const next = output.Reserve(kShort);
      std::memcpy(next, text + start, kShort);
      output.Commit(next + size);
    } else {
      output.Write({text + start, size});
    }
  }
}

}  // namespace randen::cli
