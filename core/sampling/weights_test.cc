// Weighted draws with and without replacement, and assignment to weighted arms.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/sampling/experiment.h"
#include "core/sampling/math.h"
#include "core/sampling/weighted.h"
#include "core/sampling/weighted_subset.h"
#include "core/sampling/ziggurat.h"
#include "core/testing/samplers.h"
#include "core/testing/status.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

using testing::ElementsAre;
using Doubles = std::vector<double>;
using Indices = std::vector<uint32_t>;

constexpr double kLargest = std::numeric_limits<double>::max(), kSmallest = 0x1p-1074;
constexpr uint64_t kHalf = uint64_t{1} << 63;

auto Weighted(const Doubles& weights) {
  return [=](Stream& stream, auto... slice) { return DrawWeighted(stream, weights, slice...); };
}
auto Race(const Doubles& weights) {
  return
      [=](Stream& stream, auto... slice) { return DrawWeightedSubset(stream, weights, slice...); };
}

// Every third is zero, but not the first. The others lie within `doublings` of 1.
Doubles UnevenWeights(size_t count, int doublings) {
  const auto stream = SeededStream(BestKernel(), 1);
  Words<uint64_t> words(*stream);
  Doubles weights(count);
  for (size_t i = 0; i < count; ++i) {
    if (i % 3 != 1) weights[i] = std::exp2(doublings * (2 * Fraction(words.Next()) - 1));
  }
  return weights;
}

using Weights = SamplerTest;
RANDEN_ON_EVERY_KERNEL(Weights);

TEST_P(Weights, ShareOutTheWordsInProportion) {
  for (const double unit : {1.0, kLargest / 2, kSmallest}) {
    const auto draw = Weighted({0, unit, -0.0, unit, 2 * unit, 0});
    EXPECT_EQ(Scripted<uint32_t>(draw, {0}), 1U);
    EXPECT_EQ(Scripted<uint32_t>(draw, {kHalf / 2 - 1}), 1U);
    EXPECT_EQ(Scripted<uint32_t>(draw, {kHalf / 2}), 3U);
    EXPECT_EQ(Scripted<uint32_t>(draw, {kHalf - 1}), 3U);
    EXPECT_EQ(Scripted<uint32_t>(draw, {kHalf}), 4U);
    EXPECT_EQ(Scripted<uint32_t>(draw, {kOnes}), 4U);
  }
  EXPECT_EQ(Scripted<uint32_t>(Weighted({kLargest, kLargest}), {kHalf - 1}), 0U);
  EXPECT_EQ(Scripted<uint32_t>(Weighted({kLargest, kLargest}), {kHalf}), 1U);
  EXPECT_EQ(Scripted<uint32_t>(Weighted({0, 10, 3, 0}), {0}), 1U);
  EXPECT_EQ(Scripted<uint32_t>(Weighted({0, 10, 3, 0}), {kOnes}), 2U);
}

TEST_P(Weights, WithReplacementEqualAPlainSearchOfTheRunningSums) {
  for (const size_t size : {1, 2, 100, 5000}) {
    for (const int doublings : {0, 3, 40, 1000}) {
      const Doubles weights = UnevenWeights(size, doublings);
      Doubles sums;
      double total = 0;
      const double largest = std::ranges::max(weights);
      for (const double weight : weights) sums.push_back(total += weight / largest);
      const auto stream = SeededStream(BestKernel());
      Words<uint64_t> words(*stream);
      Indices expected(6000);
      for (uint32_t& index : expected) {
        index = std::ranges::upper_bound(sums, Fraction(words.Next()) * total) - sums.begin();
      }
      for (const size_t count : {1, 50, 6000}) {
        ASSERT_TRUE(Seeded<uint32_t>(Weighted(weights), 0, count) ==
                    Indices(expected.begin(), expected.begin() + count))
            << count << " of " << size << " within " << doublings;
      }
    }
  }
  ExpectSlicesJoinUp<uint64_t>(Weighted(UnevenWeights(100, 3)));
}

