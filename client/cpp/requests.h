// What a client must know of any draw to resume or split it.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "core/requests/rpcs.h"

namespace randen {

// How many values the request asks for.
uint64_t ValuesAskedBy(const AnyRequest& request);

// The least memory that one of those values takes.
uint64_t BytesOfValue(const AnyRequest& request);

// Whether the request holds an input for each value, so that asking for fewer makes it smaller.
bool HasInputForEach(const AnyRequest& request);

// Whether its values are fresh and depend on each other, so that it can't be resumed.
bool IsFreshOrder(const AnyRequest& request);

// The request for `count` of the values, after the first `skip`.
absl::StatusOr<AnyRequest> PartOf(const AnyRequest& request, uint64_t skip, uint64_t count);

}  // namespace randen
