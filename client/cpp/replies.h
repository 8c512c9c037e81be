// A reply is checked before it is believed: a wrong index would be a wrong memory access.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/sequence.h"
#include "core/keys/secret.h"
#include "core/status_macros.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

// A proxy or a server that lost the session would answer with fresh results.
template <class Request, class Response>
absl::Status CheckMode(const Request& request, const Response& response) {
  const v1::Session& session = request.session();
  const bool keyed = session.has_exported() || !session.key_id().empty();
  const v1::Mode mode = !request.has_session() ? v1::MODE_FRESH
                        : keyed                ? v1::MODE_KEYED
                                               : v1::MODE_SEEDED;
  if (response.mode() == mode) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("the reply's mode is ", v1::Mode_Name(response.mode()),
                                          ", not ", v1::Mode_Name(mode)));
}

inline absl::Status CheckReplySize(uint64_t size, uint64_t expected) {
  if (size == expected) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("the reply's size is ", size, ", not ", expected));
}

inline absl::Status CheckIndices(std::span<const uint64_t> indices, uint64_t size) {
  uint64_t outside = 0;
  for (const uint64_t index : indices) outside |= index >= size;
  if (outside == 0) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("the reply holds an index that is not below ", size));
}

inline absl::Status ReadBytes(const absl::Cord& data, Sink<char> sink) {
  for (const std::string_view piece : data.Chunks()) RANDEN_RETURN_IF_ERROR(sink(piece));
  return absl::OkStatus();
}

// The data lies in unaligned fragments, so it passes through a buffer that fits in the cache.
template <class T>
absl::Status ReadPacked(const v1::Packed& packed, uint64_t count, Sink<T> sink) {
  const bool narrow = std::is_same_v<T, uint64_t> && packed.width() == sizeof(uint32_t);
  const size_t width = narrow ? sizeof(uint32_t) : sizeof(T);
  RANDEN_RETURN_IF_ERROR(CheckReplySize(packed.data().size(), count * width));
  WipedVector<T> values(std::min<uint64_t>(count, 4096));
  WipedVector<uint32_t> halves(narrow ? values.size() : 0);
  auto* const buffer = narrow ? reinterpret_cast<char*>(halves.data())  //
                              : reinterpret_cast<char*>(values.data());
  for (auto next = packed.data().char_begin(); count > 0;) {
    const size_t size = std::min<uint64_t>(count, values.size());
    for (size_t filled = 0; filled < size * width;) {
      const auto piece = absl::Cord::ChunkRemaining(next).substr(0, size * width - filled);
      std::memcpy(buffer + filled, piece.data(), piece.size());
      filled += piece.size();
      absl::Cord::Advance(&next, piece.size());
    }
    if (narrow) std::copy_n(halves.begin(), size, values.begin());
    RANDEN_RETURN_IF_ERROR(sink({values.data(), size}));
    count -= size;
  }
  return absl::OkStatus();
}

}  // namespace randen
