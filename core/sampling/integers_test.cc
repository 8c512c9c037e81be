#include "core/sampling/integers.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/testing/samplers.h"
#include "core/testing/status.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

constexpr int64_t kMin = std::numeric_limits<int64_t>::min();
constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
constexpr uint32_t kHalfOnes = ~uint32_t{0};

auto Between(int64_t min, int64_t max) {
  return [=](Stream& stream, auto... slice) { return DrawIntegers(stream, min, max, slice...); };
}

auto Below(uint64_t size) {
  return [=](Stream& stream, auto... slice) { return DrawIndices(stream, size, slice...); };
}

class Integers : public SamplerTest {
 protected:
  template <class Word>
  static void ExpectExactRejection(Word n) {
    SCOPED_TRACE(n);
    const RejectionEdge<Word> edge(n);
    const auto expected = static_cast<uint64_t>(__uint128_t{edge.accepted} * n >> 8 * sizeof n);
    const auto draw = [&](const std::vector<Word>& words) {
      return Scripted<uint64_t>(Below(n), words);
    };
    EXPECT_EQ(draw({edge.accepted}), expected);
    EXPECT_EQ(draw({edge.rejected, edge.accepted}), expected);
    EXPECT_EQ(draw({Word(kOnes)}), n - 1);
    EXPECT_EQ(draw({0, 0, 1}), 0U);
  }
};
RANDEN_ON_EVERY_KERNEL(Integers);

TEST_P(Integers, RejectExactlyTheSurplusHalfWords) {
  for (const uint32_t n : {3U, 6U, 62U, 1'000'003U, 20'000'003U, (1U << 31) + 1, 3U << 30, ~0U}) {
    ExpectExactRejection(n);
  }
}

TEST_P(Integers, RejectExactlyTheSurplusWords) {
  for (const uint64_t n :
       {(1UL << 32) + 1, 1'000'000'000'000UL, (1UL << 63) + 1, 3UL << 62, kOnes}) {
    ExpectExactRejection(n);
  }
}

TEST_P(Integers, RejectNothingForAPowerOfTwo) {
  for (const uint64_t n : {2UL, 256UL, 1UL << 32}) {
    EXPECT_EQ((Scripted<uint64_t, uint32_t>(Below(n), {0})), 0U);
    EXPECT_EQ((Scripted<uint64_t, uint32_t>(Below(n), {kHalfOnes})), n - 1);
  }
  for (const uint64_t n : {1UL << 33, 1UL << 63}) {
    EXPECT_EQ(Scripted<uint64_t>(Below(n), {0}), 0U);
    EXPECT_EQ(Scripted<uint64_t>(Below(n), {kOnes}), n - 1);
  }
}

TEST_P(Integers, ReachBothEndsOfAnyRange) {
  EXPECT_EQ(Scripted<int64_t>(Between(kMin, kMax), {0}), kMin);
  EXPECT_EQ(Scripted<int64_t>(Between(kMin, kMax), {uint64_t{1} << 63}), 0);
  EXPECT_EQ(Scripted<int64_t>(Between(kMin, kMax), {kOnes}), kMax);
  for (const int64_t min : {kMin, int64_t{-3}, kMax - 5}) {
    EXPECT_EQ((Scripted<int64_t, uint32_t>(Between(min, min + 5), {1})), min);
    EXPECT_EQ((Scripted<int64_t, uint32_t>(Between(min, min + 5), {kHalfOnes})), min + 5);
  }
  EXPECT_THAT(Seeded<int64_t>(Between(5, 5), 0, 100), testing::Each(5));
}

TEST_P(Integers, AreTheSameInSlicesAndInAnyType) {
  for (const uint64_t n : {6UL, 3UL << 30, 1'000'000'000'000UL, 3UL << 62}) {
    ExpectSlicesJoinUp<uint64_t>(Below(n));
  }
  const auto wide = Seeded<int64_t>(Between(0, 65535), 3, 1000);
  EXPECT_TRUE(std::ranges::equal(Seeded<uint16_t>(Below(65536), 3, 1000), wide));
  EXPECT_TRUE(std::ranges::equal(Seeded<uint32_t>(Below(65536), 3, 1000), wide));
}

