// Slices of a random order of the indices below `size`, for any size up to 2^64-1.
//
// Fisher-Yates is exactly uniform, but position n needs the n steps before it. A Feistel cipher
// reaches any position at once. The three functions differ in where they change over.
// Index is uint32_t or uint64_t, and doesn't change the values. The slice must end within `size`.
#pragma once

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "core/engine/stream.h"

namespace randen {

// What one reply holds. It is part of the format: changing it would change results.
inline constexpr uint64_t kExactPositions = 1'000'000;

// Fisher-Yates this small costs about as much as one RPC.
inline constexpr uint64_t kExactPermutationSize = 65'536;

// Fisher-Yates up to a size of kExactPositions; above it, the cipher.
template <class Index>
absl::Status DrawShuffle(Stream& stream, uint64_t size, uint64_t offset, std::span<Index> out);

// Fisher-Yates up to a size of kExactPermutationSize; above it, the cipher.
template <class Index>
absl::Status DrawPermutation(Stream& stream, uint64_t size, uint64_t offset, std::span<Index> out);

// Sampling without replacement: Fisher-Yates for the first kExactPositions of any size, and a
// permutation of what is left after them. Memory grows with those steps and the slice, not `size`.
template <class Index>
absl::Status DrawSubset(Stream& stream, uint64_t size, uint64_t offset, std::span<Index> out);

}  // namespace randen
