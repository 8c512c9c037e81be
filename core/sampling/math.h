// Arithmetic that gives the same bits everywhere. It uses only operations that IEEE 754 defines
// exactly; libm's logarithm differs between libraries, releases and CPUs.
//
// Compile whatever includes this with -ffp-contract=off.
#pragma once

#include <bit>
#include <cstdint>

#include "core/randen/vectorized.h"
#include "core/sampling/runs.h"

namespace randen {

inline constexpr uint64_t kMantissaMask = (uint64_t{1} << 52) - 1;

RANDEN_INLINE inline uint64_t Bits(double x) { return std::bit_cast<uint64_t>(x); }
RANDEN_INLINE inline double FromBits(uint64_t bits) { return std::bit_cast<double>(bits); }
RANDEN_INLINE inline Run<uint64_t> Bits(const Run<double>& x) { return Run<uint64_t>(x); }
RANDEN_INLINE inline Run<double> FromBits(const Run<uint64_t>& bits) { return Run<double>(bits); }

// Converts a number below 2^52 with instructions that AVX2 has.
RANDEN_INLINE inline auto SmallToDouble(const auto& n) {
  return FromBits(Bits(0x1p52) | n) - 0x1p52;
}

// The word's top 52 bits as a fraction in [0, 1).
RANDEN_INLINE inline auto Fraction(const auto& word) {
  return FromBits(Bits(1.0) | word >> 12) - 1.0;
}

// In [1, 2).
RANDEN_INLINE inline double Mantissa(double x) {
  return FromBits(Bits(1.0) | (Bits(x) & kMantissaMask));
}

// The natural logarithm of a positive, normal number, to within a few units in the last place.
RANDEN_INLINE inline double Log(double x) {
  const bool halve = Mantissa(x) > 1.4142135623730951;
  const double m = halve ? Mantissa(x) * 0.5 : Mantissa(x);
  const double exponent = SmallToDouble((Bits(x) >> 52) + halve) - 1023;
  // log m = 2 (s + s^3/3 + s^5/5 + ...)
  const double s = (m - 1) / (m + 1);
  double series = 0;
#pragma GCC unroll 11
  for (int odd = 21; odd >= 1; odd -= 2) series = series * (s * s) + 1.0 / odd;
  return exponent * 0.6931471805599453 + 2 * s * series;
}

// An exponential variate by inversion: 0 to 36.04.
RANDEN_INLINE inline double InverseExponential(uint64_t word) {
  return 0 - Log(1 - Fraction(word));
}

// A number that sorts as `time / weight` does, for any finite weight above zero, where the
// quotient itself could overflow or vanish. With exponential times, the first to finish such a
// race wins in proportion to its weight.
RANDEN_INLINE inline uint64_t RaceKey(double time, double weight) {
  const bool subnormal = weight < 0x1p-1022;
  const double normal = weight * (subnormal ? 0x1p64 : 1);
  const uint64_t halvings = 2046 - (Bits(normal) >> 52) + (subnormal ? 64 : 0);
  return (Bits(time / Mantissa(normal)) >> 1) + (halvings << 51);
}

}  // namespace randen
