#include "core/randen/software_aes.h"

#include <array>
#include <cstddef>
#include <cstring>

namespace randen {
namespace {

// 64 elements of GF(2^8), bitsliced: word b holds bit b of each, so one AND works on all 64.
using Planes = std::array<uint64_t, 8>;

// Swaps the roles of word number and bit number within each byte. It is its own inverse.
void Transpose(Planes& words) {
  constexpr uint64_t kMasks[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f};
  for (size_t level = 0; level < 3; ++level) {
    const size_t distance = size_t{1} << level;
    for (size_t w = 0; w < 8; ++w) {
      if (w & distance) continue;
      const uint64_t differing = ((words[w] >> distance) ^ words[w + distance]) & kMasks[level];
      words[w + distance] ^= differing;
      words[w] ^= differing << distance;
    }
  }
}

// Modulo AES's polynomial, x^8 = x^4 + x^3 + x + 1.
[[gnu::always_inline]] inline Planes Reduce(std::array<uint64_t, 15> product) {
#pragma GCC unroll 8
  for (size_t power = 14; power >= 8; --power) {
    for (const size_t term : {4, 3, 1, 0}) product[power - 8 + term] ^= product[power];
  }
  Planes reduced;
  for (size_t b = 0; b < 8; ++b) reduced[b] = product[b];
  return reduced;
}

Planes Multiply(const Planes& a, const Planes& b) {
  std::array<uint64_t, 15> product = {};
#pragma GCC unroll 8
  for (size_t i = 0; i < 8; ++i) {
#pragma GCC unroll 8
    for (size_t j = 0; j < 8; ++j) product[i + j] ^= a[i] & b[j];
  }
  return Reduce(product);
}

[[gnu::always_inline]] inline Planes Square(const Planes& a) {
  std::array<uint64_t, 15> product = {};
  for (size_t i = 0; i < 8; ++i) product[2 * i] = a[i];
  return Reduce(product);
}

// The S-box: the inverse, which is x^254, and then an affine map.
Planes SubBytes(const Planes& x) {
  const Planes x2 = Square(x);
  const Planes x3 = Multiply(x2, x);
  const Planes x12 = Square(Square(x3));
  const Planes x15 = Multiply(x12, x3);
  const Planes x240 = Square(Square(Square(Square(x15))));
  const Planes inverse = Multiply(Multiply(x240, x12), x2);
  Planes result;
  for (size_t b = 0; b < 8; ++b) {
    result[b] = (0x63 >> b & 1) ? ~uint64_t{0} : 0;
    for (const size_t shift : {0, 4, 5, 6, 7}) result[b] ^= inverse[(b + shift) % 8];
  }
  return result;
}

// Each column is one word, with row 0 in its lowest byte.
using Columns = uint32_t __attribute__((vector_size(16)));

Columns ShiftRows(Columns c) {
  return (c & 0xffU) | (__builtin_shufflevector(c, c, 1, 2, 3, 0) & 0xff00U) |
         (__builtin_shufflevector(c, c, 2, 3, 0, 1) & 0xff0000U) |
         (__builtin_shufflevector(c, c, 3, 0, 1, 2) & 0xff000000U);
}

Columns MixColumns(Columns c) {
  const Columns next = c >> 8 | c << 24;
  const Columns pair = c ^ next;
  const Columns carry = pair >> 7 & 0x01010101U;
  const Columns doubled = (pair & 0x7f7f7f7fU) << 1 ^ carry << 4 ^ carry << 3 ^ carry << 1 ^ carry;
  return doubled ^ next ^ (pair >> 16 | pair << 16);
}

}  // namespace

void SoftwareAesRound(uint8_t (&blocks)[64]) {
  Planes planes;
  std::memcpy(planes.data(), blocks, sizeof blocks);
  Transpose(planes);
  planes = SubBytes(planes);
  Transpose(planes);

  Columns columns[4];
  std::memcpy(columns, planes.data(), sizeof columns);
  for (Columns& block : columns) block = MixColumns(ShiftRows(block));
  std::memcpy(blocks, columns, sizeof blocks);
}

}  // namespace randen
