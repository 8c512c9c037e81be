#include <bit>
#include <functional>

#include "absl/strings/str_cat.h"
#include "core/distributions/batch.h"
#include "core/distributions/column_halves.h"
#include "core/distributions/samplers.h"
#include "core/sampling/integers.h"

namespace randen::samplers {
namespace {

// The size of the range, less one.
RANDEN_INLINE inline uint64_t Last(int64_t min, int64_t max) {
  return static_cast<uint64_t>(max) - static_cast<uint64_t>(min);
}

// One try of `min + below(last + 1)`. False if the word is rejected.
template <class Word, class Wide>
bool TryBelow(Word word, uint64_t min, Word last, int64_t& value) {
  const Wide product = Wide{word} * last + word;
  value = static_cast<int64_t>(min + static_cast<uint64_t>(product >> 8 * sizeof(Word)));
  // A full range rejects nothing. Its size, which doesn't fit in a Word, is 0 here.
  const Word size = last + 1, remainder = product;
  return remainder >= size || remainder >= Word(-size) % size;
}

// `min(i)` and `max(i)` are value i's arguments. It stays out of Integer, since a JVM never
// compiles a large function of the WebAssembly module.
template <class Min, class Max>
[[gnu::noinline]] void DrawColumns(Stream& stream, Min min, Max max, uint64_t offset,
                                   std::span<int64_t> out) {
  int64_t* const to = out.data();
  const auto quick = [=](size_t i, uint32_t half) RANDEN_INLINE {
    const uint64_t last = Last(min(i), max(i)), product = (last & UINT32_MAX) * half + half;
    to[i] = static_cast<int64_t>(min(i) + (product >> 32));
    return (product & UINT32_MAX) > last;
  };
  FeedHalves(stream, offset, out.size(), quick, [=](size_t i, uint64_t had, uint32_t half) {
    const uint64_t last = Last(min(i), max(i));
    if (last <= UINT32_MAX) return TryBelow<uint32_t, uint64_t>(half, min(i), last, to[i]);
    // A word's low half waits in the output for its high half.
    if (had % 2 == 0) {
      to[i] = half;
      return false;
    }
    return TryBelow<uint64_t, __uint128_t>(uint64_t{half} << 32 | to[i], min(i), last, to[i]);
  });
}

}  // namespace

absl::Status CheckInteger(const Arguments& arguments) {
  const size_t i = FirstInvalid<int64_t, int64_t>(arguments, std::less_equal());
  if (i == SIZE_MAX) return absl::OkStatus();
  return arguments.Invalid(1, i, absl::StrCat("at least min, ", arguments.Text(0, i)));
}

NumberCost IntegerCost(const Arguments& arguments) {
  const auto min = arguments.column<int64_t>(0), max = arguments.column<int64_t>(1);
  uint64_t magnitudes = 0;
  for (size_t i = 0, end = arguments.once() ? 1 : arguments.count; i < end; ++i) {
    magnitudes |= (min[i] ^ min[i] >> 63) | (max[i] ^ max[i] >> 63);
  }
  // A reply has seven bits in a byte, and one of them is the sign.
  const uint64_t bytes = std::bit_width(magnitudes) / 7 + 1U;
  if (arguments.once()) return {.work = 1, .bytes = bytes};
  // Whoever knows the seed can find large ranges that reject ten words in a row.
  return {.work = 24, .bytes = bytes, .set_up_work = 40'000};
}

absl::Status Integer(Stream& stream, const Arguments& arguments, uint64_t offset,
                     std::span<int64_t> out) {
  const auto min = arguments.column<int64_t>(0), max = arguments.column<int64_t>(1);
  if (arguments.once()) return DrawIntegers(stream, min[0], max[0], offset, out);
  // A loop in vectors must know which of the two are columns.
  const auto entry = [](const int64_t* column) {
    return [column](size_t i) RANDEN_INLINE { return column[i]; };
  };
  const auto always = [](int64_t number) {
    return [number](size_t) RANDEN_INLINE { return number; };
  };
  if (!min.each) {
    DrawColumns(stream, always(min[0]), entry(max.data), offset, out);
  } else if (!max.each) {
    DrawColumns(stream, entry(min.data), always(max[0]), offset, out);
  } else {
    DrawColumns(stream, entry(min.data), entry(max.data), offset, out);
  }
  return absl::OkStatus();
}

}  // namespace randen::samplers
