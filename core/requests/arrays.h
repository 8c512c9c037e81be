// Sizes and fills the arrays of a reply, as repeated fields or packed.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "core/requests/draw_context.h"
#include "core/requests/reply_buffer.h"
#include "core/requests/rpcs.h"
#include "core/sampling/units.h"
#include "core/status_macros.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

using Items = google::protobuf::RepeatedPtrField<std::string>;

inline Units UnitsOf(const Items& texts) {
  return {Units::Scattered{texts.data()}, static_cast<size_t>(texts.size())};
}

absl::Status CheckNoneEmpty(const Items& units);

uint64_t VarintBytes(uint64_t value);

// Bytes that one index below `size` takes in a reply, at most.
uint64_t IndexBytes(uint64_t size, bool packed);

// Bytes that `count` of the items take in a reply, at most.
uint64_t ItemBytes(const Items& items, uint64_t count, bool with_replacement);

// The wire form of a repeated field of indices below `size`.
template <class Index>
absl::StatusOr<absl::Cord> EncodeIndices(int field, uint64_t size, std::span<const Index> indices);

template <class Index>
void CopyItems(const Items& items, std::span<const Index> indices, Items& out) {
  out.Reserve(indices.size());
  if (out.GetArena() == nullptr || out.GetArena() != const_cast<Items&>(items).GetArena()) {
    for (const Index index : indices) *out.Add() = items[index];
    return;
  }
  // On one arena, the request's strings last as long as the reply does.
  for (const Index index : indices) {
    out.UnsafeArenaAddAllocated(const_cast<std::string*>(&items[index]));
  }
}

// In these, `fill` takes a span of `count` elements and returns a status.

template <class T, class Fill>
absl::Status FillRepeated(google::protobuf::RepeatedField<T>& field, uint64_t count, Fill fill) {
  field.Reserve(count);
  return fill(count == 0 ? std::span<T>() : std::span<T>(field.AddNAlreadyReserved(count), count));
}

template <class T, class Fill>
absl::Status FillPacked(const DrawContext& context, v1::Packed& packed, uint64_t count, Fill fill) {
  RANDEN_ASSIGN_OR_RETURN(ReplyBuffer buffer, context.Buffer(count * sizeof(T)));
  RANDEN_RETURN_IF_ERROR(fill(buffer.as<T>()));
  packed.set_width(sizeof(T));
  packed.set_element(kElementOf<T>);
  packed.set_data(std::move(buffer).ToCord());
  return absl::OkStatus();
}

// Draws indices below `size`, and gives the context their repeated field in wire form. Protobuf
// would hold each in 8 bytes, and go through them twice.
template <class Index, class Fill>
absl::Status FillEncoded(const DrawContext& context, int field, uint64_t size, uint64_t count,
                         Fill fill) {
  RANDEN_ASSIGN_OR_RETURN(ReplyBuffer indices, ReplyBuffer::Allocate(count * sizeof(Index)));
  RANDEN_RETURN_IF_ERROR(fill(indices.as<Index>()));
  RANDEN_ASSIGN_OR_RETURN(*context.encoded(),
                          EncodeIndices<Index>(field, size, indices.as<Index>()));
  return absl::OkStatus();
}

template <class Response, class Fill>
absl::Status FillIndices(const DrawContext& context, Response& response, bool packed, uint64_t size,
                         uint64_t count, Fill fill) {
  constexpr uint64_t kLeastToEncode = 1024;
  const bool is_narrow = IndexBytes(size, true) == 4;
  if (!packed && context.encoded() != nullptr && count >= kLeastToEncode) {
    const auto encode = is_narrow ? FillEncoded<uint32_t, Fill> : FillEncoded<uint64_t, Fill>;
    return encode(context, Response::kIndicesFieldNumber, size, count, fill);
  }
  if (!packed) return FillRepeated(*response.mutable_indices(), count, fill);
  if (is_narrow && !context.has_destination()) {
    return FillPacked<uint32_t>(context, *response.mutable_packed(), count, fill);
  }
  return FillPacked<uint64_t>(context, *response.mutable_packed(), count, fill);
}

}  // namespace randen
