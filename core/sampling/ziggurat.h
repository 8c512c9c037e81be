// Normal and exponential reals, by Marsaglia and Tsang's ziggurat.
#pragma once

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "core/engine/stream.h"

namespace randen {

// The limits on the parameters, 1e300 and 1e-300, keep every value finite.
absl::Status DrawNormal(Stream& stream, double mean, double stddev, uint64_t offset,
                        std::span<double> out);

absl::Status DrawExponential(Stream& stream, double rate, uint64_t offset, std::span<double> out);

}  // namespace randen
