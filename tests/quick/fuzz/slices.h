// Cuts requests and joins replies, as the API tells a client to.
#pragma once

#include <cstdint>
#include <type_traits>

#include "absl/strings/cord.h"
#include "core/requests/rpcs.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

#define RANDEN_DEFINE_AS_DRAW(Name, field)                     \
  inline AnyRequest AsDraw(const v1::Name##Request& request) { \
    AnyRequest draw;                                           \
    *draw.mutable_##field() = request;                         \
    return draw;                                               \
  }
RANDEN_DRAW_RPCS(RANDEN_DEFINE_AS_DRAW)
#undef RANDEN_DEFINE_AS_DRAW

template <class List>
void Keep(List& list, uint64_t skip, uint64_t count) {
  if (list.empty()) return;
  list.erase(list.begin() + skip + count, list.end());
  list.erase(list.begin(), list.begin() + skip);
}

// The request for `count` of the values, after the first `skip`.
template <class Request>
Request SliceOf(Request request, uint64_t skip, uint64_t count) {
  if constexpr (std::is_same_v<Request, v1::AssignRequest>) {
    Keep(*request.mutable_units(), skip, count);
  } else {
    request.set_offset(request.offset() + skip);
  }
  if constexpr (std::is_same_v<Request, v1::GetBytesRequest>) request.set_size(count);
  if constexpr (requires { request.count(); }) request.set_count(count);
  if constexpr (requires { request.each(); }) {
    for (v1::GetNumbersRequest::Column& column : *request.mutable_each()) {
      Keep(*column.mutable_reals(), skip, count);
      Keep(*column.mutable_integers(), skip, count);
    }
    Keep(*request.mutable_units(), skip, count);
    Keep(*request.mutable_integer_units(), skip, count);
    if (CountUnits(request) > 0) {
      request.clear_offset();
      request.clear_count();
    }
  }
  return request;
}

// MergeFrom joins lists, but it replaces bytes.
template <class Response>
void Append(Response& joined, const Response& piece) {
  const auto both = [](absl::Cord first, const absl::Cord& second) {
    first.Append(second);
    return first;
  };
  const Response before = joined;
  joined.MergeFrom(piece);
  if constexpr (requires { piece.data(); }) joined.set_data(both(before.data(), piece.data()));
  if constexpr (requires { piece.packed(); }) {
    if (!piece.has_packed()) return;
    joined.mutable_packed()->set_data(both(before.packed().data(), piece.packed().data()));
  }
}

}  // namespace randen
