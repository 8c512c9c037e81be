#include "core/sampling/feistel.h"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "core/keys/secret.h"

namespace randen {

FeistelPermutation::FeistelPermutation(Stream& stream, uint64_t size)
    : kernel_(stream.kernel()), size_(size) {
  stream.Fill(BytesOf(keys_));
}

FeistelPermutation::~FeistelPermutation() { Wipe(&keys_, sizeof keys_); }

// The cipher permutes a power of two. A value that lands past `size_` is enciphered again until it
// doesn't ("cycle walking"), which takes under two tries on average.
template <class Index>
void FeistelPermutation::Slice(uint64_t offset, std::span<Index> out) const {
  constexpr size_t kAtOnce = 4 * kFeistelGroup;
  const int bits = std::bit_width(size_ - 1);
  uint64_t values[kAtOnce] = {};
  size_t places[kAtOnce];
  size_t walking = 0;
  for (size_t begun = 0; begun < out.size() || walking > 0;) {
    for (; walking < kAtOnce && begun < out.size(); ++walking, ++begun) {
      values[walking] = offset + begun;
      places[walking] = begun;
    }
    kernel_.encipher(keys_, bits, values, (walking + kFeistelGroup - 1) / kFeistelGroup);
    size_t kept = 0;
    for (size_t i = 0; i < walking; ++i) {
      const uint64_t value = values[i];
      out[places[i]] = static_cast<Index>(value);
      values[kept] = value;
      places[kept] = places[i];
      kept += value >= size_;
    }
    walking = kept;
  }
  Wipe(values, sizeof values);
}

template void FeistelPermutation::Slice(uint64_t, std::span<uint32_t>) const;
template void FeistelPermutation::Slice(uint64_t, std::span<uint64_t>) const;

}  // namespace randen
