// What differs between instruction sets. Every kernel computes the same results.
//
// Kernels are compiled with different CPU flags, so this header must hold no inline functions:
// the linker could pick the copy that needs the newest CPU.
#pragma once

#include <cstddef>
#include <cstdint>

namespace randen {

inline constexpr size_t kBlockBytes = 16;
inline constexpr size_t kBlocks = 16;
inline constexpr size_t kRounds = 17;

// After each round, new block j is old block kBlockShuffle[j].
inline constexpr size_t kBlockShuffle[kBlocks] = {7,  2, 13, 4,  11, 8,  3, 6,
                                                  15, 0, 9,  10, 1,  14, 5, 12};

// Each round of one state waits for the last, so it takes four to keep an AES unit busy.
inline constexpr size_t kLanes = 4;

// The output of one Generate on every lane: all blocks but the hidden first.
inline constexpr size_t kStepBytes = (kBlocks - 1) * kLanes * kBlockBytes;

// One state's round keys, back to back.
inline constexpr size_t kRoundKeyBytes = kRounds * (kBlocks / 2) * kBlockBytes;

// Each lane has its own copy: broadcasting a key would take turns with AES on the same unit.
struct alignas(64) RoundKeys {
  uint8_t key[kRounds * (kBlocks / 2)][kLanes][kBlockBytes];
};

// Four Randen states, interleaved so that blocks 1 to 15 lie in stream order.
struct alignas(64) Lanes {
  uint8_t block[kBlocks][kLanes][kBlockBytes];
};

// Keys of the Feistel cipher behind large permutations: four AES rounds in each of 16 rounds.
struct alignas(64) FeistelKeys {
  uint8_t key[16][4][kBlockBytes];
};

// Kernel::encipher works on whole groups of this many values.
inline constexpr size_t kFeistelGroup = 32;

// The widest vectors that code running beside a kernel may use. See vectorized.h.
enum class Vectors { kBaseline, k256, k512 };

struct Kernel {
  const char* name;
  Vectors vectors;
  // Runs Generate `steps` times on every lane, and writes kStepBytes to `out` each time.
  // A null `out` drops the output.
  void (*generate)(const RoundKeys& keys, Lanes& lanes, uint8_t* out, size_t steps);
  // Applies a keyed permutation of the `bits`-bit numbers to each value, in place.
  void (*encipher)(const FeistelKeys& keys, int bits, uint64_t* values, size_t groups);
};

// Each exists only on its own architecture. Get them through dispatch.h.
extern const Kernel kPortableKernel, kAesniKernel, kVaes256Kernel, kVaes512Kernel, kArmv8Kernel,
    kPower8Kernel;

}  // namespace randen
