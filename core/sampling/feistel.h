#pragma once

#include <cstdint>
#include <span>

#include "core/engine/stream.h"
#include "core/randen/kernel.h"

namespace randen {

// A pseudo-random permutation of the numbers below `size`, which costs the same at any position.
// It is for large sizes only: on small ones a Feistel network is measurably uneven.
class FeistelPermutation {
 public:
  // Reads its keys from where the stream stands.
  FeistelPermutation(Stream& stream, uint64_t size);
  FeistelPermutation(const FeistelPermutation&) = delete;
  FeistelPermutation& operator=(const FeistelPermutation&) = delete;
  ~FeistelPermutation();

  // The slice must end within `size`. Index is uint32_t or uint64_t.
  template <class Index>
  void Slice(uint64_t offset, std::span<Index> out) const;

 private:
  FeistelKeys keys_;
  const Kernel& kernel_;
  uint64_t size_;
};

}  // namespace randen
