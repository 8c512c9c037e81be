// Weighted draws without replacement.
#pragma once

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "core/engine/stream.h"

namespace randen {

// Successive draws, each in proportion to the weight that remains, however far apart the weights
// are. The slice must end within the number of weights above zero. Takes time and memory in the
// number of weights. Index is uint32_t or uint64_t.
template <class Index>
absl::Status DrawWeightedSubset(Stream& stream, std::span<const double> weights, uint64_t offset,
                                std::span<Index> out);

}  // namespace randen
