// Arithmetic modulo the prime 2^32 - 5, and a way to carry any 32-bit words in that field.
// Nothing here divides, or picks a branch or an address by a value that it returns or is given.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/engine/stream.h"

namespace randen::prime_field {

// A number below kPrime.
using Element = uint32_t;

inline constexpr Element kPrime = 0xffff'fffb;

constexpr Element Reduce(uint64_t value) {
  // 2^32 is 5 in this field, so the high half folds into the low one.
  value = static_cast<uint32_t>(value) + 5 * (value >> 32);
  value = static_cast<uint32_t>(value) + 5 * (value >> 32);
  // Now below 2^32 + 25. Adding 5 carries just when the prime is still to be taken off.
  return static_cast<Element>(value + 5 * ((value + 5) >> 32));
}

constexpr Element Subtract(Element a, Element b) { return Reduce(uint64_t{a} + kPrime - b); }

constexpr Element Multiply(Element a, Element b) { return Reduce(uint64_t{a} * b); }

// By Fermat's little theorem. Zero gives zero.
constexpr Element Invert(Element value) {
  Element inverse = 1;
  for (uint32_t exponent = kPrime - 2; exponent != 0; exponent >>= 1) {
    if (exponent & 1) inverse = Multiply(inverse, value);
    value = Multiply(value, value);
  }
  return inverse;
}

// Takes two vectors of one length, at most 2^32.
Element Dot(std::span<const Element> a, std::span<const Element> b);

// Exactly uniform. The time taken depends only on words that are thrown away.
Element RandomElement(Stream& random);

// Returns a mask word, and then each word XORed with twice the mask word: all below the prime.
// The mask word depends on the words, so it is as secret as they are.
template <size_t kCount>
constexpr std::array<Element, kCount + 1> Encode(const std::array<uint32_t, kCount>& words) {
  static_assert(kCount < 16, "some 4-bit prefix must be unused");
  // A register holds this set, since a table would be indexed by secret bits.
  uint32_t prefixes = 0;
  for (const uint32_t word : words) prefixes |= 1U << (word >> 28);
  // Only the unused prefix would turn into 1111, which every number from the prime up starts with.
  const uint32_t unused = std::countr_one(prefixes);
  std::array<Element, kCount + 1> elements = {(unused ^ 0xf) << 27};
  for (size_t i = 0; i < kCount; ++i) elements[i + 1] = words[i] ^ (2 * elements[0]);
  return elements;
}

template <size_t kCount>
constexpr std::array<uint32_t, kCount - 1> Decode(const std::array<Element, kCount>& elements) {
  std::array<uint32_t, kCount - 1> words;
  for (size_t i = 1; i < kCount; ++i) words[i - 1] = elements[i] ^ (2 * elements[0]);
  return words;
}

}  // namespace randen::prime_field
