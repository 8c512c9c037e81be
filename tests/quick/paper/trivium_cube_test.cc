// A cube tester. An output bit is a polynomial in the key and IV bits. Summed over every value of
// some IV bits, it is zero for all keys until the rounds have multiplied those bits together. For
// a random function each sum is a coin toss.
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "core/engine/substream.h"
#include "core/randen/dispatch.h"
#include "core/trivium/sliced_trivium.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace randen {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::Gt;
using ::testing::Lt;

// No two are neighbours, which Trivium's AND gates would multiply at once.
constexpr size_t kCube[] = {2, 8, 14, 20, 26, 32, 38, 44, 50, 56, 62, 68};
constexpr size_t kOutputBits = 64;

// For each of the first output bits after `warm_up` rounds: how many of 256 keys have a sum of 1.
std::vector<int> CubeSums(size_t warm_up) {
  SlicedTrivium::Seeds seeds = {};
  Substream(BestKernel(), RootNode(nullptr, "cube")).Open("bytes", 0)->Fill(BytesOf(seeds.key));
  constexpr size_t kWords = SlicedTrivium::kInstances / 64;
  uint64_t sums[kOutputBits * kWords] = {}, output[kOutputBits * kWords];
  SlicedTrivium cipher;
  for (size_t corner = 0; corner < size_t{1} << std::size(kCube); ++corner) {
    for (size_t i = 0; i < std::size(kCube); ++i) {
      std::memset(&seeds.iv[kCube[i]], corner >> i & 1 ? 0xff : 0, sizeof(SlicedTrivium::Slice));
    }
    cipher.Load(seeds);
    cipher.Run(BestKernel(), nullptr, warm_up / SlicedTrivium::kRoundsPerStep);
    cipher.Run(BestKernel(), BytesOf(output).data(), kOutputBits / SlicedTrivium::kRoundsPerStep);
    for (size_t i = 0; i < std::size(sums); ++i) sums[i] ^= output[i];
  }
  std::vector<int> ones(kOutputBits);
  for (size_t i = 0; i < std::size(sums); ++i) ones[i / kWords] += std::popcount(sums[i]);
  return ones;
}

TEST(TriviumCube, TellsHalfTheRoundsFromRandom) { EXPECT_THAT(CubeSums(576), Each(0)); }

TEST(TriviumCube, FindsNothingAtFullRounds) {
  // Five standard deviations each way.
  EXPECT_THAT(CubeSums(SlicedTrivium::kWarmUpRounds), Each(AllOf(Gt(128 - 40), Lt(128 + 40))));
}

}  // namespace
}  // namespace randen
