// Uniform reals, the two ziggurats, and the logarithm under them.
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "core/sampling/math.h"
#include "core/sampling/uniform.h"
#include "core/sampling/ziggurat.h"
#include "core/testing/samplers.h"
#include "core/testing/status.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

using Draw = std::function<absl::Status(Stream&, uint64_t, std::span<double>)>;

constexpr double kLargest = std::numeric_limits<double>::max();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr uint64_t kHalf = uint64_t{1} << 63;

Draw Uniform(double min = 0, double max = 1) {
  return [=](Stream& stream, auto... slice) { return DrawUniform(stream, min, max, slice...); };
}
Draw Normal(double mean = 0, double stddev = 1) {
  return [=](Stream& stream, auto... slice) { return DrawNormal(stream, mean, stddev, slice...); };
}
Draw Exponential(double rate = 1) {
  return [=](Stream& stream, auto... slice) { return DrawExponential(stream, rate, slice...); };
}

// A ziggurat's word: a place along a layer, in units of 2^-52.
uint64_t Point(uint64_t layer, uint64_t place) { return place << 12 | layer; }

struct Curve {
  Draw draw;
  double (*height)(double x);
  double (*area_beyond)(double x);
};

const Curve kCurves[] = {
    {Normal(), [](double x) { return std::exp(-x * x / 2); },
     [](double x) { return std::sqrt(std::numbers::pi / 2) * std::erfc(x / std::sqrt(2)); }},
    {Exponential(), [](double x) { return std::exp(-x); }, [](double x) { return std::exp(-x); }},
};

class Reals : public SamplerTest {
 protected:
  static double Value(const Draw& draw, const std::vector<uint64_t>& words) {
    return Scripted<double>(draw, words);
  }

  // Measures a layer by the value that lies 1/1024 along it.
  static double Width(const Draw& draw, uint64_t layer) {
    ScriptedStream stream(kernel(), {Point(layer, uint64_t{1} << 42), 0});
    return layer == 1024 ? 0 : 1024 * Slice<double>(stream, draw, 0, 1)[0];
  }
};
RANDEN_ON_EVERY_KERNEL(Reals);

TEST_P(Reals, UniformKeepsAWholeMantissaAtEveryScale) {
  EXPECT_EQ(Value(Uniform(), {kOnes}), 1 - 0x1p-53);
  for (int zeros = 0; zeros < 12; ++zeros) {
    EXPECT_EQ(Value(Uniform(), {kHalf >> zeros | 1}), std::ldexp(1 + 0x1p-52, -1 - zeros));
  }
  EXPECT_EQ(Value(Uniform(), {kOnes >> 12, kOnes}), 0x1p-12 - 0x1p-65);
  EXPECT_EQ(Value(Uniform(), {1, 1}), 0x1.0000000000001p-76);
  EXPECT_EQ(Value(Uniform(), {0, 0, kHalf}), 0x1p-77);
  std::vector<uint64_t> zeros(17);
  EXPECT_EQ(Value(Uniform(), zeros), 0);
  zeros.back() = 1 << 13;
  EXPECT_EQ(Value(Uniform(), zeros), 0);
  zeros.back() = 1 << 14;
  EXPECT_EQ(Value(Uniform(), zeros), 0x1p-1022);
}

TEST_P(Reals, UniformReachesMinAndNeverMax) {
  const std::pair<double, double> ranges[] = {{-2.5, 7.1},      {-1, 0},
                                              {-1, -0.0},       {-3, -2},
                                              {1e16, 1e16 + 6}, {0, 0x1p-1074},
                                              {-0x1p-1074, 0},  {0, kLargest},
                                              {-kLargest, 0},   {0x1.8p970, kLargest},
                                              {-1e-300, 1},     {-kLargest, kLargest}};
  for (const auto& [min, max] : ranges) {
    SCOPED_TRACE(testing::Message() << min << " to " << max);
    EXPECT_EQ(Value(Uniform(min, max), std::vector<uint64_t>(17)), min);
    const double highest = Value(Uniform(min, max), {kOnes});
    EXPECT_LT(highest, max);
    EXPECT_GE(highest, std::nextafter(max, min) - (max / 2 - min / 2) * 0x1p-50);
  }
  EXPECT_EQ(Value(Uniform(-kLargest, kLargest), {kHalf}), 0);
  EXPECT_LT(Value(Uniform(-kLargest, kLargest), {kOnes >> 1}), 0);
}

