// Samplers of independent values: numbers, letters and UUIDs.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <span>
#include <string_view>
#include <vector>

#include "core/sampling/integers.h"
#include "core/sampling/math.h"
#include "core/sampling/text.h"
#include "core/sampling/uniform.h"
#include "core/sampling/ziggurat.h"
#include "tests/quick/statistics/fit.h"

namespace randen {
namespace {

constexpr size_t kSamples = 4'000'000;

// Calls use(i, value) for each of the first kSamples values of `draw(stream, parameters...)`.
template <class Value, class Use, class Draw, class... Parameters>
void ForEach(Stream&& stream, Use use, Draw draw, Parameters... parameters) {
  std::vector<Value> values(50'000);
  for (size_t i = 0; i < kSamples;) {
    CHECK_OK(draw(stream, parameters..., i, std::span(values)));
    for (const Value value : values) use(i++, value);
  }
}

// The twin takes a byte modulo 6.
RANDEN_FIT_TEST(PairsOfDice) {
  Tally tally(36);
  int64_t first = 0;
  const auto add = [&](size_t i, int64_t value) {
    if (i % 2 == 1) tally.Add(6 * first + value % 6);
    first = value % 6;
  };
  ForEach<int64_t>(EndlessStream(), add, DrawIntegers, 0, biased ? 255 : 5);
  return tally.Score();
}

// Without rejection, a bound of 3 * 2^k favours either the lowest third or the multiples of 3.
// The twin makes one value in 100 a multiple of 3.
double ThirdsScore(int k, bool biased) {
  Tally tally(9);
  const auto add = [&](size_t i, uint64_t value) {
    if (biased && i % 100 == 0) value -= value % 3;
    tally.Add(3 * (value >> k) + value % 3);
  };
  ForEach<uint64_t>(EndlessStream(), add, DrawIndices<uint64_t>, uint64_t{3} << k);
  return tally.Score();
}
RANDEN_FIT_TEST(IntegersOfHalfAWord) { return ThirdsScore(30, biased); }
RANDEN_FIT_TEST(IntegersOfAWord) { return ThirdsScore(62, biased); }

RANDEN_FIT_TEST(Bernoulli) {
  Tally tally({0.7, 0.3});
  const auto add = [&](size_t, int64_t value) { tally.Add(value); };
  ForEach<int64_t>(EndlessStream(), add, DrawBernoulli, biased ? 0.303 : 0.3);
  return tally.Score();
}

RANDEN_FIT_TEST(UniformInterval) {
  Tally tally(96);
  const auto add = [&](size_t, double x) { tally.Add(static_cast<size_t>((x + 2.5) * 10)); };
  ForEach<double>(EndlessStream(), add, DrawUniform, -2.5, biased ? 7.09 : 7.1);
  return tally.Score();
}

// The last two bits of the mantissa, at each scale down to 2^-16. Below 2^-12, where a second word
// is needed, the twin is the usual n / 2^53.
RANDEN_FIT_TEST(UniformDensity) {
  std::vector<double> weights(4 * 17);
  for (int cell = 0; cell < 4 * 17; ++cell) weights[cell] = std::ldexp(1, -std::min(cell / 4, 15));
  Tally tally(weights);
  const auto add = [&](size_t, double x) {
    if (biased && x < 0x1p-12) x = std::floor(x * 0x1p53) * 0x1p-53;
    tally.Add(4 * std::min(-1 - std::ilogb(x), 16) + Bits(x) % 4);
  };
  ForEach<double>(EndlessStream(), add, DrawUniform, 0, 1);
  return tally.Score();
}

// The range holds four doubles. The twin moves one value in 50 up, as rounding to nearest would.
RANDEN_FIT_TEST(UniformOverFewDoubles) {
  Tally tally(4);
  const auto add = [&](size_t i, double x) {
    tally.Add(std::min<size_t>(static_cast<size_t>(x - 1e16) / 2 + (biased && i % 50 == 0), 3));
  };
  ForEach<double>(EndlessStream(), add, DrawUniform, 1e16, 1e16 + 8);
  return tally.Score();
}

RANDEN_FIT_TEST(UniformOverAllDoubles) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  Tally tally(16);
  const auto add = [&](size_t, double x) { tally.Add(static_cast<size_t>(x / kLargest * 8 + 8)); };
  ForEach<double>(EndlessStream(), add, DrawUniform, -kLargest,
                  biased ? 0.995 * kLargest : kLargest);
  return tally.Score();
}

double NormalBeyond(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }
double ExponentialBeyond(double x) { return std::exp(-x); }

// Cells of equal width from `from` on. The last one has no end.
class Histogram {
 public:
  Histogram(double (*beyond)(double), double from, double to)
      : from_(from), width_((to - from) / kCells), tally_([&] {
          std::vector<double> weights;
          for (size_t cell = 0; cell <= kCells; ++cell) {
            const double start = from_ + cell * width_;
            weights.push_back(beyond(start) - (cell == kCells ? 0 : beyond(start + width_)));
          }
          return weights;
        }()) {}

