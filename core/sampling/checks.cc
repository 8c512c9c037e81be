#include "core/sampling/checks.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "absl/strings/str_cat.h"
#include "core/randen/dispatch.h"
#include "core/randen/vectorized.h"

namespace randen {

absl::Status CheckSlice(uint64_t offset, uint64_t count, uint64_t size,
                        std::string_view size_name) {
  if (offset <= size && count <= size - offset) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(offset == 0 ? "" : absl::StrCat("offset ", offset, " plus "), "count ", count,
                   " is more than ", size_name, ", ", size));
}

absl::Status CheckRange(std::string_view name, double value, double min, double max) {
  if (value >= min && value <= max) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(name, " is ", FormatReal(value),
                                                 "; it must be from ", FormatReal(min), " to ",
                                                 FormatReal(max)));
}

absl::Status CheckIndexWidth(uint64_t size, size_t index_bytes) {
  if (index_bytes == 8 || size <= uint64_t{1} << 8 * index_bytes) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("indices below ", size, " don't fit in ", index_bytes, " bytes"));
}

absl::StatusOr<WeightSummary> CheckWeights(std::span<const double> weights, std::string_view name,
                                           std::string_view suffix) {
  const auto is_valid = [](double weight) RANDEN_INLINE {
    return (weight >= 0) & (weight <= std::numeric_limits<double>::max());
  };
  WeightSummary summary;
  size_t valid = 0;
  Vectorized(BestKernel(), [&]() RANDEN_INLINE {
    // Doubles that aren't negative sort as their bits do, and an integer maximum vectorises.
    int64_t largest = 0;
    size_t positive_so_far = 0, valid_so_far = 0;
    for (const double weight : weights) {
      largest = std::max(largest, std::bit_cast<int64_t>(weight));
      positive_so_far += weight > 0;
      valid_so_far += is_valid(weight);
    }
    summary = {std::bit_cast<double>(largest), positive_so_far};
    valid = valid_so_far;
  });
  const auto is_bad = [&](double weight) {
    return !is_valid(weight) && !(weight < 0 && weight >= -1e-12 * summary.largest);
  };
  const auto bad = valid < weights.size() ? std::ranges::find_if(weights, is_bad) : weights.end();
  if (bad != weights.end()) {
    return absl::InvalidArgumentError(absl::StrCat(name, "[", bad - weights.begin(), "]", suffix,
                                                   " is ", FormatReal(*bad),
                                                   "; a weight must be finite and not negative"));
  }
  if (weights.empty()) return absl::InvalidArgumentError(absl::StrCat(name, " is empty"));
  if (summary.positive == 0) {
    return absl::InvalidArgumentError(absl::StrCat(name, "[0]", suffix, " to ", name, "[",
                                                   weights.size() - 1, "]", suffix,
                                                   " are all zero; one must be above zero"));
  }
  return summary;
}

absl::Status WeightsChangedError() {
  return absl::InvalidArgumentError("weights changed during the draw");
}

std::string FormatReal(double value) {
  char text[32];
  return {text, std::to_chars(std::begin(text), std::end(text), value).ptr};
}

}  // namespace randen
