#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/any_invocable.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "server/limits/share.h"
#include "server/metrics/metrics.h"

namespace randen {

class Budget;

// The memory that all budgets draw on. Thread-safe.
class Pool {
 public:
  explicit Pool(uint64_t size) : size_(size), free_(size) {}

  // Negative while it is overdrawn.
  int64_t free() const;

  // Whether the connection holds more than a modest amount while a newcomer waits for memory.
  bool IsInTheWay(Share share) const;

 private:
  friend Budget;

  int64_t Spare() const { return free_ - size_ / 32; }

  const int64_t size_;
  // It guards the budgets too.
  mutable absl::Mutex mutex_;
  int64_t free_;
  std::vector<Budget*> budgets_;
};

// One use of the pool, such as replies. Memory that is handed out can't be taken back, so nobody
// may take the last of it: each holder is limited to a multiple of what it leaves free. These are
// the dynamic thresholds by which switches share their buffers. Thread-safe.
//
// - The budget as a whole may hold `weight` times what is free.
// - A connection may hold as much as is free, and so may a named caller.
// - A named caller's connection must leave the caller room for half as much as it holds, so that it
//   can't lock out the rest of its team.
// - Whatever the others hold, a connection may hold the `modest` fraction of what is free.
//
// A thirty-second of the pool is kept for new connections, and doesn't count as free here.
class Budget {
 public:
  struct Options {
    // For messages and metrics. `cause` says what fills the budget.
    const char* name;
    const char* cause;
    double weight;
    double modest;
  };
  struct Returner {
    void operator()(Budget* budget) const { budget->Return(share, amount); }
    Share share;
    uint64_t amount;
  };
  // Gives its amount back when it is destroyed. Null if it was refused.
  using Lease = std::unique_ptr<Budget, Returner>;
  using Grant = absl::AnyInvocable<void(Lease)>;

  Budget(Pool& pool, Metrics& metrics, const Options& options);

  Lease Take(Share share, uint64_t amount);
  // Never refuses, and may overdraw the pool. It is for an amount that is in use already, or that
  // was checked against Room.
  Lease Force(Share share, uint64_t amount);
  // Changes the amount of a lease, which may be null. Returns false if more was refused.
  bool Resize(Lease& lease, Share share, uint64_t amount);
  // The most that Take would grant now.
  uint64_t Room(Share share) const;

  // Calls `grant` once there is room. Connections take turns, and each is served in order. It may
  // run on any thread, and at once, and must not block.
  void Wait(Share share, uint64_t amount, Grant grant);
  // Calls all of a connection's waiters with null.
  void EndWaits(Share share);

  // Counts a call that found no room, and returns its status.
  absl::Status Refuse();

  uint64_t used() const;

 private:
  friend Pool;
  struct Waiter {
    uint64_t amount;
    Grant grant;
    Lease lease;
  };
  struct Queue {
    Share share;
    std::list<Waiter> waiters;
  };

  // These four need the pool's mutex.
  uint64_t RoomFor(Share share) const;
  // A named caller counts as one client, and so does each connection of the unnamed caller.
  bool HoldsNothing(Share share) const;
  // Records that the share holds `change` more.
  void Book(Share share, int64_t change);
  void MoveWaitersThatFit(std::list<Waiter>& served);

  void Return(Share share, uint64_t amount);
  // Makes a change under the mutex, and then calls the waiters of any budget that now fit.
  void ChangeAndServe(absl::FunctionRef<void(std::list<Waiter>& served)> change);

  Pool& pool_;
  const Options options_;
  const CounterSeries refusals_;
  int64_t used_ = 0;
  absl::flat_hash_map<uint64_t, int64_t> by_caller_;
  absl::flat_hash_map<uint64_t, int64_t> by_connection_;
  std::list<Queue> queues_;
  // Whether a newcomer, which is a client that holds nothing, is waiting. The others then get only
  // their modest amount, because a steady run of their claims could keep a large one out for ever.
  bool newcomer_waits_ = false;
};

}  // namespace randen
