#include "server/limits/memory_plan.h"

#include "core/requests/limits.h"
#include "gmock/gmock.h"
#include "server/limits/memory.h"

namespace randen {
namespace {

TEST(MemoryPlanTest, EveryPlanHasRoomForTheLargestCallAndStaysWithinItsTotal) {
  const Share client = {Share::kEverybody, 1};
  for (uint64_t mib = 160; mib < 100'000; mib += 1 + mib / 50) {
    SCOPED_TRACE(testing::Message() << mib << " MiB");
    const MemoryPlan plan = MemoryPlan::For(mib * kMiB).value();
    EXPECT_LT(plan.pool + plan.shared_scratch + 8 * uint64_t{plan.max_request_bytes}, plan.total);
    Metrics metrics;
    Memory memory(plan.pool, metrics);
    const Budget::Lease all_open =
        memory.connections.Force({}, plan.max_connections * kConnectionBytes);
    const uint64_t room = memory.requests.Room(client);
    EXPECT_GT(room, plan.max_request_bytes * 1.01 + 2 * kCallBytes);
    const Budget::Lease requests = memory.requests.Take(client, room);
    EXPECT_GE(memory.replies.Room(client), kMaxReplyBytes);
  }
}

TEST(MemoryPlanTest, TheFiguresInTheManual) {
  EXPECT_EQ(MemoryPlan::For(256 * kMiB)->max_request_bytes, 8 * kMiB);
  EXPECT_EQ(MemoryPlan::For(2048 * kMiB)->max_request_bytes, 64 * kMiB);
  EXPECT_EQ(MemoryPlan::For(65536 * kMiB)->max_request_bytes, 64 * kMiB);
  EXPECT_GE(MemoryPlan::For(256 * kMiB)->max_connections, 2000);
  EXPECT_GE(MemoryPlan::For(2048 * kMiB)->max_connections, 10'000);
}

}  // namespace
}  // namespace randen