TEST_P(Weights, WithoutReplacementEqualAPlainSortOfTimeOverWeight) {
  for (const size_t size : {1, 36, 38, 1000, 8191, 8192, 17'000}) {
    Doubles times(size);
    ASSERT_EQ(DrawExponential(*SeededStream(BestKernel()), 1, 0, times), absl::OkStatus());
    for (const int doublings : {0, 3, 1023}) {
      const Doubles weights = UnevenWeights(size, doublings);
      Indices expected;
      for (size_t i = 0; i < size; ++i) {
        if (weights[i] > 0) expected.push_back(i);
      }
      std::ranges::sort(expected, {}, [&](uint32_t i) { return times[i] / (weights[i] + 0.0L); });
      const size_t all = expected.size();
      for (const auto& [offset, count] : {std::pair(0UL, 1UL), {all / 3, all / 9}, {0, all}}) {
        ASSERT_TRUE(std::ranges::equal(Seeded<uint64_t>(Race(weights), offset, count),
                                       std::span(expected).subspan(offset, count)))
            << count << " at " << offset << " of " << size << " within " << doublings;
      }
    }
  }
}

TEST_P(Weights, WithoutReplacementOrderEqualTimesByWeightAndThenByIndex) {
  const auto order = [](const Doubles& weights, uint64_t word, size_t count) {
    ScriptedStream stream(kernel(), std::vector(2 * weights.size(), word));
    return Slice<uint32_t>(stream, Race(weights), 0, count);
  };
  EXPECT_THAT(order({kSmallest, 0x1p-1022, 2 * kSmallest, 1, kLargest, 0x1.8p-1023, 1.5}, kHalf, 7),
              ElementsAre(4, 6, 3, 1, 5, 2, 0));
  for (const uint64_t word : {uint64_t{0}, kHalf, kOnes}) {
    EXPECT_THAT(order({0, 10, 3, -0.0}, word, 2), testing::UnorderedElementsAre(1, 2));
  }
  Indices in_order(9000);
  std::iota(in_order.begin(), in_order.end(), 0);
  EXPECT_TRUE(order(Doubles(in_order.size(), 1), kHalf, in_order.size()) == in_order);
}

TEST_P(Weights, ThatAreBadAreNamedByPosition) {
  const auto stream = SeededStream(kernel());
  Doubles long_row(100, 1);
  long_row[77] = -1e-11;
  const std::pair<Doubles, const char*> cases[] = {
      {{}, "weights is empty"},
      {{0, -0.0}, "weights[0] to weights[1] are all zero"},
      {{1, std::numeric_limits<double>::quiet_NaN()}, "weights[1] is nan"},
      {{1, 2, std::numeric_limits<double>::infinity(), -1}, "weights[2] is inf"},
      {long_row, "weights[77] is -1e-11"},
  };
  for (const auto& [weights, message] : cases) {
    EXPECT_THAT(DrawWeighted<uint32_t>(*stream, weights, 0, {}), IsInvalid(message));
    EXPECT_THAT(DrawWeightedSubset<uint32_t>(*stream, weights, 0, {}), IsInvalid(message));
  }
  uint32_t three[3];
  EXPECT_THAT(DrawWeightedSubset<uint32_t>(*stream, Doubles{0, 10, 3, 0}, 0, three),
              IsInvalid("count 3 is more than the number of weights above zero, 2"));
}

class Experiments : public KernelTest {
 protected:
  using Arms = std::vector<Experiment::Arm>;

  // The name of the arm of each of the units from `first` to 9,999. Each name is one letter.
  static std::string Assign(const Arms& arms, int first = 0, const Kernel& on = kernel()) {
    std::vector<std::string> texts;
    for (int unit = first; unit < 10'000; ++unit) texts.push_back(absl::StrCat("user-", unit));
    const std::vector<std::string_view> units(texts.begin(), texts.end());
    Indices positions(units.size());
    Experiment::Create(*SeededStream(on), arms).value().Assign(units, positions);
    std::string names;
    for (const uint32_t position : positions) names += arms.at(position).name;
    return names;
  }

  // Counts the units that move, all of which must leave or join `arm`.
  static int Moves(const std::string& before, const std::string& after, char arm, bool joining) {
    int moves = 0;
    for (size_t unit = 0; unit < before.size(); ++unit) {
      if (before[unit] == after[unit]) continue;
      EXPECT_EQ((joining ? after : before)[unit], arm);
      ++moves;
    }
    return moves;
  }
};
RANDEN_ON_EVERY_KERNEL(Experiments);

TEST_P(Experiments, DependOnTheUnitAndTheArmsAlone) {
  const std::string usual = Assign({{"a", 1}, {"b", 2}, {"c", 4}}, 0, BestKernel());
  EXPECT_TRUE(Assign({{"c", 4}, {"z", 0}, {"a", 1}, {"b", 2}}) == usual);
  EXPECT_TRUE(Assign({{"a", 1}, {"b", 2}, {"c", 4}}, 129) == usual.substr(129));
  for (const double unit : {kSmallest, 0x1p1021}) {
    EXPECT_TRUE(Assign({{"a", unit}, {"b", 2 * unit}, {"c", 4 * unit}}) == usual);
  }
  EXPECT_TRUE(Assign({{"a", 0}, {"b", kSmallest}}) == std::string(10'000, 'b'));
}

TEST_P(Experiments, MoveOnlyTheUnitsThatMust) {
  const std::string even = Assign({{"a", 50}, {"b", 50}});
  const std::string three = Assign({{"a", 50}, {"b", 50}, {"c", 25}});
  EXPECT_NEAR(Moves(even, Assign({{"a", 60}, {"b", 40}}), 'a', true), 1000, 150);
  EXPECT_NEAR(Moves(even, three, 'c', true), 2000, 200);
  EXPECT_NEAR(Moves(three, Assign({{"a", 50}, {"b", 25}, {"c", 25}}), 'b', false), 1500, 180);
}

TEST_P(Experiments, RefuseBadArmsByPosition) {
  const std::pair<Arms, const char*> cases[] = {
      {{}, "arms is empty"},
      {{{"a", 1}, {"", 1}}, "arms[1].name is empty"},
      {{{"a", 1}, {"b", 1}, {"a", 0}}, "arms[2].name is a duplicate of arms[0].name"},
      {{{"a", 1}, {"b", -1}}, "arms[1].weight is -1"},
      {{{"a", 0}, {"b", 0}}, "all zero"},
  };
  for (const auto& [arms, message] : cases) {
    EXPECT_THAT(Experiment::Create(*SeededStream(kernel()), arms), IsInvalid(message));
  }
}

}  // namespace
}  // namespace randen
