#include "core/shares/prime_field.h"

#include <array>
#include <bit>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "core/randen/dispatch.h"
#include "core/testing/streams.h"
#include "gtest/gtest.h"

namespace randen::prime_field {
namespace {

using Wide = unsigned __int128;
using Words = std::array<uint32_t, 8>;

Element WideDot(std::span<const Element> a, std::span<const Element> b) {
  Wide sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += Wide{a[i]} * b[i];
  return sum % kPrime;
}

void ExpectEncodes(const Words& words) {
  const auto elements = Encode(words);
  for (const Element element : elements) EXPECT_LT(element, kPrime);
  EXPECT_EQ(Decode(elements), words);
}

TEST(PrimeField, ReduceIsTheRemainderAroundEveryCarry) {
  for (const uint64_t high : {0U, 1U, 2U, 0x3333'3333U, 0xcccc'ccccU, kPrime - 1, kPrime, ~0U}) {
    for (uint32_t low = -40; low != 40; ++low) {
      const uint64_t value = high << 32 | low;
      ASSERT_EQ(Reduce(value), value % kPrime) << value;
    }
  }
}

TEST(PrimeField, SubtractsAndInverts) {
  EXPECT_EQ(Subtract(0, 1), kPrime - 1);
  EXPECT_EQ(Subtract(kPrime - 1, kPrime - 1), 0U);
  for (const Element value : {1U, 2U, 5U, 254U, 1U << 31, kPrime - 2, kPrime - 1}) {
    EXPECT_EQ(Multiply(value, Invert(value)), 1U) << value;
  }
}

TEST(PrimeField, DotIs128BitArithmeticAtItsWorstCases) {
  // The largest high half of a product, and the largest low half.
  for (const auto [x, y] : {std::array{kPrime - 1, kPrime - 1}, std::array{0xffffU, 0x1'0001U}}) {
    for (const size_t size : {0, 1, 2, 3, 255, (1 << 22) + 1}) {
      const std::vector<Element> a(size, x), b(size, y);
      EXPECT_EQ(Dot(a, b), WideDot(a, b)) << x << " at size " << size;
    }
  }
}

TEST(PrimeField, DotIs128BitArithmeticAtEveryLength) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<Element> a, b;
  while (a.size() < 300) {
    a.push_back(random() % kPrime);
    b.push_back(random() % kPrime);
    ASSERT_EQ(Dot(a, b), WideDot(a, b)) << a.size();
  }
}

TEST(PrimeField, RandomElementRejectsJustTheWordsFromThePrimeUp) {
  ScriptedStream words(BestKernel(),
                       std::vector<uint32_t>{kPrime, ~0U, kPrime - 1, 0, kPrime + 1, 7});
  EXPECT_EQ(RandomElement(words), kPrime - 1);
  EXPECT_EQ(RandomElement(words), 0U);
  EXPECT_EQ(RandomElement(words), 7U);
}

TEST(PrimeField, EncodesTheLargestAndSmallestWordsOfEverySetOfPrefixes) {
  for (uint32_t prefixes = 1; prefixes < 1 << 16; ++prefixes) {
    if (std::popcount(prefixes) > 8) continue;
    for (const uint32_t rest : {0, 0x0fff'ffff}) {
      Words words;
      uint32_t left = 0;
      for (uint32_t& word : words) {
        if (left == 0) left = prefixes;
        word = static_cast<uint32_t>(std::countr_zero(left)) << 28 | rest;
        left &= left - 1;
      }
      ExpectEncodes(words);
    }
  }
}

}  // namespace
}  // namespace randen::prime_field
