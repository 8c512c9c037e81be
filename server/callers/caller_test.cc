#include "server/callers/caller.h"

#include <chrono>
#include <memory>

#include "gmock/gmock.h"
#include "server/limits/refusal.h"

namespace randen {
namespace {

using std::chrono::hours;
using std::chrono::milliseconds;
using testing::EndsWith;

class CallerTest : public testing::Test {
 protected:
  void Grant(uint32_t connections, uint64_t work) {
    caller_.Update({.max_connections = connections,
                    .work_per_second = work,
                    .keys = std::make_shared<const KeyRing>()});
  }

  Clock::time_point now_ = Clock::time_point() + hours(1);
  Metrics metrics_;
  CallCounters counters_{metrics_};
  RationedLog audit_{1};
  Caller caller_{3,         {.name = "batch"},
                 {},        std::make_shared<CallerMetrics>(metrics_, "batch", true),
                 counters_, audit_};
};

TEST_F(CallerTest, WithoutAQuotaNothingIsOwed) {
  caller_.Spend(1'000'000'000, now_);
  EXPECT_TRUE(caller_.CheckQuota(now_).ok());
}

TEST_F(CallerTest, ARefusalSaysWhenTheDebtIsPaid) {
  Grant(0, 1000);
  caller_.Spend(3500, now_);
  const absl::Status refusal = caller_.CheckQuota(now_);
  EXPECT_TRUE(absl::IsResourceExhausted(refusal));
  EXPECT_THAT(refusal.message(), EndsWith("retry in 2500 ms (work_per_second)"));
  EXPECT_EQ(PushbackOf(refusal), "2500");
  EXPECT_EQ(PushbackOf(caller_.CheckQuota(now_ + milliseconds(2499))), "1");
  EXPECT_TRUE(caller_.CheckQuota(now_ + milliseconds(2500)).ok());
}

TEST_F(CallerTest, AGreedyCallerGetsItsRateAndOneSecondSavedUp) {
  Grant(0, 1000);
  caller_.Spend(1, now_);
  now_ += hours(1);
  int done = 0;
  for (const auto end = now_ + milliseconds(10'000); now_ < end; now_ += milliseconds(1)) {
    for (; caller_.CheckQuota(now_).ok(); done += 7) caller_.Spend(7, now_);
  }
  EXPECT_NEAR(done, 11'000, 7);
}

TEST_F(CallerTest, AStreamGetsTheRateAndLeavesRoomForOtherCalls) {
  Grant(0, 1000);
  int done = 0;
  for (const auto end = now_ + milliseconds(10'000); now_ < end; done += 100) {
    caller_.Spend(100, now_);
    ASSERT_TRUE(caller_.CheckQuota(now_).ok());
    now_ += caller_.StreamPause(now_);
  }
  EXPECT_NEAR(done, 10'500, 100);
}

TEST_F(CallerTest, OnlyANewRateForgivesADebt) {
  Grant(0, 1);
  caller_.Spend(1'000'000, now_);
  Grant(5, 1);
  EXPECT_FALSE(caller_.CheckQuota(now_).ok());
  Grant(5, 2);
  EXPECT_TRUE(caller_.CheckQuota(now_).ok());
}

TEST_F(CallerTest, SlotsAreLimitedAndReturned) {
  Grant(2, 0);
  Caller::Slot first = caller_.TakeSlot();
  const Caller::Slot second = caller_.TakeSlot();
  EXPECT_TRUE(first && second);
  EXPECT_FALSE(caller_.TakeSlot());
  first.reset();
  EXPECT_TRUE(caller_.TakeSlot());
}

}  // namespace
}  // namespace randen