TEST_P(Reals, UniformRoundsDown) {
  EXPECT_THAT(Seeded<double>(Uniform(1, 1 + 0x1p-52), 0, 1000), testing::Each(1));
  EXPECT_EQ(Value(Uniform(1, 1 + 0x1p-52), {kOnes}), 1);
  for (const double min : {1.0, -1.5}) {
    EXPECT_EQ(Value(Uniform(min, min + 0x1p-51), {kOnes >> 1}), min);
    EXPECT_EQ(Value(Uniform(min, min + 0x1p-51), {kHalf}), min + 0x1p-52);
  }
}

TEST_P(Reals, ZigguratLayersHaveEqualAreasAndCloseUp) {
  for (const auto& [draw, height, area_beyond] : kCurves) {
    double width = Width(draw, 1);
    const double area = width * height(width) + area_beyond(width);
    EXPECT_NEAR(Width(draw, 0) * height(width) / area, 1, 1e-12);
    for (uint64_t layer = 1; layer < 1024; ++layer) {
      const double above = Width(draw, layer + 1);
      ASSERT_NEAR(width * (height(above) - height(width)) / area, 1, 1e-10) << "layer " << layer;
      width = above;
    }
  }
}

TEST_P(Reals, ZigguratsTakeASecondWordExactlyInTheWedge) {
  for (const auto& [draw, height, area_beyond] : kCurves) {
    for (const uint64_t layer : {1, 500, 1022}) {
      SCOPED_TRACE(layer);
      const double width = Width(draw, layer), above = Width(draw, layer + 1);
      const auto x = [&](uint64_t place) { return place * 0x1p-52 * width; };
      auto edge = static_cast<uint64_t>(above / width * 0x1p52) - 4;
      while (x(edge) < above) ++edge;
      EXPECT_EQ(Value(draw, {Point(layer, edge - 1)}), x(edge - 1));
      EXPECT_EQ(Value(draw, {Point(layer, edge), 0}), x(edge));

      // Halfway along the wedge, just under the curve and just over it.
      const uint64_t middle = (edge + (uint64_t{1} << 52)) / 2;
      const double share = (height(x(middle)) - height(width)) / (height(above) - height(width));
      const auto up = [](double part) { return static_cast<uint64_t>(part * 0x1p64); };
      EXPECT_EQ(Value(draw, {Point(layer, middle), up(share - 1e-9)}), x(middle));
      EXPECT_EQ(Value(draw, {Point(layer, middle), up(share + 1e-9), 0}), 0);
    }
    EXPECT_EQ(Value(draw, {0}), 0);
    EXPECT_EQ(Value(draw, {Point(1023, 0), 0}), 0);
    EXPECT_EQ(Value(draw, {kOnes, kOnes, kOnes, kOnes, 0}), 0);
  }
}

// The sampler goes by the chord where it can, which must never decide a point this close.
TEST_P(Reals, ZigguratsFollowTheCurveInEveryLayer) {
  for (const auto& [draw, height, area_beyond] : kCurves) {
    for (uint64_t layer = 1; layer < 1024; ++layer) {
      const double width = Width(draw, layer), above = Width(draw, layer + 1);
      for (const double along : {0.1, 0.3, 0.7, 0.9}) {
        const auto place = static_cast<uint64_t>(std::lerp(above / width, 1, along) * 0x1p52);
        const double x = place * 0x1p-52 * width;
        const double share = (height(x) - height(width)) / (height(above) - height(width));
        for (const double over : {-1e-6, 1e-6}) {
          const auto up = static_cast<uint64_t>((share + over) * 0x1p64);
          ScriptedStream stream(kernel(), {Point(layer, place), up, 0});
          ASSERT_EQ(Slice<double>(stream, draw, 0, 1)[0], over < 0 ? x : 0) << "layer " << layer;
        }
      }
    }
  }
}

