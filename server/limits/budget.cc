#include "server/limits/budget.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/limits/refusal.h"

namespace randen {
namespace {

using Holdings = absl::flat_hash_map<uint64_t, int64_t>;

int64_t HeldBy(const Holdings& holdings, uint64_t key) {
  const auto held = holdings.find(key);
  return held == holdings.end() ? 0 : held->second;
}

void Add(Holdings& holdings, uint64_t key, int64_t change) {
  const auto held = holdings.try_emplace(key).first;
  held->second += change;
  if (held->second == 0) holdings.erase(held);
}

}  // namespace

int64_t Pool::free() const {
  const absl::MutexLock lock(mutex_);
  return free_;
}

bool Pool::IsInTheWay(Share share) const {
  const absl::MutexLock lock(mutex_);
  return std::ranges::any_of(budgets_, &Budget::newcomer_waits_) &&
         std::ranges::any_of(budgets_, [&](const Budget* budget) {
           return HeldBy(budget->by_connection_, share.connection) >
                  budget->options_.modest * std::max<int64_t>(Spare(), 0);
         });
}

Budget::Budget(Pool& pool, Metrics& metrics, const Options& options)
    : pool_(pool),
      options_(options),
      refusals_(metrics.Counter("randen_overload_refusals_total",
                                "Calls refused for lack of memory.", {{"limit", options.name}})) {
  pool.budgets_.push_back(this);
  const Metrics::Labels labels = {{"budget", options.name}};
  metrics.SampleGauge("randen_budget_used", "Bytes in use.", [this] { return used(); }, labels);
  metrics.SampleGauge(
      "randen_budget_limit", "Bytes in use, and those that are free in the pool.",
      [this] { return used() + std::max<int64_t>(pool_.free(), 0); }, labels);
}

// To take x more, a holder of weight w needs held + x <= w * (free - x).
uint64_t Budget::RoomFor(Share share) const {
  const int64_t free = pool_.Spare(), modest = options_.modest * free;
  const int64_t held = HeldBy(by_connection_, share.connection);
  const int64_t budgets_room = (options_.weight * free - used_) / (options_.weight + 1);
  int64_t room = std::min((free - held) / 2, budgets_room);
  if (newcomer_waits_ && !HoldsNothing(share)) room = 0;
  room = std::max(room, modest - held);
  if (share.caller != Share::kEverybody) {
    const int64_t by_caller = HeldBy(by_caller_, share.caller);
    const int64_t callers_room = std::max((free - by_caller) / 2, modest - by_caller);
    // A connection that holds little may take all of it, so that the largest call always fits.
    room = std::min(room, held <= modest ? callers_room : (2 * callers_room - held) / 3);
  }
  return std::max<int64_t>(room, 0);
}

bool Budget::HoldsNothing(Share share) const {
  return share.caller == Share::kEverybody ? !by_connection_.contains(share.connection)
                                           : !by_caller_.contains(share.caller);
}

void Budget::Book(Share share, int64_t change) {
  used_ += change;
  pool_.free_ -= change;
  Add(by_connection_, share.connection, change);
  if (share.caller != Share::kEverybody) Add(by_caller_, share.caller, change);
}

Budget::Lease Budget::Take(Share share, uint64_t amount) {
  const absl::MutexLock lock(pool_.mutex_);
  if (amount > RoomFor(share)) return nullptr;
  Book(share, amount);
  return {this, {share, amount}};
}

Budget::Lease Budget::Force(Share share, uint64_t amount) {
  const absl::MutexLock lock(pool_.mutex_);
  Book(share, amount);
  return {this, {share, amount}};
}

bool Budget::Resize(Lease& lease, Share share, uint64_t amount) {
  const uint64_t held = lease == nullptr ? 0 : lease.get_deleter().amount;
  if (amount == held) return true;
  if (amount < held) {
    Return(share, held - amount);
  } else if (Take(share, amount - held).release() == nullptr) {
    return false;
  }
  if (lease == nullptr) lease.reset(this);
  lease.get_deleter() = {share, amount};
  return true;
}

uint64_t Budget::Room(Share share) const {
  const absl::MutexLock lock(pool_.mutex_);
  return RoomFor(share);
}

uint64_t Budget::used() const {
  const absl::MutexLock lock(pool_.mutex_);
  return used_;
}

absl::Status Budget::Refuse() {
  refusals_->Increment();
  // This is long enough for the largest call to end and leave room.
  constexpr std::chrono::milliseconds kPushback(250);
  return Refusal(
      absl::StrCat("the server is overloaded: ", options_.cause, " leave this client no room"),
      options_.name, kPushback);
}

void Budget::Return(Share share, uint64_t amount) {
  ChangeAndServe([&](auto&) { Book(share, -static_cast<int64_t>(amount)); });
}

void Budget::Wait(Share share, uint64_t amount, Grant grant) {
  ChangeAndServe([&](auto&) {
    auto queue = std::ranges::find(queues_, share, &Queue::share);
    if (queue == queues_.end()) queue = queues_.insert(queue, Queue{share});
    queue->waiters.push_back({amount, std::move(grant)});
  });
}

void Budget::EndWaits(Share share) {
  ChangeAndServe([&](std::list<Waiter>& served) {
    const auto queue = std::ranges::find(queues_, share, &Queue::share);
    if (queue == queues_.end()) return;
    served.swap(queue->waiters);
    queues_.erase(queue);
  });
}

void Budget::ChangeAndServe(absl::FunctionRef<void(std::list<Waiter>&)> change) {
  std::list<Waiter> served;
  {
    const absl::MutexLock lock(pool_.mutex_);
    change(served);
    for (Budget* budget : pool_.budgets_) budget->MoveWaitersThatFit(served);
  }
  for (Waiter& waiter : served) waiter.grant(std::move(waiter.lease));
}

void Budget::MoveWaitersThatFit(std::list<Waiter>& served) {
  newcomer_waits_ = false;
  for (const bool newcomers : {true, false}) {
    for (auto next = queues_.begin(); next != queues_.end();) {
      const auto queue = next++;
      if (newcomers && !HoldsNothing(queue->share)) continue;
      Waiter& first = queue->waiters.front();
      if (first.amount > RoomFor(queue->share)) {
        newcomer_waits_ |= newcomers;
        continue;
      }
      Book(queue->share, first.amount);
      first.lease = {this, {queue->share, first.amount}};
      served.splice(served.end(), queue->waiters, queue->waiters.begin());
      if (queue->waiters.empty()) {
        queues_.erase(queue);
      } else if (next == queues_.end()) {
        next = queue;
      } else {
        queues_.splice(queues_.end(), queues_, queue);
      }
    }
  }
}

}  // namespace randen
