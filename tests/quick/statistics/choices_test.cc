// Samplers that choose among items: orders, subsets, weights and arms.
#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/sampling/experiment.h"
#include "core/sampling/fisher_yates.h"
#include "core/sampling/orders.h"
#include "core/sampling/reservoir.h"
#include "core/sampling/weighted.h"
#include "core/sampling/weighted_subset.h"
#include "tests/quick/statistics/fit.h"

namespace randen {
namespace {

constexpr size_t kCalls = 1'000'000;

// Tallies the first kDraws draws without replacement, in order.
template <size_t kDraws>
class DrawTally {
 public:
  using Draws = std::array<uint64_t, kDraws>;

  explicit DrawTally(const std::vector<double>& weights)
      : size_(weights.size()), tally_(Chances(weights, kDraws)) {}

  void Add(const Draws& draws) {
    size_t cell = 0;
    for (const uint64_t draw : draws) cell = cell * size_ + draw;
    tally_.Add(cell);
  }
  double Score() const { return tally_.Score(); }

 private:
  static std::vector<double> Chances(const std::vector<double>& weights, size_t draws) {
    if (draws == 0) return {1};
    std::vector<double> chances;
    for (size_t first = 0; first < weights.size(); ++first) {
      std::vector<double> rest = weights;
      const double chance =
          std::exchange(rest[first], 0) / std::reduce(weights.begin(), weights.end());
      for (const double then : Chances(rest, draws - 1)) chances.push_back(chance * then);
    }
    return chances;
  }

