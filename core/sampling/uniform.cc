#include "core/sampling/uniform.h"

#include <bit>
#include <limits>

#include "absl/strings/str_cat.h"
#include "core/randen/vectorized.h"
#include "core/sampling/blocks.h"
#include "core/sampling/checks.h"
#include "core/sampling/math.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// A word's low 52 bits are the mantissa, and each leading zero halves the value.
RANDEN_INLINE inline bool QuickUnit(uint64_t word, double& value) {
  const uint64_t top = word >> 52;
  const uint64_t exponent = (Bits(SmallToDouble(top)) & ~kMantissaMask) - (uint64_t{12} << 52);
  value = FromBits(exponent | (word & kMantissaMask));
  return top != 0;
}

// The top 12 bits were all zero, so the count of zeros goes on in the next words.
double SmallUnit(Words<uint64_t>& words) {
  const uint64_t mantissa = words.Next();
  for (uint64_t zeros = 12; zeros < 1022; zeros += 64) {
    if (const uint64_t word = words.Next(); word != 0) {
      zeros += std::countl_zero(word);
      return zeros < 1022 ? FromBits((1022 - zeros) << 52 | mantissa) : 0;
    }
  }
  return 0;
}

// The double before one that is not zero.
RANDEN_INLINE inline double Before(double x) { return FromBits(Bits(x) + (x > 0 ? -1 : 1)); }

class Interval {
 public:
  // Halving both ends keeps the widest intervals' width finite.
  Interval(double min, double max)
      : factor_(max - min > std::numeric_limits<double>::max() ? 2 : 1),
        min_(min / factor_),
        width_(max / factor_ - min_),
        last_(max == 0 ? -std::numeric_limits<double>::denorm_min() : Before(max / factor_)) {}

  // Rounds down: rounding to the nearest would give `min` half its share, and reach `max`.
  RANDEN_INLINE double At(double unit) const {
    const double distance = unit * width_;
    const double nearest = min_ + distance;
    const double below = nearest - min_ > distance ? Before(nearest) : nearest;
    return (below < last_ ? below : last_) * factor_;
  }

 private:
  double factor_, min_, width_, last_;
};

template <class Scale>
absl::Status DrawScaled(Stream& stream, uint64_t offset, std::span<double> out, Scale scale) {
  const auto quick = [scale](uint64_t word, double& value) RANDEN_INLINE {
    double unit;
    const bool enough = QuickUnit(word, unit);
    value = scale(unit);
    return enough;
  };
  const auto slow = [scale](Words<uint64_t>& words) { return scale(SmallUnit(words)); };
  return DrawInBlocks<uint64_t>(stream, offset, out, [&](auto& words, std::span<double> values) {
    Vectorized(words.kernel(), [&]() RANDEN_INLINE { FillWordByWord(words, values, quick, slow); });
  });
}

}  // namespace

absl::Status DrawUniform(Stream& stream, double min, double max, uint64_t offset,
                         std::span<double> out) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  RANDEN_RETURN_IF_ERROR(CheckRange("uniform.min", min, -kLargest, kLargest));
  RANDEN_RETURN_IF_ERROR(CheckRange("uniform.max", max, -kLargest, kLargest));
  if (max <= min) {
    return absl::InvalidArgumentError(absl::StrCat("uniform.max is ", FormatReal(max),
                                                   "; it must be above min, ", FormatReal(min)));
  }
  // Interval would change nothing here.
  if (min == 0 && max == 1) {
    return DrawScaled(stream, offset, out, [](double unit) RANDEN_INLINE { return unit; });
  }
  return DrawScaled(stream, offset, out,
                    [interval = Interval(min, max)](double unit)
                        RANDEN_INLINE { return interval.At(unit); });
}

}  // namespace randen
