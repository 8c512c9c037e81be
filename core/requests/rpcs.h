// The one list of RandomService's unary calls, and ways to write code once for all of them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "absl/status/status.h"
#include "proto/randen/v1/random.pb.h"

// The calls that make one draw, each with its field in a Batch.
#define RANDEN_DRAW_RPCS(X)  \
  X(GetBytes, get_bytes)     \
  X(Shuffle, shuffle)        \
  X(Sample, sample)          \
  X(GetNumbers, get_numbers) \
  X(GetTokens, get_tokens)   \
  X(Permute, permute)        \
  X(Assign, assign)

#define RANDEN_UNARY_RPCS(X) RANDEN_DRAW_RPCS(X) X(Batch, ) X(OpenSession, ) X(GetInfo, )

namespace randen {

// The request of any one draw, and its reply or a piece of that.
using AnyRequest = v1::BatchRequest::Draw;
using AnyResult = v1::BatchResponse::Result;

// What a packed array of T says that it holds.
template <class T>
inline constexpr v1::Packed::Element kElementOf =
    std::is_floating_point_v<T> ? v1::Packed::ELEMENT_REAL
    : std::is_signed_v<T>       ? v1::Packed::ELEMENT_INTEGER
                                : v1::Packed::ELEMENT_INDEX;

// ResponseIn(result, request) is the member of `result` that answers `request`.
#define RANDEN_DEFINE_RESPONSE_IN(Name, field)                                                     \
  inline v1::Name##Response& ResponseIn(AnyResult& result, const v1::Name##Request&) {             \
    return *result.mutable_##field();                                                              \
  }                                                                                                \
  inline const v1::Name##Response& ResponseIn(const AnyResult& result, const v1::Name##Request&) { \
    return result.field();                                                                         \
  }
RANDEN_DRAW_RPCS(RANDEN_DEFINE_RESPONSE_IN)
#undef RANDEN_DEFINE_RESPONSE_IN

// How many units a request has, of either kind.
inline uint64_t CountUnits(const v1::GetNumbersRequest& request) {
  return request.units_size() + request.integer_units_size();
}

inline absl::Status NoRequestError() {
  return absl::InvalidArgumentError("the draw's request is required");
}

// Calls `use` with the request that `any` holds, and returns its Status or StatusOr.
template <class Use>
auto VisitRequest(const AnyRequest& any, Use use) -> decltype(use(any.get_bytes())) {
#define RANDEN_VISIT(Name, field) \
  if (any.has_##field()) return use(any.field());
  RANDEN_DRAW_RPCS(RANDEN_VISIT)
#undef RANDEN_VISIT
  return NoRequestError();
}

// The same, for a `use` that changes the request.
template <class Use>
absl::Status EditRequest(AnyRequest& any, Use use) {
#define RANDEN_EDIT(Name, field) \
  if (any.has_##field()) return use(*any.mutable_##field());
  RANDEN_DRAW_RPCS(RANDEN_EDIT)
#undef RANDEN_EDIT
  return NoRequestError();
}

}  // namespace randen
