// Weighted draws with replacement.
#pragma once

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "core/engine/stream.h"

namespace randen {

// Each index comes with the probability of its share of the weight, up to rounding; a zero
// weight never does. Takes time and memory in weights + count. Index is uint32_t or uint64_t.
template <class Index>
absl::Status DrawWeighted(Stream& stream, std::span<const double> weights, uint64_t offset,
                          std::span<Index> out);

}  // namespace randen
