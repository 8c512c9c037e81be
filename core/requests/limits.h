// What one call may ask for. docs/reference/api.md states these, and GetInfo reports them.
#pragma once

#include <cstdint>

namespace randen {

// What stock gRPC clients accept.
inline constexpr uint64_t kMaxReplyBytes = 4 << 20;
// Room for a million weights. A daemon with more memory takes more.
inline constexpr uint64_t kMaxRequestBytes = 8 << 20;
inline constexpr uint64_t kMaxBytes = 4'194'000;
inline constexpr uint64_t kMaxItems = 1'000'000;
inline constexpr uint64_t kMaxArms = 1024;
inline constexpr uint64_t kMaxBatchDraws = 10'000;
inline constexpr uint64_t kMaxWork = 50'000'000;

}  // namespace randen
