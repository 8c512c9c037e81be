#include "core/trivium/sliced_trivium.h"

#include <algorithm>
#include <cstring>

#include "core/randen/vectorized.h"

namespace randen {
namespace {

using Slice = SlicedTrivium::Slice;
using Bits [[gnu::vector_size(sizeof(Slice)), gnu::may_alias]] = uint64_t;

constexpr size_t kRing = SlicedTrivium::kRing;

// Cell n of a register, counting from 1, is the bit that was fed to it n rounds before `now`.
RANDEN_INLINE inline Bits* Cell(Slice* ring, size_t now, size_t n) {
  return reinterpret_cast<Bits*>(ring + (now - n) % kRing);
}

// Cells kFirst to kLast, kept in CPU registers. Loads limit the speed, and this way a group of
// neighbouring taps takes one a round. Unrolling turns the shift into a renaming. It is a recursion
// because the compiler would keep an array in memory.
template <size_t kFirst, size_t kLast = kFirst>
class Taps {
 public:
  RANDEN_INLINE Taps(Slice* ring, size_t now)
      : earlier_(ring, now), last_(*Cell(ring, now, kLast + 1)) {}

  // Call it at the start of each round.
  RANDEN_INLINE void Shift() {
    last_ = earlier_[kLast - 1];
    earlier_.Shift();
  }

  RANDEN_INLINE const Bits& operator[](size_t n) const { return n == kLast ? last_ : earlier_[n]; }

 private:
  Taps<kFirst, kLast - 1> earlier_;
  Bits last_;
};

template <size_t kCell>
class Taps<kCell, kCell> {
 public:
  RANDEN_INLINE Taps(Slice* ring, size_t now)
      : next_(Cell(ring, now, kCell)), cell_(*Cell(ring, now, kCell + 1)) {}
  RANDEN_INLINE void Shift() { cell_ = *next_++; }
  RANDEN_INLINE const Bits& operator[](size_t) const { return cell_; }

 private:
  const Bits* next_;
  Bits cell_;
};

}  // namespace

void SlicedTrivium::Load(const Seeds& seeds) {
  *this = {};
  std::ranges::copy(seeds.key, a_ + kRing - kKeyBits);
  std::ranges::copy(seeds.iv, b_ + kRing - kKeyBits);
  for (const size_t n : {109, 110, 111}) std::ranges::fill(c_[kRing - n].bytes, 0xff);
}

template <bool kKeepOutput>
RANDEN_INLINE inline void SlicedTrivium::RunSteps(uint8_t* out, size_t steps) {
  size_t now = now_;
  for (; steps > 0; --steps) {
    Taps<66, 69> a66(a_, now);
    Taps<91, 93> a91(a_, now);
    Taps<69> b69(b_, now);
    Taps<78> b78(b_, now);
    Taps<82, 84> b82(b_, now);
    Taps<66> c66(c_, now);
    Taps<87> c87(c_, now);
    Taps<109, 111> c109(c_, now);
#pragma clang loop unroll(full)
    for (size_t round = 0; round < kRoundsPerStep; ++round) {
      a66.Shift(), a91.Shift(), b69.Shift(), b78.Shift();
      b82.Shift(), c66.Shift(), c87.Shift(), c109.Shift();
      const Bits t1 = a66[66] ^ a91[93];
      const Bits t2 = b69[69] ^ b82[84];
      const Bits t3 = c66[66] ^ c109[111];
      Cell(a_, now, 0)[round] = t3 ^ (c109[109] & c109[110]) ^ a66[69];
      Cell(b_, now, 0)[round] = t1 ^ (a91[91] & a91[92]) ^ b78[78];
      Cell(c_, now, 0)[round] = t2 ^ (b82[82] & b82[83]) ^ c87[87];
      if constexpr (kKeepOutput) {
        const Bits output = t1 ^ t2 ^ t3;
        std::memcpy(out, &output, sizeof output);
        out += sizeof output;
      }
    }
    if (now == 0) {
      for (Slice* ring : {a_, b_, c_}) std::memcpy(ring + kRing, ring, kBytesPerStep);
    }
    now = (now + kRoundsPerStep) % kRing;
  }
  now_ = now;
}

void SlicedTrivium::Run(const Kernel& kernel, uint8_t* out, size_t steps) {
  Vectorized(kernel, [this, out, steps]() RANDEN_INLINE {
    out != nullptr ? RunSteps<true>(out, steps) : RunSteps<false>(out, steps);
  });
}

}  // namespace randen
