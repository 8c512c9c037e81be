#include "server/limits/budget.h"

#include <optional>
#include <utility>
#include <vector>

#include "gmock/gmock.h"

namespace randen {
namespace {

constexpr Share Client(uint64_t connection) { return {Share::kEverybody, connection}; }

class BudgetTest : public testing::Test {
 protected:
  // Takes all that it can in steps, and returns how much.
  uint64_t Hoard(Share share, uint64_t step = 10) {
    uint64_t total = 0;
    for (; Budget::Lease lease = budget_.Take(share, step); total += step) {
      hoard_.push_back(std::move(lease));
    }
    return total;
  }

  void Wait(Share share, uint64_t amount, std::optional<Budget::Lease>& outcome) {
    budget_.Wait(share, amount, [&outcome](Budget::Lease lease) { outcome = std::move(lease); });
  }

  // Without what is kept for new connections, it has 8,000.
  Pool pool_{8258};
  Metrics metrics_;
  Budget budget_{pool_, metrics_, {"budget", "", 7, 0.01}};
  Budget light_{pool_, metrics_, {"light", "", 1, 0}};
  std::vector<Budget::Lease> hoard_;
};

TEST_F(BudgetTest, EachConnectionGetsHalfOfWhatIsLeft) {
  EXPECT_EQ(Hoard(Client(1)), 4000);
  EXPECT_EQ(Hoard(Client(2)), 2000);
  EXPECT_EQ(budget_.used(), 6000);
  hoard_.clear();
  EXPECT_EQ(budget_.used(), 0);
  EXPECT_EQ(budget_.Room(Client(1)), 4000);
}

TEST_F(BudgetTest, ANewcomerGetsAModestAmountHoweverManyHoard) {
  for (uint64_t connection = 1; connection <= 3; ++connection) Hoard(Client(connection));
  EXPECT_EQ(budget_.used(), 7000);
  EXPECT_EQ(budget_.Room(Client(4)), 10);
  for (uint64_t connection = 4; connection < 100; ++connection) Hoard(Client(connection), 1);
  EXPECT_GT(budget_.Room(Client(100)), 0);
}

TEST_F(BudgetTest, BudgetsShareThePoolAndEachLeavesRoomForTheOthers) {
  Budget::Lease lease = light_.Take(Client(1), 4000);
  EXPECT_EQ(light_.Room(Client(2)), 0);
  EXPECT_EQ(budget_.Room(Client(1)), 2000);
  std::optional<Budget::Lease> outcome;
  Wait(Client(2), 3000, outcome);
  EXPECT_TRUE(pool_.IsInTheWay(Client(1)) && !pool_.IsInTheWay(Client(3)));
  lease.reset();
  EXPECT_TRUE(outcome.value());
}

TEST_F(BudgetTest, MoreConnectionsGainANamedCallerNothing) {
  uint64_t total = 0;
  for (uint64_t connection = 1; connection <= 100; ++connection) total += Hoard({3, connection});
  EXPECT_EQ(total, 4000);
  EXPECT_EQ(budget_.Room({4, 101}), 2000);
}

TEST_F(BudgetTest, AConnectionLeavesAThirdToTheRestOfItsCaller) {
  EXPECT_EQ(budget_.Room({3, 1}), 4000);
  EXPECT_EQ(Hoard({3, 1}), 2660);
  EXPECT_EQ(budget_.Room({3, 2}), 1340);
}

TEST_F(BudgetTest, ALeaseGrowsAndShrinks) {
  Budget::Lease lease;
  EXPECT_TRUE(budget_.Resize(lease, Client(1), 0));
  EXPECT_TRUE(budget_.Resize(lease, Client(1), 3000));
  EXPECT_FALSE(budget_.Resize(lease, Client(1), 4001));
  EXPECT_EQ(budget_.used(), 3000);
  EXPECT_TRUE(budget_.Resize(lease, Client(1), 5));
  EXPECT_EQ(budget_.used(), 5);
  lease.reset();
  EXPECT_EQ(budget_.used(), 0);
}

TEST_F(BudgetTest, AnOverdrawnBudgetHasNoRoom) {
  const Budget::Lease lease = budget_.Force(Client(1), 9000);
  EXPECT_EQ(budget_.Room(Client(2)), 0);
}

TEST_F(BudgetTest, AWaiterIsServedWhenThereIsRoom) {
  Hoard(Client(1), 1000);
  std::optional<Budget::Lease> outcome;
  Wait(Client(1), 1000, outcome);
  budget_.EndWaits(Client(2));
  EXPECT_FALSE(outcome);
  hoard_.pop_back();
  EXPECT_TRUE(outcome.value());
}

TEST_F(BudgetTest, AWaitCanBeEnded) {
  Hoard(Client(1), 1000);
  std::optional<Budget::Lease> outcome;
  Wait(Client(1), 1000, outcome);
  budget_.EndWaits(Client(1));
  EXPECT_FALSE(outcome.value());
}

TEST_F(BudgetTest, BusyClientsCannotKeepANewcomersLargeClaimOut) {
  Hoard(Client(1), 500);
  Hoard(Client(2), 500);
  std::optional<Budget::Lease> busy, newcomer;
  Wait(Client(2), 500, busy);
  Wait(Client(3), 1500, newcomer);
  hoard_.pop_back();
  EXPECT_FALSE(busy);
  EXPECT_FALSE(budget_.Take(Client(2), 500));
  hoard_.pop_back();
  EXPECT_TRUE(newcomer.value());
  hoard_.clear();
  EXPECT_TRUE(busy.value());
}

}  // namespace
}  // namespace randen
