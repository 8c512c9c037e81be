#include "server/admission/memory_plan.h"

#include "core/requests/limits.h"
#include "gmock/gmock.h"
#include "server/admission/admission.h"

namespace randen {
namespace {

TEST(MemoryPlanTest, EveryPlanHasRoomForTheLargestCallAndStaysWithinItsTotal) {
  const Share client = {Share::kEverybody, 1};
  for (uint64_t mib = 160; mib < 100'000; mib += 1 + mib / 50) {
    for (const int workers : {1, 2, 64}) {
      SCOPED_TRACE(testing::Message() << mib << " MiB, " << workers << " workers");
      const absl::StatusOr<MemoryPlan> plan = MemoryPlan::For(mib * kMiB, workers);
      if (!plan.ok()) {
        EXPECT_LT(mib, workers == 64 ? 256 : 192);
        continue;
      }
      Admission admission(*plan);
      EXPECT_GT(admission.request_memory.Room(client), plan->max_request_bytes * 1.01 + kCallBytes);
      EXPECT_GE(admission.reply_memory.Room(client), kMaxReplyBytes);
      EXPECT_LT(plan->connections * kConnectionBytes + plan->streams * kStreamBytes +
                    plan->request_memory + plan->reply_memory + plan->stream_memory +
                    plan->socket_memory + 8 * uint64_t{plan->max_request_bytes},
                plan->total);
    }
  }
}

TEST(MemoryPlanTest, TheFiguresInTheManual) {
  EXPECT_EQ(MemoryPlan::For(256 * kMiB, 2)->max_request_bytes, 8 * kMiB);
  EXPECT_EQ(MemoryPlan::For(2048 * kMiB, 2)->max_request_bytes, 64 * kMiB);
  EXPECT_EQ(MemoryPlan::For(65536 * kMiB, 2)->max_request_bytes, 64 * kMiB);
  EXPECT_GE(MemoryPlan::For(2048 * kMiB, 8)->connections, 10'000);
}

}  // namespace
}  // namespace randen