  size_t size_;
  Tally tally_;
};

// Scores kCalls calls of `draw(stream, out)` on equally likely items. In one call in 50, the twin
// puts the first two in rising order.
template <size_t kDraws, class Draw>
double EvenDrawsScore(size_t size, bool biased, Draw draw) {
  DrawTally<kDraws> tally(std::vector<double>(size, 1));
  EndlessStream stream;
  for (size_t call = 0; call < kCalls; ++call) {
    std::array<uint64_t, kDraws> draws;
    draw(stream, std::span<uint64_t>(draws));
    if (biased && call % 50 == 0) std::sort(draws.begin(), draws.begin() + 2);
    tally.Add(draws);
  }
  return tally.Score();
}

RANDEN_FIT_TEST(SmallShuffles) {
  return EvenDrawsScore<5>(
      5, biased, [](Stream& stream, auto out) { CHECK_OK(DrawShuffle(stream, 5, 0, out)); });
}

// Positions 5 and 6 are settled by different words.
RANDEN_FIT_TEST(SlicesOfSmallPermutations) {
  return EvenDrawsScore<2>(
      9, biased, [](Stream& stream, auto out) { CHECK_OK(DrawPermutation(stream, 9, 5, out)); });
}

RANDEN_FIT_TEST(SmallSubsets) {
  return EvenDrawsScore<3>(
      6, biased, [](Stream& stream, auto out) { CHECK_OK(DrawSubset(stream, 6, 0, out)); });
}

RANDEN_FIT_TEST(Reservoirs) {
  return EvenDrawsScore<2>(7, biased, [](Stream& stream, auto out) {
    Reservoir<uint64_t> reservoir(stream, 2);
    reservoir.Offer(7, [](uint64_t item) { return item; });
    std::ranges::copy(reservoir.items(), out.begin());
  });
}

// The thirds and the remainders by 3 of pairs. The twin makes one pair in 100 start with a
// multiple of 3, as missing rejection does.
RANDEN_FIT_TEST(SubsetsOfAVastPopulation) {
  Tally tally(81);
  EndlessStream stream;
  std::vector<uint64_t> out(1000);
  const auto cell = [](uint64_t index) { return 3 * (index >> 62) + index % 3; };
  for (int call = 0; call < 4000; ++call) {
    CHECK_OK(DrawSubset(stream, uint64_t{3} << 62, 0, std::span(out)));
    for (size_t i = 0; i < out.size(); i += 2) {
      if (biased && i % 200 == 0) out[i] -= out[i] % 3;
      tally.Add(9 * cell(out[i]) + cell(out[i + 1]));
    }
  }
  return tally.Score();
}

// Which 32nd of one large order each index lands in. The twin leaves the last 1/500 unmoved.
double PlacesScore(std::vector<uint32_t> order, bool biased) {
  const size_t size = order.size(), part = size / 32;
  for (size_t i = 0; biased && i < size; ++i) {
    while (order[i] >= size - size / 500 && order[i] != i) std::swap(order[i], order[order[i]]);
  }
  Tally tally(32 * 32);
  for (size_t i = 0; i < size; ++i) tally.Add(i / part * 32 + order[i] / part);
  return tally.Score(2 * 32 - 1);
}

// Large enough for prefetching, and for batches of two dice and more.
RANDEN_FIT_TEST(ALargeShuffle) {
  std::vector<uint32_t> order(3'200'000);
  std::iota(order.begin(), order.end(), 0);
  EndlessStream stream;
  Words<uint64_t> words(stream);
  Shuffle(words, std::span(order));
  return PlacesScore(std::move(order), biased);
}

RANDEN_FIT_TEST(ASubsetPastItsExactPositions) {
  std::vector<uint32_t> order(2'400'000);
  CHECK_OK(DrawSubset(*SeededStream(BestKernel()), order.size(), 0, std::span(order)));
  return PlacesScore(std::move(order), biased);
}

// Just above a power of two, where cycle walking does the most.
RANDEN_FIT_TEST(CipherPlaces) {
  std::vector<uint32_t> order((1 << 21) + 32);
  CHECK_OK(DrawPermutation(*SeededStream(BestKernel()), order.size(), 0, std::span(order)));
  return PlacesScore(std::move(order), biased);
}

// Too few Feistel rounds leave related positions with related indices. This is the smallest
// cipher, under many keys. The twin keeps one pair in 500 as far apart as its positions.
RANDEN_FIT_TEST(CipherNeighbours) {
  constexpr uint32_t kSize = kExactPermutationSize + 1, kCells = 256;
  // A gap is 1 to 2^16, so both of its bytes are uniform.
  Tally tally(4 * kCells);
  EndlessStream stream;
  std::vector<uint32_t> order(512);
  for (size_t key = 0; key < 4000; ++key) {
    CHECK_OK(DrawPermutation(stream, kSize, 0, std::span(order)));
    // Even keys compare positions that differ in the low half, and odd keys in the high half.
    const size_t distance = key % 2 == 0 ? 1 : 256;
    for (size_t pair = 0; pair < 256; ++pair) {
      const size_t first = distance == 1 ? 2 * pair : pair;
      uint32_t gap = (order[first + distance] + kSize - order[first]) % kSize - 1;
      if (biased && (256 * key + pair) % 500 == 0) gap = distance - 1;
      tally.Add(key % 2 * 2 * kCells + gap % kCells);
      tally.Add(key % 2 * 2 * kCells + kCells + gap / kCells);
    }
  }
  return tally.Score(4);
}

// The twin takes 2 % off every other weight.
double WeightedScore(std::vector<double> weights, const std::vector<double>& shares, bool biased) {
  for (size_t i = 0; biased && i < weights.size(); i += 2) weights[i] *= 0.98;
  Tally tally(shares);
  std::vector<uint32_t> indices(4'000'000);
  CHECK_OK(DrawWeighted(*SeededStream(BestKernel()), weights, 0, std::span(indices)));
  for (const uint32_t index : indices) tally.Add(index);
  return tally.Score();
}

RANDEN_FIT_TEST(WholeWeights) { return WeightedScore({2, 3, 5}, {20, 30, 50}, biased); }
RANDEN_FIT_TEST(Float32Weights) { return WeightedScore({0.2F, 0.3F, 0.5F}, {20, 30, 50}, biased); }

RANDEN_FIT_TEST(LargestWeights) {
  return WeightedScore(std::vector(2, std::numeric_limits<double>::max()), {50, 50}, biased);
}

RANDEN_FIT_TEST(ManyWeights) {
  std::vector<double> weights(300);
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = i % 7 * (i % 11);
  return WeightedScore(weights, weights, biased);
}

// The twin adds 5 % to the second weight.
double RaceScore(std::vector<double> weights, bool biased) {
  DrawTally<2> tally(weights);
  if (biased) weights[1] *= 1.05;
  EndlessStream stream;
  for (size_t call = 0; call < kCalls; ++call) {
    DrawTally<2>::Draws draws;
    CHECK_OK(DrawWeightedSubset<uint64_t>(stream, weights, 0, draws));
    tally.Add(draws);
  }
  return tally.Score();
}

RANDEN_FIT_TEST(WeightedSubsets) { return RaceScore({1, 2, 0, 4, 0.5}, biased); }
RANDEN_FIT_TEST(WeightedSubsetsFarApart) { return RaceScore({4.1e-5, 3.7e-9, 2.07e-8}, biased); }

// Numbered units fall into the arms of two experiments in proportion, and independently.
// The twin adds 3 % to one weight.
RANDEN_FIT_TEST(Assignment) {
  const Experiment::Arm arms[] = {{"a", biased ? 2.06 : 2}, {"b", 3}, {"c", 5}};
  EndlessStream stream;
  const Experiment one = Experiment::Create(stream, arms).value();
  const Experiment other = Experiment::Create(stream, arms).value();
  Tally tally({4, 6, 10, 6, 9, 15, 10, 15, 25});
  std::vector<std::string> names(1000);
  std::vector<uint32_t> in_one(names.size()), in_other(names.size());
  for (size_t unit = 0; unit < kCalls;) {
    for (std::string& name : names) name = std::to_string(unit++);
    const std::vector<std::string_view> units(names.begin(), names.end());
    one.Assign(units, in_one);
    other.Assign(units, in_other);
    for (size_t i = 0; i < units.size(); ++i) tally.Add(3 * in_one[i] + in_other[i]);
  }
  return tally.Score();
}

}  // namespace
}  // namespace randen