TEST_P(Reals, ZigguratTailsStartWhereTheLayersEnd) {
  const uint64_t tail = Point(0, kOnes), negative = 1 << 10;
  const double log2 = std::numbers::ln2;
  double start = Width(Exponential(), 1);
  EXPECT_EQ(Value(Exponential(), {tail, 0}), start);
  EXPECT_DOUBLE_EQ(Value(Exponential(), {tail | negative, kOnes}), start + 52 * log2);

  start = Width(Normal(), 1);
  EXPECT_EQ(Value(Normal(), {tail, 0, 0, 0, kOnes}), start);
  EXPECT_EQ(Value(Normal(), {tail, kOnes, kOnes, 0, kOnes}), start);
  const double beyond = log2 / start;
  const auto edge = static_cast<uint64_t>(-std::expm1(-beyond * beyond / 2) * 0x1p64);
  EXPECT_DOUBLE_EQ(Value(Normal(), {tail | negative, kHalf, edge + (1 << 20)}), -start - beyond);
  EXPECT_EQ(Value(Normal(), {tail | negative, kHalf, edge - (1 << 20), 0, kOnes}), -start);
}

TEST_P(Reals, ParametersScaleTheValueAndKeepItFinite) {
  const uint64_t word = Point(7, uint64_t{1} << 51), tail = Point(0, kOnes);
  const double z = Value(Normal(), {word});
  EXPECT_EQ(Value(Normal(100, 15.1), {word}), 100 + 15.1 * z);
  EXPECT_EQ(Value(Normal(100, 15.1), {word | 1 << 10}), 100 - 15.1 * z);
  EXPECT_EQ(Value(Normal(3, 0), {word}), 3);
  EXPECT_EQ(Value(Exponential(4), {word}), Value(Exponential(), {word}) / 4);
  EXPECT_LT(Value(Normal(1e300, 1e300), {tail, kOnes << 16, kOnes}), kInfinity);
  EXPECT_LT(Value(Exponential(1e-300), {tail, kOnes}), kInfinity);
}

TEST_P(Reals, AreTheSameInSlices) {
  for (const Draw& draw : {Uniform(), Uniform(-2.5, 7.1), Normal(100, 15.1), Exponential(3)}) {
    ExpectSlicesJoinUp<double>(draw);
  }
}

TEST_P(Reals, RefuseBadParametersByName) {
  const std::pair<Draw, const char*> cases[] = {
      {Uniform(1, 1), "uniform.max is 1"},
      {Uniform(2, 1), "uniform.max is 1"},
      {Uniform(-0.0, 0), "uniform.max is 0"},
      {Uniform(kNan, 1), "uniform.min is nan"},
      {Uniform(0, kInfinity), "uniform.max is inf"},
      {Normal(-kInfinity, 1), "normal.mean is -inf"},
      {Normal(0, -1), "normal.stddev is -1"},
      {Normal(0, kNan), "normal.stddev is nan"},
      {Exponential(0), "exponential.rate is 0"},
      {Exponential(kLargest), "exponential.rate is 1.79"},
  };
  for (const auto& [draw, message] : cases) {
    EXPECT_THAT(draw(*SeededStream(kernel()), 0, {}), IsInvalid(message));
  }
}

TEST(Log, IsWithinFourUnitsInTheLastPlace) {
  std::vector<double> xs = {0x1p-1022, kLargest,     0.5,
                            2,         std::sqrt(2), std::nextafter(std::sqrt(2), 2)};
  const auto stream = SeededStream(BestKernel());
  Words<uint64_t> words(*stream);
  for (int i = 0; i < 100'000; ++i) {
    const double m = 1 + Fraction(words.Next());
    xs.insert(xs.end(), {m, m / 2, std::ldexp(m, i % 2046 - 1022), 1 + std::ldexp(m, -2 - i % 50),
                         1 - std::ldexp(m, -2 - i % 50)});
  }
  for (const double x : xs) {
    const long double exact = std::log(static_cast<long double>(x));
    ASSERT_LE(std::abs(Log(x) - exact), std::ldexp(4.0, std::ilogb(exact) - 52))
        << std::hexfloat << x;
  }
  EXPECT_EQ(Log(1), 0);
  EXPECT_EQ(Bits(InverseExponential(0)), 0U);
}

}  // namespace
}  // namespace randen