TEST_P(Integers, StartEachBlockAtItsOwnPart) {
  const auto stream = SeededStream(kernel());
  stream->Seek(7, 0);
  uint32_t half;
  stream->Fill(BytesOf(half));
  EXPECT_EQ(Seeded<uint32_t>(Below(1UL << 32), 7 * kBlockValues, 1)[0], half);
}

TEST_P(Integers, RefuseWhatCantBeDrawn) {
  const auto stream = SeededStream(kernel());
  int64_t value[1];
  uint16_t index[1];
  EXPECT_THAT(DrawIntegers(*stream, 6, 5, 0, value), IsInvalid("integer.max is 5"));
  EXPECT_THAT(DrawIntegers(*stream, 0, 5, kOnes, value), IsInvalid("offset 18446744073709551615"));
  EXPECT_THAT(DrawIndices<uint16_t>(*stream, 0, 0, index), IsInvalid("the population, 0"));
  EXPECT_THAT(DrawIndices<uint16_t>(*stream, 65537, 0, index), IsInvalid("don't fit in 2 bytes"));
  EXPECT_EQ(DrawIndices<uint16_t>(*stream, 0, 0, {}), absl::OkStatus());
}

class Bernoulli : public SamplerTest {
 protected:
  static auto Chance(double p) {
    return [=](Stream& stream, auto... slice) { return DrawBernoulli(stream, p, slice...); };
  }
  static int64_t Toss(double p, const std::vector<uint32_t>& words) {
    return Scripted<int64_t>(Chance(p), words);
  }
};
RANDEN_ON_EVERY_KERNEL(Bernoulli);

TEST_P(Bernoulli, IsCertainAtZeroAndOne) {
  for (const uint32_t word : {0U, 1U, kHalfOnes}) {
    EXPECT_EQ(Toss(0, {word}), 0);
    EXPECT_EQ(Toss(1, {word}), 1);
  }
}

TEST_P(Bernoulli, ReadsOnOnlyWhileTheWordsTieWithP) {
  constexpr uint32_t kHalf = 1U << 31;
  EXPECT_EQ(Toss(0.5, {0}), 1);
  EXPECT_EQ(Toss(0.5, {kHalf - 1}), 1);
  EXPECT_EQ(Toss(0.5, {kHalf}), 0);
  EXPECT_EQ(Toss(0.5, {kHalfOnes}), 0);
  EXPECT_EQ(Toss(0.5 + 0x1p-33, {kHalf, kHalf - 1}), 1);
  EXPECT_EQ(Toss(0.5 + 0x1p-33, {kHalf, kHalf}), 0);
  EXPECT_EQ(Toss(0.5 + 0x1p-33, {kHalf + 1}), 0);
  EXPECT_EQ(Toss(1 - 0x1p-53, {kHalfOnes, kHalfOnes - 2048}), 1);
  EXPECT_EQ(Toss(1 - 0x1p-53, {kHalfOnes, kHalfOnes - 2047}), 0);
}

TEST_P(Bernoulli, IsExactForTheSmallestDouble) {
  std::vector<uint32_t> words(34);
  words.back() = (1 << 14) - 1;
  EXPECT_EQ(Toss(0x1p-1074, words), 1);
  ++words.back();
  EXPECT_EQ(Toss(0x1p-1074, words), 0);
}

TEST_P(Bernoulli, IsTheSameInSlices) { ExpectSlicesJoinUp<int64_t>(Chance(0.3)); }

TEST_P(Bernoulli, RefusesWhatIsNoProbability) {
  for (const double p : {-0x1p-1074, 1 + 0x1p-52, std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_THAT(DrawBernoulli(*SeededStream(kernel()), p, 0, {}), IsInvalid("bernoulli.p is"));
  }
}

}  // namespace
}  // namespace randen
