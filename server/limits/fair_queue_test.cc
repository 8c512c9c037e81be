#include "server/limits/fair_queue.h"

#include <chrono>
#include <map>

#include "gmock/gmock.h"

namespace randen {
namespace {

using std::chrono::milliseconds;

// Each item is the time that it takes.
class FairQueueTest : public testing::Test {
 protected:
  void Add(Share share, int count, int item_ms) {
    while (count-- > 0) queue_.Push(share, milliseconds(item_ms));
  }

  Share ServeOne() {
    const Share share = queue_.Next().value();
    const milliseconds took = queue_.Pop(share).value();
    queue_.Charge(share, took);
    by_connection_[share.connection] += took.count();
    by_caller_[share.caller] += took.count();
    now_ms_ += took.count();
    return share;
  }

  void ServeFor(int ms) {
    for (const int end = now_ms_ + ms; now_ms_ < end;) ServeOne();
  }

  FairQueue<milliseconds> queue_;
  int now_ms_ = 0;
  std::map<uint64_t, int> by_connection_;
  std::map<uint64_t, int> by_caller_;
};

TEST_F(FairQueueTest, KeepsTheOrderOfOneConnection) {
  for (const int ms : {3, 1, 2}) Add({1, 1}, 1, ms);
  for (const int ms : {3, 1, 2}) EXPECT_EQ(queue_.Pop(queue_.Next().value()), milliseconds(ms));
  EXPECT_EQ(queue_.Next(), std::nullopt);
}

TEST_F(FairQueueTest, SharesTimeAndNotItems) {
  Add({1, 1}, 100, 50);
  Add({1, 2}, 5000, 1);
  ServeFor(2000);
  EXPECT_NEAR(by_connection_[1], by_connection_[2], 50);
}

TEST_F(FairQueueTest, ANewcomerWaitsForOneItemAtMost) {
  Add({1, 1}, 400, 60);
  ServeFor(600);
  Add({1, 2}, 1, 1);
  ServeOne();
  ServeOne();
  EXPECT_EQ(by_connection_[2], 1);
}

TEST_F(FairQueueTest, BeingIdleSavesNothingUp) {
  Add({1, 1}, 5000, 1);
  ServeFor(1000);
  Add({1, 2}, 5000, 1);
  ServeFor(200);
  EXPECT_NEAR(by_connection_[2], 100, 2);
}

TEST_F(FairQueueTest, ADebtOutlastsAnEmptyLane) {
  Add({1, 1}, 5000, 1);
  Add({1, 2}, 1, 100);
  while (now_ms_ < 2000) {
    if (ServeOne().connection == 2) Add({1, 2}, 1, 100);
  }
  EXPECT_NEAR(by_connection_[1], by_connection_[2], 100);
}

TEST_F(FairQueueTest, MoreConnectionsGainACallerNothing) {
  for (uint64_t connection = 1; connection <= 50; ++connection) Add({2, connection}, 100, 1);
  Add({3, 51}, 5000, 1);
  ServeFor(2000);
  EXPECT_NEAR(by_caller_[2], by_caller_[3], 2);
  EXPECT_NEAR(by_connection_[1], 20, 2);
}

TEST_F(FairQueueTest, ARunOfNewConnectionsStarvesNobody) {
  Add({1, 1}, 1000, 10);
  for (uint64_t connection = 2; connection < 100; ++connection) {
    Add({1, connection}, 1, 10);
    ServeOne();
  }
  EXPECT_GE(by_connection_[1], 50);
}

}  // namespace
}  // namespace randen
