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

// Several dice come from one word (Brackett-Rozinsky and Lemire, "Batched Ranged Random Integer
// Generation"): each product's high half is a roll, and its low half goes on to the next die.
[[gnu::always_inline]] inline uint64_t RollDie(uint64_t& rest, uint64_t sides) {
  const __uint128_t product = __uint128_t{rest} * sides;
  rest = static_cast<uint64_t>(product);
  return static_cast<uint64_t>(product >> 64);
}

// The dice have `top`, `top` - 1, ... sides, but never fewer than one.
inline uint64_t Sides(uint64_t top, size_t die) { return top > die ? top - die : 1; }

// As for one die, what is left of the word tells if it must be rejected. `ceiling` is at least the
// product of the sides: keeping it saves working that out every time.
template <size_t kDice>
[[gnu::always_inline]] inline bool IsFair(uint64_t rest, uint64_t top, uint64_t& ceiling) {
  if (rest >= ceiling) [[likely]]
    return true;
  ceiling = 1;
  for (size_t d = 0; d < kDice; ++d) ceiling *= Sides(top, d);
  return rest >= ceiling || rest >= -ceiling % ceiling;
}

template <size_t kDice>
[[gnu::always_inline]] inline void RollDice(Words<uint64_t>& words, uint64_t top, uint64_t& ceiling,
                                            uint64_t (&rolls)[kDice]) {
  uint64_t rest;
  do {
    rest = words.Next();
    for (size_t d = 0; d < kDice; ++d) rolls[d] = RollDie(rest, Sides(top, d));
  } while (!IsFair<kDice>(rest, top, ceiling));
}

// Goes on from step `i` in batches of kDice, while at least `least` items remain. Returns the next
// step. A batch that is cut short still rolls all its dice, or its rolls would depend on `steps`.
template <size_t kDice, class Swap>
[[gnu::noinline]] uint64_t SwapInBatches(Words<uint64_t>& words, uint64_t size, uint64_t steps,
                                         uint64_t least, uint64_t i, Swap swap) {
  const uint64_t end = std::min(steps, size - std::min(size, std::max<uint64_t>(least, kDice) - 1));
  uint64_t ceiling = std::numeric_limits<uint64_t>::max();
  while (i < steps && size - i >= least) {
    uint64_t rolls[kDice];
    RollDice(words, size - i, ceiling, rolls);
    // Swaps by the rolls in hand while it rolls the next batch, so that no swap waits for a
    // product.
    while (i + kDice < end) {
      const std::span<const uint64_t> ahead = words.Peek();
      const uint64_t* word = ahead.data();
      const uint64_t* const stop = word + std::min<uint64_t>(ahead.size(), (end - i - 1) / kDice);
      uint64_t sides = size - i - kDice, rest;
      do {
        rest = *word++;
        for (size_t d = 0; d < kDice; ++d, ++i) {
          swap(i, i + rolls[d]);
          rolls[d] = RollDie(rest, sides--);
        }
      } while (rest >= ceiling && word != stop);
      words.Skip(word - ahead.data());
      if (!IsFair<kDice>(rest, size - i, ceiling)) RollDice(words, size - i, ceiling, rolls);
    }
#pragma GCC unroll 6
    for (size_t d = 0; d < kDice; ++d, ++i) {
      if (i == steps) break;
      swap(i, i + rolls[d]);
    }
  }
  return i;
}

}  // namespace internal

// Calls swap(i, j) for the first `steps` steps of Fisher-Yates on `size` items, with j uniform from
// i to size - 1. Step i settles position i. The last position needs no step, and gets no call.
// `swap` is copied.
template <class Swap>
[[gnu::always_inline]] inline void ForEachSwap(Words<uint64_t>& words, uint64_t size,
                                               uint64_t steps, Swap swap) {
  if (size < 2) return;
  steps = std::min(steps, size - 1);
  // As many dice as fit in 60 bits, so that at most one word in 16 is rejected.
  uint64_t i = 0;
  if (size >= 1 << 10) {
    i = internal::SwapInBatches<1>(words, size, steps, 1 << 30, i, swap);
    i = internal::SwapInBatches<2>(words, size, steps, 1 << 20, i, swap);
    i = internal::SwapInBatches<3>(words, size, steps, 1 << 15, i, swap);
    i = internal::SwapInBatches<4>(words, size, steps, 1 << 12, i, swap);
    i = internal::SwapInBatches<5>(words, size, steps, 1 << 10, i, swap);
  }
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
