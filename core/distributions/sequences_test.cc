// What holds for every distribution. tests/support/model checks the values themselves.
#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "core/distributions/functions.h"
#include "core/distributions/testing.h"
#include "core/testing/samplers.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

// Arguments, and the ends of the support.
struct Case {
  std::vector<Argument> arguments;
  double low = -kLargest, high = kLargest;
};

constexpr double kAlpha[] = {0.3, 0, 2, 1e10}, kTinyAlpha[] = {1e-300, 1e-300, 0};
constexpr double kShares[] = {0.5, 0, 1e-20, 0.3, 0.2, 0};
constexpr double kMean[] = {1, -1, 0}, kSingular[] = {4, 2, 0, 2, 1, 0, 0, 0, 1e-20};
constexpr int64_t kHalf = INT64_MAX / 2;

// Each takes a different path through its sampler, or lies at an end of the range.
const std::map<std::string, std::vector<Case>> kCases = {
    {"integer",
     {{{-3L, 3L}, -3, 3},
      {{7L, 7L}, 7, 7},
      {{0L, 3'000'000'000L}, 0, 3e9},
      {{0L, 1'000'000L}, 0, 1e6},
      {{1L, 1L << 32}, 1, 0x1p32},
      {{-kHalf, INT64_MAX}},
      {{INT64_MIN, INT64_MAX}}}},
    {"uniform", {{{0., 1.}, 0, 1}, {{-1., 0.}, -1, 0}, {{-kLargest, kLargest}}}},
    {"normal", {{{0., 1.}}, {{-0., 0.}, 0, 0}, {{1e300, 1e300}}}},
    {"exponential", {{{1.}, 0}, {{3.}, 0}, {{1e-300}, 0}}},
    {"bernoulli", {{{0.3}, 0, 1}, {{0.}, 0, 0}, {{1.}, 1, 1}}},
    {"lognormal", {{{0., 1.}, kSmallest}, {{0., 1e300}, kSmallest}}},
    {"gamma",
     {{{3., 2.}, kSmallest},
      {{1e-3, 1e300}, kSmallest},
      {{1e300, 1e300}, kLargest},
      {{0., 1.}, 0, 0},
      {{1e10, 1.}, 0.9999e10, 1.0001e10}}},
    {"beta",
     {{{2., 5.}, 0, 1}, {{0.5, 3.}, 0, 1}, {{1e-300, 1e-300}, 0, 1}, {{1e300, 1e-300}, 1, 1}}},
    {"student_t", {{{5.}}, {{1e-300}}, {{1e300}, -9, 9}}},
    {"weibull", {{{1.5, 2.}, kSmallest}, {{1e-300, 1.}, kSmallest}}},
    {"pareto", {{{3., 0.1}, 0.1}, {{1e-300, 1e-300}, 1e-300}, {{1e300, 7.}, 7, 7}}},
    {"laplace", {{{0., 1.}}, {{1e300, 1e300}}}},
    {"gumbel", {{{0., 1.}}, {{-1e300, 1e300}}}},
    {"triangular", {{{0., 1., 3.}, 0, 3}, {{-1e300, 1e300, 1e300}}, {{0., 0., 1e-310}, 0, 1e-310}}},
    {"truncated_normal",
     {{{0., 1., -kInfinity, kInfinity}},
      {{0., 1., -1., 2.}, -1, 2},
      {{0., 1., -1., 1.}, -1, 1},
      {{0., 1., -41., -40.}, -41, -40},
      {{0., 1e300, 1., 1 + 1e-15}, 1, 1 + 1e-15},
      {{-1e300, 1e-300, 1e300, kInfinity}, 1e300, 1e300}}},
    {"poisson",
     {{{0.}, 0, 0},
      {{1.5}, 0, 40},
      {{31.9}, 0, 120},
      {{32.}, 0, 120},
      {{4095.}, 3400, 4800},
      {{4096.}, 3400, 4800},
      {{9.2e18}, 9.1999e18, 9.2001e18}}},
    {"binomial",
     {{{0L, 0.5}, 0, 0},
      {{5L, 1.}, 5, 5},
      {{20L, 0.7}, 0, 20},
      {{1000L, 0.9}, 0, 1000},
      {{1L << 53, 1e-15}, 0, 60},
      {{INT64_MAX, 0.5}, 4.6e18, 4.7e18}}},
    {"geometric", {{{0.1}, 1}, {{0.05}, 1}, {{0.001}, 1}, {{1.}, 1, 1}, {{1e-17}, 1}}},
    {"negative_binomial",
     {{{10., 0.25}, 0},
      {{0.5, 0.01}, 0},
      {{1e10, 0.5}, 9e9},
      {{1e300, 1.}, 0, 0},
      {{0., 0.1}, 0, 0}}},
    {"hypergeometric",
     {{{0L, 0L, 0L}, 0, 0},
      {{100L, 50L, 140L}, 90, 100},
      {{3000L, 7000L, 1000L}, 0, 1000},
      {{kHalf, kHalf, 10L}, 0, 10},
      {{kHalf, kHalf, kHalf}, 2.3e18, 2.31e18}}},
    {"zipf",
     {{{1.5, INT64_MAX}, 1}, {{1., 1000L}, 1, 1000}, {{0., 4L}, 1, 4}, {{1e300, 9L}, 1, 1}}},
    {"discrete_laplace", {{{2.7}}, {{1e-15}, 0, 0}, {{1e15}}}},
    {"discrete_gaussian", {{{2.7}, -30, 30}, {{1e-15}, 0, 0}, {{1e15}}}},
    {"dirichlet", {{{kAlpha}, 0, 1}, {{kTinyAlpha}, 0, 1}}},
    {"multinomial", {{{100L, kShares}, 0, 100}, {{INT64_MAX, kShares}, 0}}},
    {"multivariate_normal", {{{kMean, kSingular}, -30, 30}}},
};

class SequencesTest : public KernelTest {};
RANDEN_ON_EVERY_KERNEL(SequencesTest);

TEST(CasesTest, CoverTheTable) {
  for (const Distribution& row : Distributions()) {
    EXPECT_TRUE(kCases.contains(std::string(row.name))) << row.name;
  }
}

TEST_P(SequencesTest, SlicesEqualThoseOfTheBestKernel) {
  const auto best = SeededStream(BestKernel()), stream = SeededStream(kernel());
  // The second block starts among these.
  constexpr size_t kStart = 3 * kBlockValues - 40, kCount = 4200;
  for (const auto& [name, cases] : kCases) {
    for (const Case& one : cases) {
      const auto whole = DrawnBits(*best, name, one.arguments, kStart, kCount);
      const size_t width = whole.size() / kCount;
      for (const auto [first, count] : {std::pair{39, 600}, {40, 1}, {41, 0}, {50, 37}}) {
        EXPECT_TRUE(
            std::ranges::equal(DrawnBits(*stream, name, one.arguments, kStart + first, count),
                               std::span(whole).subspan(first * width, count * width)))
            << name << " " << &one - cases.data() << ": " << count << " values at " << first;
      }
    }
  }
}

// Value i has the arguments of case i * i / 7, so that like ones come both alone and in runs.
TEST_P(SequencesTest, AColumnGivesWhatEachValuesArgumentsGiveOnce) {
  const auto best = SeededStream(BestKernel()), stream = SeededStream(kernel());
  constexpr size_t kStart = kBlockValues - 700, kCount = 1300;
  for (const auto& [name, cases] : kCases) {
    const auto case_of = [&](size_t i) { return i * i / 7 % cases.size(); };
    std::vector<Argument> columns = cases[0].arguments;
    std::vector<double> reals[kMaxParameters];
    std::vector<int64_t> integers[kMaxParameters];
    for (size_t p = 0; p < columns.size(); ++p) {
      for (size_t i = 0; i < kCount; ++i) {
        const Argument& argument = cases[case_of(i)].arguments[p];
        if (const auto* x = std::get_if<double>(&argument)) reals[p].push_back(*x);
        if (const auto* n = std::get_if<int64_t>(&argument)) integers[p].push_back(*n);
      }
      if (!reals[p].empty()) columns[p] = reals[p];
      if (!integers[p].empty()) columns[p] = integers[p];
    }
    if (reals[0].empty() && integers[0].empty()) continue;
    // Its sequence moves on after each rejection, and a column doesn't. See columns_test.cc.
    if (name == "integer") continue;

    const auto mixed = DrawnBits(*stream, name, columns, kStart, kCount);
    for (size_t c = 0; c < cases.size(); ++c) {
      const auto once = DrawnBits(*best, name, cases[c].arguments, kStart, kCount);
      for (size_t i = 0; i < once.size(); ++i) {
        if (case_of(i * kCount / once.size()) != c) continue;
        ASSERT_EQ(mixed[i], once[i]) << name << " " << c << " at " << i;
      }
    }
  }
}

TEST_P(SequencesTest, EvenTheMostExtremeWordsStayInTheSupport) {
  const std::vector<uint64_t> words = {0, kOnes, 4095, kOnes << 12, 1ULL << 63, kOnes >> 1};
  ScriptedStream stream(kernel(), words);
  for (const auto& [name, cases] : kCases) {
    for (const Case& one : cases) {
      const auto check = [&](const auto& values) {
        for (const double x : values) {
          ASSERT_TRUE(x >= one.low && x <= one.high)
              << name << " " << &one - cases.data() << ": " << x;
        }
      };
      FindDistribution(name)->gives_reals()
          ? check(Drawn<double>(stream, name, one.arguments, 0, 300))
          : check(Drawn<int64_t>(stream, name, one.arguments, 0, 300));
    }
  }
}

TEST(VectorsTest, KeepTheirSumsAndCorrelations) {
  const auto stream = SeededStream(BestKernel());
  const auto counts = Drawn<int64_t>(*stream, "multinomial", {100L, kShares}, 0, 600);
  const auto shares = Drawn<double>(*stream, "dirichlet", {kTinyAlpha}, 0, 600);
  const auto normal = Drawn<double>(*stream, "multivariate_normal", {kMean, kSingular}, 0, 600);
  for (size_t i = 0; i < 600; ++i) {
    EXPECT_EQ(counts[6 * i] + counts[6 * i + 3] + counts[6 * i + 4], 100);
    EXPECT_EQ(shares[3 * i] + shares[3 * i + 1], 1);
    EXPECT_NEAR(normal[3 * i] - 1, 2 * (normal[3 * i + 1] + 1), 1e-14);
    EXPECT_TRUE(normal[3 * i + 2] != 0 && std::abs(normal[3 * i + 2]) < 1e-9);
  }
}

}  // namespace
}  // namespace randen
