#pragma once

#include <malloc.h>

#include <cstdint>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

namespace randen {

// Bounds the memory that workers use while they parse and draw, however many workers there are.
// Jobs share a fixed amount, and one job at a time may use any amount. That one never waits, so
// jobs that hold memory and want more can't block each other for good. Thread-safe.
class Scratch {
 public:
  // What one job holds. It stays on one thread.
  class Use {
   public:
    explicit Use(Scratch& scratch) : scratch_(scratch) {}
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

    ~Use() {
      // Return the freed pages, or the heap stays at its peak while the pool fills.
      if (wanted_ > scratch_.size_) malloc_trim(0);
      const absl::MutexLock lock(scratch_.mutex_);
      scratch_.free_ += held_;
      if (unlimited_) scratch_.unlimited_taken_ = false;
    }

    // Blocks until the job may use that much in all.
    void Grow(uint64_t bytes) {
      if (bytes <= wanted_) return;
      wanted_ = bytes;
      if (unlimited_) return;
      const absl::MutexLock lock(scratch_.mutex_, absl::Condition(this, &Use::MayGrow));
      scratch_.free_ += std::exchange(held_, 0);
      if (bytes <= scratch_.free_) {
        scratch_.free_ -= held_ = bytes;
      } else {
        scratch_.unlimited_taken_ = unlimited_ = true;
      }
    }

   private:
    bool MayGrow() const ABSL_SHARED_LOCKS_REQUIRED(scratch_.mutex_) {
      return wanted_ <= held_ + scratch_.free_ || !scratch_.unlimited_taken_;
    }

    Scratch& scratch_;
    uint64_t wanted_ = 0;
    uint64_t held_ = 0;
    bool unlimited_ = false;
  };

  explicit Scratch(uint64_t size) : size_(size), free_(size) {}

 private:
  const uint64_t size_;
  absl::Mutex mutex_;
  uint64_t free_ ABSL_GUARDED_BY(mutex_);
  bool unlimited_taken_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace randen
