#include "core/sampling/ziggurat.h"

#include <cmath>
#include <cstddef>

#include "core/randen/vectorized.h"
#include "core/sampling/blocks.h"
#include "core/sampling/checks.h"
#include "core/sampling/math.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// Four times the usual number, so that only one word in about 200 leaves the vector code.
constexpr size_t kLayers = 1024;

// A curve falls from 1 at x = 0. Its constants make kLayers layers of equal area that cover it.
struct NormalCurve {
  static constexpr double kTailStart = 4.038849846109504;
  static constexpr double kTailHeight = 0.0002869639270833275;
  static constexpr double kLayerArea = 0.001226324646353088;
  static constexpr uint64_t kSignBit = uint64_t{1} << 63;

  static double Inverse(double y) { return std::sqrt(-2 * Log(y)); }
  static double Tail(Words<uint64_t>& words) {
    while (true) {
      const double beyond = InverseExponential(words.Next()) / kTailStart;
      if (2 * InverseExponential(words.Next()) > beyond * beyond) return kTailStart + beyond;
    }
  }
};

struct ExponentialCurve {
  static constexpr double kTailStart = 9.256164544265543;
  static constexpr double kTailHeight = 9.552098997961006e-05;
  static constexpr double kLayerArea = 0.0009796789906620208;
  static constexpr uint64_t kSignBit = 0;

  static double Inverse(double y) { return -Log(y); }
  static double Tail(Words<uint64_t>& words) {
    return kTailStart + InverseExponential(words.Next());
  }
};

// A word's low 10 bits pick a layer, the next is the sign, and the top 52 are a place along it.
template <class Curve>
class Ziggurat {
 public:
  Ziggurat() {
    width_[0] = Curve::kLayerArea / Curve::kTailHeight;
    width_[1] = Curve::kTailStart;
    bottom_[1] = Curve::kTailHeight;
    for (size_t layer = 2; layer < kLayers; ++layer) {
      bottom_[layer] = bottom_[layer - 1] + Curve::kLayerArea / width_[layer - 1];
      width_[layer] = Curve::Inverse(bottom_[layer]);
    }
    bottom_[kLayers] = 1;
  }

  // True if the point is under the layer above, and so under the curve.
  RANDEN_INLINE bool Place(uint64_t word, double& x) const {
    x = Fraction(word) * width_[word % kLayers];
    return x < width_[word % kLayers + 1];
  }

  RANDEN_INLINE static double Signed(uint64_t word, double x) {
    return FromBits(Bits(x) | (word << 53 & Curve::kSignBit));
  }

  double Next(Words<uint64_t>& words) const {
    while (true) {
      const uint64_t word = words.Next();
      const size_t layer = word % kLayers;
      double x;
      if (Place(word, x)) return Signed(word, x);
      if (layer == 0) return Signed(word, Curve::Tail(words));
      const double y =
          bottom_[layer] + Fraction(words.Next()) * (bottom_[layer + 1] - bottom_[layer]);
      if (x < Curve::Inverse(y)) return Signed(word, x);
    }
  }

 private:
  double width_[kLayers + 1] = {};
  double bottom_[kLayers + 1] = {};
};

template <class Curve, class Scale>
absl::Status DrawScaled(Stream& stream, uint64_t offset, std::span<double> out, Scale scale) {
  static const Ziggurat<Curve> ziggurat;
  const auto quick = [scale](uint64_t word, double& value) RANDEN_INLINE {
    double x;
    const bool inside = ziggurat.Place(word, x);
    value = scale(ziggurat.Signed(word, x));
    return inside;
  };
  const auto slow = [scale](Words<uint64_t>& words) { return scale(ziggurat.Next(words)); };
  return DrawInBlocks<uint64_t>(stream, offset, out, [&](auto& words, std::span<double> values) {
    Vectorized(words.kernel(), [&]() RANDEN_INLINE { FillWordByWord(words, values, quick, slow); });
  });
}

}  // namespace

absl::Status DrawNormal(Stream& stream, double mean, double stddev, uint64_t offset,
                        std::span<double> out) {
  RANDEN_RETURN_IF_ERROR(CheckRange("normal.mean", mean, -1e300, 1e300));
  RANDEN_RETURN_IF_ERROR(CheckRange("normal.stddev", stddev, 0, 1e300));
  return DrawScaled<NormalCurve>(stream, offset, out,
                                 [=](double z) RANDEN_INLINE { return mean + stddev * z; });
}

absl::Status DrawExponential(Stream& stream, double rate, uint64_t offset, std::span<double> out) {
  RANDEN_RETURN_IF_ERROR(CheckRange("exponential.rate", rate, 1e-300, 1e300));
  return DrawScaled<ExponentialCurve>(
      stream, offset, out, [mean = 1 / rate](double x) RANDEN_INLINE { return x * mean; });
}

}  // namespace randen
