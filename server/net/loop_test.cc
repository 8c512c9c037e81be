#include "server/net/loop.h"

#include <chrono>
#include <memory>
#include <vector>

#include "absl/synchronization/notification.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

using std::chrono::hours;
using std::chrono::milliseconds;

TEST(LoopTest, TimersRunInOrderUnlessCancelled) {
  const std::unique_ptr<Loop> loop = Loop::Make().value();
  loop->Start("test");
  std::vector<int> order;
  absl::Notification done;
  Loop::Timer first;
  loop->RunAndWait([&] {
    first = loop->PostAfter(milliseconds(1), {}, [&] { order.push_back(1); });
    EXPECT_TRUE(loop->Cancel(loop->PostAfter(milliseconds(2), {}, [&] { order.push_back(2); })));
    loop->PostAfter(Clock::duration::max(), {}, [&] { order.push_back(0); });
    loop->PostAfter(milliseconds(3), {}, [&] {
      order.push_back(3);
      done.Notify();
    });
  });
  done.WaitForNotification();
  loop->Stop();
  EXPECT_THAT(order, testing::ElementsAre(1, 3));
  EXPECT_FALSE(loop->Cancel(first));
}

TEST(LoopTest, ATimerFromAnotherThreadWakesIt) {
  const std::unique_ptr<Loop> loop = Loop::Make().value();
  loop->Start("test");
  loop->RunAndWait([&] { loop->PostAfter(hours(1), {}, [] {}); });
  absl::Notification done;
  loop->PostAfter(milliseconds(1), {}, [&] { done.Notify(); });
  EXPECT_TRUE(done.WaitForNotificationWithTimeout(absl::Minutes(1)));
}

TEST(LoopTest, AnEndlessChainOfTasksKeepsItsShareAndLetsOthersRun) {
  const std::unique_ptr<Loop> loop = Loop::Make().value();
  loop->Start("test");
  const Share greedy = {Share::kEverybody, 1};
  bool other_ran = false;
  absl::Notification ended;
  Loop::Task again = [&] {
    ASSERT_EQ(Loop::CurrentShare(), greedy);
    other_ran ? ended.Notify() : loop->Post(Loop::CurrentShare(), [&] { again(); });
  };
  loop->Post(greedy, [&] { again(); });
  loop->Post({Share::kEverybody, 2}, [&] { other_ran = true; });
  EXPECT_TRUE(ended.WaitForNotificationWithTimeout(absl::Minutes(1)));
  loop->Stop();
}

}  // namespace
}  // namespace randen
