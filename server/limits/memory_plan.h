#pragma once

#include <cstdint>

#include "absl/status/statusor.h"

namespace randen {

inline constexpr uint64_t kMiB = 1 << 20;

// What things take that aren't counted in bytes. `./dev soak` measures them.
//
// What the kernel takes for a socket that has no lease of socket memory.
inline constexpr uint64_t kSocketBytes = 10 << 10;
// A connection with mutual TLS, and its socket.
inline constexpr uint64_t kConnectionBytes = (48 << 10) + kSocketBytes;
// A named caller, with its keys and metrics.
inline constexpr uint64_t kCallerBytes = 12 << 10;
// gRPC's state for an open call, with a reply of up to kSmallReplyBytes.
inline constexpr uint64_t kCallBytes = 22 << 10;
inline constexpr uint64_t kSmallReplyBytes = 4 << 10;
// A connection's only call is never refused memory if its request is at most this large.
inline constexpr uint64_t kFreeRequestBytes = 4 << 10;
// Up to this size, a request is quick to parse and small when parsed, whatever it holds.
inline constexpr uint64_t kSmallRequestBytes = 16 << 10;
// An upload that drips holds its memory as one that has stopped does, so less is no progress.
inline constexpr uint64_t kLeastProgressBytes = 64 << 10;

// How --memory is divided. docs/reference/daemon.md has the figures.
struct MemoryPlan {
  // An error if `memory` is too little for the largest call.
  static absl::StatusOr<MemoryPlan> For(uint64_t memory);

  uint64_t total;
  uint32_t max_request_bytes;
  // What the workers may use together, beside the one job that may use any amount.
  uint64_t shared_scratch;
  uint64_t pool;
  uint64_t max_connections;
};

}  // namespace randen
