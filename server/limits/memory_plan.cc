#include "server/limits/memory_plan.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/requests/limits.h"

namespace randen {
namespace {

// The program and its libraries, the metrics port and idle reply buffers.
constexpr uint64_t kFixedBytes = 38 * kMiB;
// The hungriest call, parsed and drawn, takes this many times the largest request.
constexpr uint64_t kScratchPerRequestByte = 8;
// With all connections open, the pool must keep this many times the largest request for calls.
constexpr uint64_t kCallMemoryPerRequestByte = 4;
constexpr uint64_t kLeastMemory = 160 * kMiB;

}  // namespace

absl::StatusOr<MemoryPlan> MemoryPlan::For(uint64_t memory) {
  if (memory < kLeastMemory) {
    return absl::InvalidArgumentError(
        absl::StrCat("it must be at least ", kLeastMemory / kMiB, "M"));
  }
  MemoryPlan plan = {.total = memory};
  plan.max_request_bytes = std::clamp(memory / 32 / kMiB * kMiB, kMaxRequestBytes, 64 * kMiB);
  plan.shared_scratch = memory / 32;
  plan.pool =
      memory - kFixedBytes - plan.shared_scratch - kScratchPerRequestByte * plan.max_request_bytes;
  const uint64_t for_calls =
      std::max(kCallMemoryPerRequestByte * plan.max_request_bytes, plan.pool / 5);
  plan.max_connections = (plan.pool - for_calls) / kConnectionBytes;
  return plan;
}

}  // namespace randen
