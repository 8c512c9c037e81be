// Table 1 of the Randen paper: how few round functions a difference can pass through.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/randen/kernel.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace randen {
namespace {

using ::testing::ElementsAreArray;

constexpr int kTable1[] = {0,  1,  2,  3,  4,  6,  8,  11, 14, 18, 22, 24,
                           27, 30, 32, 35, 36, 39, 41, 44, 45, 48, 50, 53};

// Bit j of a pattern says whether block j differs between the two inputs.
constexpr uint32_t kPatterns = 1 << kBlocks;
constexpr uint32_t kEvenBlocks = 0x5555;
constexpr int kUnreachable = 1000;

// Shortest paths through the patterns, where a round costs as much as it has active even blocks.
std::vector<int> LeastActiveFunctions(std::span<const size_t, kBlocks> shuffle) {
  std::vector<uint32_t> shuffled(kPatterns);
  for (uint32_t pattern = 0; pattern < kPatterns; ++pattern) {
    for (size_t j = 0; j < kBlocks; ++j) shuffled[pattern] |= (pattern >> shuffle[j] & 1) << j;
  }
  std::vector<int> cost(kPatterns, 0);
  std::vector<int> least;
  while (least.size() < std::size(kTable1)) {
    std::vector<int> next(kPatterns, kUnreachable);
    for (uint32_t pattern = 1; pattern < kPatterns; ++pattern) {
      // An active function makes its odd block active, unless that was active too: then the two
      // differences may cancel or not.
      const uint32_t hit = (pattern & kEvenBlocks) << 1;
      const uint32_t may_cancel = pattern & hit;
      const int total = cost[pattern] + std::popcount(hit);
      for (uint32_t cancelled = may_cancel;; cancelled = (cancelled - 1) & may_cancel) {
        int& best = next[shuffled[(pattern | hit) ^ cancelled]];
        best = std::min(best, total);
        if (cancelled == 0) break;
      }
    }
    cost.swap(next);
    least.push_back(std::ranges::min(cost));
  }
  return least;
}

TEST(ActiveFunctions, TheKernelsShuffleGivesTable1) {
  EXPECT_THAT(LeastActiveFunctions(kBlockShuffle), ElementsAreArray(kTable1));
}

TEST(ActiveFunctions, ACyclicShiftDoesWorseOverRandensRounds) {
  size_t shift[kBlocks];
  for (size_t j = 0; j < kBlocks; ++j) shift[j] = (j + 1) % kBlocks;
  EXPECT_LT(LeastActiveFunctions(shift)[kRounds - 1], kTable1[kRounds - 1]);
}

}  // namespace
}  // namespace randen
