#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "core/distributions/numbers.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

// Reads and checks the request's distribution, for `count` of its `total` values after the first
// `skip`. The result points into the request.
absl::StatusOr<Numbers> NumbersFromProto(const v1::GetNumbersRequest& request, uint64_t total,
                                         uint64_t skip, uint64_t count);

}  // namespace randen
