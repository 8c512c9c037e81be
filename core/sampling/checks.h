// Argument checks that samplers share. Each error is INVALID_ARGUMENT and names the argument.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace randen {

// The slice must end within `size`, which the message calls `size_name`.
absl::Status CheckSlice(uint64_t offset, uint64_t count,
                        uint64_t size = std::numeric_limits<uint64_t>::max(),
                        std::string_view size_name = "the limit");

// NaN is outside every range.
absl::Status CheckRange(std::string_view name, double value, double min, double max);

// Indices below `size` must fit in `index_bytes`.
absl::Status CheckIndexWidth(uint64_t size, size_t index_bytes);

struct WeightSummary {
  double largest = 0;
  size_t positive = 0;
};

// Weights are finite, not negative and not all zero. One that is below zero by at most 1e-12 of
// the largest is rounding, and counts as zero. Messages call weight i `name[i]suffix`.
absl::StatusOr<WeightSummary> CheckWeights(std::span<const double> weights,
                                           std::string_view name = "weights",
                                           std::string_view suffix = "");

// The weighted samplers read a Python user's array in place, and another thread may change it after
// the check. They stay within bounds whatever they then read, and fail with this if they can't go
// on.
absl::Status WeightsChangedError();

// The shortest text that reads back as the same double.
std::string FormatReal(double value);

}  // namespace randen
