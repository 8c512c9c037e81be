#pragma once

#include <cstddef>
#include <cstdint>

#include "core/randen/kernel.h"

namespace randen {

// 256 independent instances of the Trivium cipher, bitsliced: one vector operation does the work
// of one gate in all of them, and nothing is ever shifted. Not thread-safe.
class SlicedTrivium {
 public:
  static constexpr size_t kInstances = 256;
  static constexpr size_t kKeyBits = 80;
  static constexpr size_t kWarmUpRounds = 1152;
  static constexpr size_t kRoundsPerStep = 16;
  // Each shift register is kept as a ring of this many of the bits that were fed to it.
  static constexpr size_t kRing = 128;

  // One bit of every instance: bit i % 8 of byte i / 8 is instance i's.
  struct alignas(32) Slice {
    uint8_t bytes[kInstances / 8];
  };

  // Slice j holds bit j % 8 of byte j / 8 of each key or IV, as eSTREAM writes them.
  struct Seeds {
    Slice key[kKeyBits];
    Slice iv[kKeyBits];
  };

  static constexpr size_t kBytesPerStep = kRoundsPerStep * sizeof(Slice);

  // Sets the state before the first round. The warm-up is the caller's to run.
  void Load(const Seeds& seeds);

  // Writes one slice to `out` for each round. A null `out` drops the output.
  void Run(const Kernel& kernel, uint8_t* out, size_t steps);

 private:
  // The start of a ring is repeated after its end, so that no step has to wrap round.
  using Register = Slice[kRing + kRoundsPerStep];

  template <bool kKeepOutput>
  void RunSteps(uint8_t* out, size_t steps);

  // The specification's s1 to s93, s94 to s177, and s178 to s288.
  Register a_, b_, c_;
  // Where the next round writes.
  size_t now_;
};

}  // namespace randen
