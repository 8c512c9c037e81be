#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/randen/dispatch.h"
#include "core/sampling/blocks.h"
#include "core/testing/kernels.h"
#include "core/testing/streams.h"
#include "gmock/gmock.h"

namespace randen {

inline constexpr uint64_t kOnes = ~uint64_t{0};

// The two words on either side of multiply-and-reject's threshold for n, which is no power of two.
template <class Word>
struct RejectionEdge {
  explicit RejectionEdge(Word n) {
    // Newton's iteration inverts n's odd part, so that a word's product has any low half we want.
    const int twos = std::countr_zero(n);
    Word inverse = 1;
    for (int i = 0; i < 6; ++i) inverse *= 2 - (n >> twos) * inverse;
    accepted = (Word(-n) % n >> twos) * inverse;
    rejected = accepted - inverse;
  }

  Word accepted, rejected;
};

// For samplers of the shape `draw(stream, offset, out)`.
class SamplerTest : public KernelTest {
 protected:
  template <class Value, class Draw>
  static std::vector<Value> Seeded(const Draw& draw, uint64_t offset, size_t count) {
    return Slice<Value>(*SeededStream(kernel()), draw, offset, count);
  }

  // The one value that `script` makes. The test fails unless that takes exactly those words.
  //
  // Samplers read ahead, so the words used show only in the values that follow. The script is
  // repeated, to fall in every vector lane and across the ends of buffers.
  template <class Value, class Word = uint64_t, class Draw>
  static Value Scripted(const Draw& draw, const std::vector<Word>& script) {
    constexpr size_t kRepeats = 250, kFollowing = 64;
    std::vector<Word> words;
    for (size_t i = 0; i < kRepeats; ++i) words.insert(words.end(), script.begin(), script.end());
    ScriptedStream stream(kernel(), words);
    const std::vector<Value> values = Slice<Value>(stream, draw, 0, kRepeats + kFollowing);
    std::vector<Value> expected = Seeded<Value>(draw, 0, kFollowing);
    expected.insert(expected.begin(), kRepeats, values[0]);
    EXPECT_TRUE(values == expected) << "a value doesn't take " << testing::PrintToString(script);
    return values[0];
  }

  // Every slice of a sequence equals that part of the whole, as the best kernel draws it.
  template <class Value, class Draw>
  static void ExpectSlicesJoinUp(const Draw& draw) {
    const auto whole = Slice<Value>(*SeededStream(BestKernel()), draw, 0, 2 * kBlockValues + 9);
    EXPECT_TRUE(Seeded<Value>(draw, 0, whole.size()) == whole);
    for (const size_t offset : {0UL, 1UL, 255UL, 257UL, kBlockValues - 1, kBlockValues}) {
      for (const size_t count : {0, 1, 17, 1000}) {
        EXPECT_TRUE(std::ranges::equal(Seeded<Value>(draw, offset, count),
                                       std::span(whole).subspan(offset, count)))
            << count << " values at " << offset;
      }
    }
    EXPECT_EQ(Seeded<Value>(draw, kOnes - 9, 9).back(), Seeded<Value>(draw, kOnes - 1, 1).back());
  }
};

}  // namespace randen
