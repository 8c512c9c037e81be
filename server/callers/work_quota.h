#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/limits/share.h"

namespace randen {

// Limits the work that a caller does in a second. Up to a second's worth can be saved. Work of any
// size may start while nothing is owed, and is then paid off. Thread-safe.
class WorkQuota {
 public:
  static constexpr Clock::duration kMostSaved = std::chrono::seconds(1);

  // 0 means no limit. A new rate forgives what is owed.
  void SetRate(uint64_t work_per_second) {
    if (rate_.exchange(work_per_second) == work_per_second) return;
    const absl::MutexLock lock(mutex_);
    paid_at_ = Clock::time_point::min();
  }
  uint64_t rate() const { return rate_; }

  // How long it will be until more work may start. Zero if it may now.
  Clock::duration Debt(Clock::time_point now) const {
    if (rate_ == 0) return {};
    const absl::MutexLock lock(mutex_);
    return std::max(paid_at_, now) - now;
  }

  void Spend(uint64_t work, Clock::time_point now) {
    const uint64_t rate = rate_;
    if (rate == 0) return;
    const std::chrono::duration<double> price(static_cast<double>(work) / rate);
    const absl::MutexLock lock(mutex_);
    paid_at_ = std::max(paid_at_, now - kMostSaved) + std::chrono::round<Clock::duration>(price);
  }

 private:
  std::atomic<uint64_t> rate_ = 0;
  mutable absl::Mutex mutex_;
  // When the work so far will have been paid for. If that is past, the time since is saved up.
  Clock::time_point paid_at_ ABSL_GUARDED_BY(mutex_) = Clock::time_point::min();
};

}  // namespace randen