  // Ignores values below `from`.
  void Add(double x) {
    if (x >= from_) tally_.Add(std::min(static_cast<size_t>((x - from_) / width_), kCells));
  }
  double Score() const { return tally_.Score(); }

 private:
  static constexpr size_t kCells = 100;
  double from_, width_;
  Tally tally_;
};

RANDEN_FIT_TEST(Normal) {
  Histogram histogram(NormalBeyond, -4.2, 4.2);
  const auto add = [&](size_t, double x) { histogram.Add((x - 100) / 15); };
  ForEach<double>(EndlessStream(), add, DrawNormal, 100, biased ? 15.1 : 15);
  return histogram.Score();
}

RANDEN_FIT_TEST(Exponential) {
  Histogram histogram(ExponentialBeyond, 0, 10);
  const auto add = [&](size_t, double x) { histogram.Add(3 * x); };
  ForEach<double>(EndlessStream(), add, DrawExponential, biased ? 3.03 : 3);
  return histogram.Score();
}

// Every word picks a ziggurat's base layer, which makes its tail a thousand times as common.
class BaseLayerStream final : public EndlessStream {
  void Fill(std::span<uint8_t> out) override {
    EndlessStream::Fill(out);
    for (size_t i = 0; i < out.size(); i += 8) {
      out[i] = 0;
      out[i + 1] &= ~3;
    }
  }
};

// Both twins stretch the tail by 4 %.
RANDEN_FIT_TEST(NormalTail) {
  Histogram histogram(NormalBeyond, 4.04, 5.3);
  const auto add = [&](size_t, double z) {
    histogram.Add(4.04 + (std::abs(z) - 4.04) * (biased ? 1.04 : 1));
  };
  ForEach<double>(BaseLayerStream(), add, DrawNormal, 0, 1);
  return histogram.Score();
}

RANDEN_FIT_TEST(ExponentialTail) {
  Histogram histogram(ExponentialBeyond, 9.26, 15);
  const auto add = [&](size_t, double x) {
    histogram.Add(9.26 + (x - 9.26) * (biased ? 1.04 : 1));
  };
  ForEach<double>(BaseLayerStream(), add, DrawExponential, 1);
  return histogram.Score();
}

// The twin's first letter of each token is never the alphabet's last.
RANDEN_FIT_TEST(Text) {
  constexpr std::string_view kLetters = Alphabet::kAlphanumeric;
  std::vector<double> weights(128);
  for (const char letter : kLetters) weights[letter] = 1;
  Tally tally(weights);
  const auto add = [&](std::string_view token) {
    tally.Add(biased && token[0] == 'z' ? '0' : token[0]);
    for (const char letter : token.substr(1)) tally.Add(letter);
  };
  CHECK_OK(DrawText(*SeededStream(BestKernel()), Alphabet::Parse(kLetters).value(), 16, 0,
                    kSamples / 16, add));
  return tally.Score();
}

// Each character at each place. In one UUID in 16, the twin's last digit is never 0.
RANDEN_FIT_TEST(Uuids) {
  constexpr std::string_view kForm = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
  std::vector<double> weights(128 * kForm.size());
  for (size_t place = 0; place < kForm.size(); ++place) {
    const std::string_view allowed = kForm[place] == 'x'   ? "0123456789abcdef"
                                     : kForm[place] == 'y' ? "89ab"
                                                           : kForm.substr(place, 1);
    for (const char c : allowed) weights[128 * place + c] = 1.0 / allowed.size();
  }
  Tally tally(weights);
  size_t seen = 0;
  const auto add = [&](std::string_view uuid) {
    for (size_t place = 0; place < 35; ++place) tally.Add(128 * place + uuid[place]);
    tally.Add(128 * 35 + (biased && ++seen % 16 == 0 && uuid[35] == '0' ? '1' : uuid[35]));
  };
  CHECK_OK(DrawUuids(*SeededStream(BestKernel()), 0, 1'000'000, add));
  return tally.Score(kForm.size());
}

}  // namespace
}  // namespace randen
