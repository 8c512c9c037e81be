#pragma once

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "core/engine/stream.h"

namespace randen {

// Reals from `min` up to but not including `max`. From 0 to 1, every normal double can come out,
// each as often as the gap to the next one says.
absl::Status DrawUniform(Stream& stream, double min, double max, uint64_t offset,
                         std::span<double> out);

}  // namespace randen
