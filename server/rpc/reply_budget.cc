#include "server/rpc/reply_budget.h"

#include <algorithm>
#include <utility>

namespace randen {

ReplyBudget::~ReplyBudget() {
  const absl::MutexLock lock(mutex_);
  closing_ = changed_ = true;
}

ReplyBudget::Lease ReplyBudget::Take(Claim claim) {
  const absl::MutexLock lock(mutex_);
  return Grant(claim);
}

void ReplyBudget::TakeLater(Claim claim, absl::Time deadline,
                            absl::AnyInvocable<void(Lease)> then) {
  const absl::MutexLock lock(mutex_);
  waiters_.push_back({claim, deadline, std::move(then)});
  changed_ = true;
}

ReplyBudget::Lease ReplyBudget::Grant(Claim claim) {
  if (claim.bytes == 0) return {this, {claim}};
  const auto held = held_.find(claim.connection);
  // Equality would leave the connection no room for smaller replies.
  if ((held == held_.end() ? 0 : held->second) + 2 * claim.bytes >= free_) return nullptr;
  held_[claim.connection] += claim.bytes;
  free_ -= claim.bytes;
  return {this, {claim}};
}

void ReplyBudget::Return(Claim claim) {
  if (claim.bytes == 0) return;
  const absl::MutexLock lock(mutex_);
  free_ += claim.bytes;
  const auto held = held_.find(claim.connection);
  held->second -= claim.bytes;
  if (held->second == 0) held_.erase(held);
  if (!waiters_.empty()) changed_ = true;
}

std::list<ReplyBudget::Waiter> ReplyBudget::NextWaiters() {
  std::list<Waiter> served;
  const absl::MutexLock lock(mutex_);
  while (!closing_) {
    changed_ = false;
    const absl::Time now = absl::Now();
    absl::Time next_deadline = absl::InfiniteFuture();
    for (auto next = waiters_.begin(); next != waiters_.end();) {
      const auto waiter = next++;
      waiter->lease = Grant(waiter->claim);
      if (waiter->lease != nullptr || waiter->deadline <= now) {
        served.splice(served.end(), waiters_, waiter);
      } else {
        next_deadline = std::min(next_deadline, waiter->deadline);
      }
    }
    if (!served.empty()) break;
    mutex_.AwaitWithDeadline(absl::Condition(&changed_), next_deadline);
  }
  return served;
}

void ReplyBudget::ServeWaiters() {
  for (std::list<Waiter> served; !(served = NextWaiters()).empty();) {
    for (Waiter& waiter : served) waiter.then(std::move(waiter.lease));
  }
}

}  // namespace randen
