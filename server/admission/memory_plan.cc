#include "server/admission/memory_plan.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/requests/limits.h"

namespace randen {
namespace {

// The program and its libraries, the callers' keys, the metrics port and idle reply buffers.
constexpr uint64_t kFixedBytes = 44 * kMiB;
// The hungriest call, parsed and drawn, takes this many times the largest request.
constexpr uint64_t kScratchPerRequestByte = 9;
// With less, a connection's half of the request memory wouldn't hold the largest request.
constexpr uint64_t kLeastSharedBytes = 64 * kMiB;
// Past this, connections run short before calls do, so a third of the excess is theirs alone.
constexpr uint64_t kAmpleSharedBytes = 160 * kMiB;

}  // namespace

absl::StatusOr<MemoryPlan> MemoryPlan::For(uint64_t memory, int workers) {
  MemoryPlan plan = {.total = memory};
  plan.max_request_bytes = std::clamp(memory / 32 / kMiB * kMiB, kMaxRequestBytes, 64 * kMiB);
  plan.hungry_workers = std::clamp<uint64_t>(memory / (128 * kMiB), 1, workers);
  const uint64_t reserved = kFixedBytes + kScratchPerRequestByte * plan.max_request_bytes +
                            (plan.hungry_workers - 1) * kHeavyScratch + workers * kLightScratch;
  if (memory < reserved + kLeastSharedBytes) {
    return absl::InvalidArgumentError(absl::StrCat("it must be at least ",
                                                   (reserved + kLeastSharedBytes) / kMiB, "M with ",
                                                   workers, " workers"));
  }
  const uint64_t shared = memory - reserved;
  const uint64_t for_fleet = (shared - std::min(shared, kAmpleSharedBytes)) / 3;
  const uint64_t percent = (shared - for_fleet) / 100;
  plan.connections = (for_fleet + 31 * percent) / kConnectionBytes;
  plan.socket_memory = 5 * percent;
  plan.request_memory = 27 * percent;
  plan.reply_memory = 23 * percent;
  plan.stream_memory = 8 * percent;
  plan.streams = 6 * percent / kStreamBytes;
  // Their memory is request memory, which they must not fill.
  plan.queued_calls = plan.request_memory / kCallBytes / 3;
  return plan;
}

}  // namespace randen
