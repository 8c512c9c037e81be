#include "server/net/slots.h"

#include <chrono>
#include <map>

#include "gmock/gmock.h"

namespace randen {
namespace {

using enum Stage;
using std::chrono::milliseconds;

constexpr uint64_t kTeam = Share::kEverybody + 1;
constexpr Clock::time_point kActive = Clock::time_point::max();

class SlotsTest : public testing::Test {
 protected:
  // Returns the id of the first. Each comes a millisecond after the last.
  uint64_t Add(int count, Stage stage, uint64_t caller = Share::kStranger) {
    const uint64_t first = idle_since_.size() + 1;
    for (uint64_t id = first; id < first + count; ++id) {
      idle_since_[id] = now_ += milliseconds(1);
      slots_.Set({caller, id}, stage, now_);
    }
    return first;
  }

  // Returns 0 if no connection can be evicted.
  uint64_t Choose() {
    const auto choice = slots_.ChooseAny(now_, [this](uint64_t id) {
      ++looks_;
      return idle_since_.at(id);
    });
    return choice ? choice->connection : 0;
  }

  Slots slots_;
  Clock::time_point now_;
  std::map<uint64_t, Clock::time_point> idle_since_;
  int looks_ = 0;
};

TEST_F(SlotsTest, TheLongestIdleLeavesFirstAndAnActiveOneNever) {
  Add(3, kCaller, kTeam);
  EXPECT_EQ(Choose(), 0);
  idle_since_[1] = kActive;
  idle_since_[2] = now_ + milliseconds(500);
  now_ += milliseconds(2000);
  EXPECT_EQ(Choose(), 3);
  EXPECT_EQ(Choose(), 2);
  EXPECT_EQ(Choose(), 0);
  EXPECT_EQ(slots_.taken(), 1);
  EXPECT_EQ(slots_.evicting(), 2);
}

TEST_F(SlotsTest, EachActiveConnectionIsLookedAtOnceASecond) {
  Add(1000, kCaller, kTeam);
  for (auto& [id, since] : idle_since_) since = kActive;
  now_ += milliseconds(1000);
  for (int i = 0; i < 900; ++i, now_ += milliseconds(1)) ASSERT_EQ(Choose(), 0);
  EXPECT_EQ(looks_, 1000);
}

TEST_F(SlotsTest, AFloodMakesRoomAtAnyAgeAndSparesHandshakesAndIdleCallers) {
  Add(60, kCaller, kTeam);
  now_ += milliseconds(5000);
  const uint64_t handshake = Add(30, kStranger);
  const uint64_t silent = Add(2, kSilent);
  EXPECT_EQ(Choose(), silent);
  EXPECT_EQ(Choose(), silent + 1);
  EXPECT_EQ(Choose(), handshake);
}

TEST_F(SlotsTest, AFewYoungHandshakesStay) {
  Add(100, kCaller, kTeam);
  Add(3, kStranger);
  EXPECT_EQ(Choose(), 0);
}

TEST_F(SlotsTest, TheLastSlotsAreForCallersThatHoldFew) {
  Add(150, kCaller, kTeam);
  EXPECT_FALSE(slots_.TakesTooMany(kTeam, 160));
  const uint64_t last = Add(1, kCaller, kTeam);
  EXPECT_TRUE(slots_.TakesTooMany(kTeam, 160));
  slots_.Remove(last);
  Add(5, kCaller, kTeam + 1);
  EXPECT_FALSE(slots_.TakesTooMany(kTeam + 1, 160));
  Add(1, kCaller, kTeam + 1);
  EXPECT_TRUE(slots_.TakesTooMany(kTeam + 1, 160));
  Add(4, kCaller, Share::kEverybody);
  EXPECT_FALSE(slots_.TakesTooMany(Share::kEverybody, 160));
}

}  // namespace
}  // namespace randen
