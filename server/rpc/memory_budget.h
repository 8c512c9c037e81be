#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

namespace randen {

// Bytes that calls share. No call may take more than half of what is free, so large calls never
// shut out smaller ones. Thread-safe.
class MemoryBudget {
 public:
  struct Returner {
    void operator()(MemoryBudget* budget) const {
      const absl::MutexLock lock(budget->mutex_);
      budget->free_ += bytes;
    }
    uint64_t bytes;
  };
  // Gives its bytes back when it is destroyed. Null if they were refused.
  using Lease = std::unique_ptr<MemoryBudget, Returner>;

  explicit MemoryBudget(uint64_t bytes) : free_(bytes) {}

  Lease Take(uint64_t bytes) {
    const absl::MutexLock lock(mutex_);
    return bytes <= free_ / 2 ? Grant(bytes) : nullptr;
  }

  // For callers that can make do with less: the shares shrink as the budget runs out.
  Lease TakeUpTo(uint64_t bytes) {
    const absl::MutexLock lock(mutex_);
    return Grant(std::min(bytes, free_ / 8));
  }

  static uint64_t SizeOf(const Lease& lease) { return lease.get_deleter().bytes; }

 private:
  Lease Grant(uint64_t bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    free_ -= bytes;
    return {this, {bytes}};
  }

  absl::Mutex mutex_;
  uint64_t free_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace randen
