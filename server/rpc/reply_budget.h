#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/any_invocable.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"

namespace randen {

// The memory of replies that are not yet sent. gRPC keeps a reply, even past its deadline, for as
// long as its client's socket is full. So a connection must leave more free than it holds, and one
// that has stopped reading can't shut the others out. Thread-safe.
class ReplyBudget {
 public:
  struct Claim {
    // Any value that tells connections apart.
    const void* connection;
    uint64_t bytes;
  };
  struct Returner {
    void operator()(ReplyBudget* budget) const { budget->Return(claim); }
    Claim claim;
  };
  // Gives its bytes back when it is destroyed. Null if they were refused.
  using Lease = std::unique_ptr<ReplyBudget, Returner>;

  explicit ReplyBudget(uint64_t bytes) : free_(bytes), granter_([this] { ServeWaiters(); }) {}
  // Nobody may be waiting.
  ~ReplyBudget();

  Lease Take(Claim claim);

  // Calls `then` on the budget's own thread, once there is room or the deadline has passed.
  void TakeLater(Claim claim, absl::Time deadline, absl::AnyInvocable<void(Lease)> then);

 private:
  struct Waiter {
    Claim claim;
    absl::Time deadline;
    absl::AnyInvocable<void(Lease)> then;
    Lease lease;
  };

  Lease Grant(Claim claim) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Return(Claim claim);
  void ServeWaiters();
  // Blocks until some have their lease or are out of time. Empty once the budget is closing.
  std::list<Waiter> NextWaiters();

  absl::Mutex mutex_;
  uint64_t free_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<const void*, uint64_t> held_ ABSL_GUARDED_BY(mutex_);
  // In order of arrival.
  std::list<Waiter> waiters_ ABSL_GUARDED_BY(mutex_);
  bool changed_ ABSL_GUARDED_BY(mutex_) = false;
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread granter_;
};

}  // namespace randen
