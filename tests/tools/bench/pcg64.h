#pragma once

#include <bit>
#include <cstdint>
#include <limits>

namespace randen::bench {

// O'Neill's PCG64 (XSL RR 128/64), NumPy's default generator. conda-forge has no package of it.
class Pcg64 {
 public:
  using result_type = uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() {
    state_ = state_ * Wide(0x2360ed051fc65da4, 0x4385df649fccf645) +
             Wide(0x5851f42d4c957f2d, 0x14057b7ef767814f);
    return std::rotr(static_cast<uint64_t>(state_ >> 64 ^ state_), static_cast<int>(state_ >> 122));
  }

 private:
  static constexpr __uint128_t Wide(uint64_t high, uint64_t low) {
    return __uint128_t{high} << 64 | low;
  }

  __uint128_t state_ = 1;
};

}  // namespace randen::bench
