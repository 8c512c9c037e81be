// The one exact shuffle, which everything that needs an order is built on.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include "core/sampling/words.h"

namespace randen {
namespace internal {

// Rolls several dice from one word (Brackett-Rozinsky and Lemire, "Batched Ranged Random Integer
// Generation"): each product's high half is a roll, and its low half goes on to the next die. As
// for one die, what is left at the end tells if the word must be rejected.
//
// `ceiling` is at least the product of the sides. Keeping it saves working that out every time.
template <size_t kDice, class Sides>
[[gnu::always_inline]] inline void RollDice(Words<uint64_t>& words, Sides sides, uint64_t& ceiling,
                                            uint64_t (&rolls)[kDice]) {
  while (true) {
    uint64_t rest = words.Next();
    for (size_t d = 0; d < kDice; ++d) {
      const __uint128_t product = __uint128_t{rest} * sides(d);
      rolls[d] = static_cast<uint64_t>(product >> 64);
      rest = static_cast<uint64_t>(product);
    }
    if (rest >= ceiling) [[likely]]
      return;
    ceiling = 1;
    for (size_t d = 0; d < kDice; ++d) ceiling *= sides(d);
    if (rest >= ceiling || rest >= -ceiling % ceiling) return;
  }
}

// Goes on from step `i` in batches of kDice, while at least `least` items remain.
template <size_t kDice, class Swap>
[[gnu::always_inline]] inline void SwapInBatches(Words<uint64_t>& words, uint64_t size,
                                                 uint64_t steps, uint64_t least, uint64_t& i,
                                                 Swap& swap) {
  if (size - i < least) return;
  uint64_t ceiling = std::numeric_limits<uint64_t>::max();
  uint64_t rolls[kDice];
  const uint64_t end = std::min(size - least + 1, steps < kDice ? 0 : steps - kDice + 1);
  for (; i < end; i += kDice) {
    RollDice(words, [&](size_t d) { return size - i - d; }, ceiling, rolls);
    for (size_t d = 0; d < kDice; ++d) swap(i + d, i + d + rolls[d]);
  }
  // A batch that is cut short still rolls all its dice, or the first steps would depend on `steps`.
  if (i < steps && size - i >= least) {
    RollDice(words, [&](size_t d) { return size - i > d ? size - i - d : 1; }, ceiling, rolls);
    for (size_t d = 0; i < steps; ++d, ++i) swap(i, i + rolls[d]);
  }
}

}  // namespace internal

// Calls swap(i, j) for the first `steps` steps of Fisher-Yates on `size` items, with j uniform from
// i to size - 1. Step i settles position i. The last position needs no step, and gets no call.
template <class Swap>
[[gnu::always_inline]] inline void ForEachSwap(Words<uint64_t>& words, uint64_t size,
                                               uint64_t steps, Swap swap) {
  if (size < 2) return;
  steps = std::min(steps, size - 1);
  // As many dice as fit in 60 bits, so that at most one word in 16 is rejected.
  uint64_t i = 0;
  internal::SwapInBatches<1>(words, size, steps, 1 << 30, i, swap);
  internal::SwapInBatches<2>(words, size, steps, 1 << 20, i, swap);
  internal::SwapInBatches<3>(words, size, steps, 1 << 15, i, swap);
  internal::SwapInBatches<4>(words, size, steps, 1 << 12, i, swap);
  internal::SwapInBatches<5>(words, size, steps, 1 << 10, i, swap);
  internal::SwapInBatches<6>(words, size, steps, 2, i, swap);
}

// Moves a uniform choice of `count` items, in a uniform order, to the front.
template <class T>
void PartialShuffle(Words<uint64_t>& words, std::span<T> items, size_t count) {
  using std::swap;
  T* const data = items.data();
  constexpr size_t kCachedBytes = 8 << 20;
  if (items.size_bytes() <= kCachedBytes) {
    return ForEachSwap(words, items.size(), count,
                       [data](size_t i, size_t j) { swap(data[i], data[j]); });
  }
  // Each swap waits this many steps for its item to arrive from memory.
  constexpr size_t kDelay = 64;
  size_t partners[kDelay];
  ForEachSwap(words, items.size(), count, [data, &partners](size_t i, size_t j) {
    __builtin_prefetch(data + j);
    if (i >= kDelay) swap(data[i - kDelay], data[partners[i % kDelay]]);
    partners[i % kDelay] = j;
  });
  const size_t steps = std::min(count, items.size() - 1);
  for (size_t i = steps - std::min(steps, kDelay); i < steps; ++i) {
    swap(data[i], data[partners[i % kDelay]]);
  }
}

// Shuffles in place, exactly uniformly. One `words` can serve many shuffles in a row.
template <class T>
void Shuffle(Words<uint64_t>& words, std::span<T> items) {
  PartialShuffle(words, items, items.size());
}

}  // namespace randen
