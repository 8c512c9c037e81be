// The kernels' logic, written once. An instruction set supplies a struct with:
//
//   using Vector = ...;                       1, 2 or 4 blocks, as a compiler vector of 64-bit
//   words static Vector Broadcast(const uint8_t*);  one block, in every position static Vector
//   AesRound(Vector, Vector);   x86's AESENC on each block
//
// Declare that struct in an unnamed namespace, which keeps these instantiations private too.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/randen/kernel.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the stream format is little-endian");

namespace randen {

template <class Isa>
struct KernelTemplate {
  using Vector = typename Isa::Vector;
  static constexpr size_t kRowBytes = kLanes * kBlockBytes;
  static constexpr size_t kBlocksPerVector = sizeof(Vector) / kBlockBytes;

  static Vector Load(const uint8_t* from) {
    Vector vector;
    __builtin_memcpy(&vector, from, sizeof vector);
    return vector;
  }

  static void Store(Vector vector, uint8_t* to) { __builtin_memcpy(to, &vector, sizeof vector); }

  // Unrolled, the block shuffle is only a renaming of registers.
  [[gnu::always_inline]] static void Permute(const RoundKeys& keys, Vector (&block)[kBlocks]) {
#pragma GCC unroll 17
    for (size_t round = 0; round < kRounds; ++round) {
      Vector mixed[kBlocks];
#pragma GCC unroll 8
      for (size_t i = 0; i < kBlocks / 2; ++i) {
        const Vector once = Isa::AesRound(block[2 * i], Isa::Broadcast(keys.key[round][i]));
        mixed[2 * i] = block[2 * i];
        mixed[2 * i + 1] = Isa::AesRound(once, block[2 * i + 1]);
      }
#pragma GCC unroll 16
      for (size_t j = 0; j < kBlocks; ++j) block[j] = mixed[kBlockShuffle[j]];
    }
  }

  static void Generate(const RoundKeys& keys, Lanes& lanes, uint8_t* out, size_t steps) {
    for (size_t step = 0; step < steps; ++step) {
#pragma GCC unroll 1
      for (size_t lane = 0; lane < kLanes; lane += kBlocksPerVector) {
        Vector block[kBlocks];
#pragma GCC unroll 16
        for (size_t j = 0; j < kBlocks; ++j) block[j] = Load(lanes.block[j][lane]);
        Permute(keys, block);
        // Feeding the inner block forward is what keeps earlier output from being recovered.
        block[0] ^= Load(lanes.block[0][lane]);
#pragma GCC unroll 16
        for (size_t j = 0; j < kBlocks; ++j) Store(block[j], lanes.block[j][lane]);
        if (out == nullptr) continue;
#pragma GCC unroll 16
        for (size_t j = 1; j < kBlocks; ++j) {
          Store(block[j], out + step * kStepBytes + (j - 1) * kRowBytes + lane * kBlockBytes);
        }
      }
    }
  }

  // A half sits in the first word of a block, so the mask is zero in the second.
  static Vector HalfMask(int bits) {
    Vector mask = {};
    for (size_t b = 0; b < kBlocksPerVector; ++b) mask[2 * b] = (uint64_t{1} << bits) - 1;
    return mask;
  }

  static constexpr size_t kFeistelVectors = 8;

  // Adds where most Feistel networks XOR, which would give even permutations only.
  [[gnu::always_inline]] static void FeistelRound(const uint8_t (&key)[4][kBlockBytes],
                                                  const Vector (&from)[kFeistelVectors],
                                                  Vector (&to)[kFeistelVectors], Vector mask) {
#pragma GCC unroll 8
    for (size_t v = 0; v < kFeistelVectors; ++v) {
      Vector mixed = from[v] ^ Isa::Broadcast(key[0]);
      mixed = Isa::AesRound(mixed, Isa::Broadcast(key[1]));
      mixed = Isa::AesRound(mixed, Isa::Broadcast(key[2]));
      mixed = Isa::AesRound(mixed, Isa::Broadcast(key[3]));
      to[v] = (to[v] + Isa::AesRound(mixed, Vector{})) & mask;
    }
  }

  static void Encipher(const FeistelKeys& keys, int bits, uint64_t* values, size_t groups) {
    const int low_bits = bits / 2;
    const Vector low_mask = HalfMask(low_bits);
    const Vector high_mask = HalfMask(bits - low_bits);
    constexpr size_t kAtOnce = kFeistelVectors * kBlocksPerVector;
    for (size_t first = 0; first < groups * kFeistelGroup; first += kAtOnce) {
      Vector low[kFeistelVectors], high[kFeistelVectors];
      for (size_t v = 0; v < kFeistelVectors; ++v) {
        Vector whole = {};
        for (size_t b = 0; b < kBlocksPerVector; ++b) {
          whole[2 * b] = values[first + v * kBlocksPerVector + b];
        }
        low[v] = whole & low_mask;
        high[v] = whole >> low_bits;
      }
#pragma GCC unroll 1
      for (size_t round = 0; round < sizeof keys.key / sizeof keys.key[0]; round += 2) {
        FeistelRound(keys.key[round], high, low, low_mask);
        FeistelRound(keys.key[round + 1], low, high, high_mask);
      }
      for (size_t v = 0; v < kFeistelVectors; ++v) {
        const Vector whole = high[v] << low_bits | low[v];
        for (size_t b = 0; b < kBlocksPerVector; ++b) {
          values[first + v * kBlocksPerVector + b] = whole[2 * b];
        }
      }
    }
  }

  static constexpr Kernel Make(const char* name, Vectors vectors) {
    return {name, vectors, Generate, Encipher};
  }
};

}  // namespace randen
