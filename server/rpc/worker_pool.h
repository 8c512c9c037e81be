#pragma once

#include <pthread.h>
#include <unistd.h>

#include <deque>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/any_invocable.h"
#include "absl/synchronization/mutex.h"

namespace randen {

// Runs jobs in order of arrival, on threads that yield the CPU to gRPC's. Its callers bound the
// queue. Thread-safe.
class WorkerPool {
 public:
  explicit WorkerPool(int threads) {
    for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
  }

  // Runs the jobs that are left.
  ~WorkerPool() {
    for (size_t i = 0; i < threads_.size(); ++i) Run(nullptr);
  }

  void Run(absl::AnyInvocable<void()> job) {
    const absl::MutexLock lock(mutex_);
    jobs_.push_back(std::move(job));
  }

 private:
  void Work() {
    pthread_setname_np(pthread_self(), "worker");
    // On Linux this is the thread's alone. Where it is forbidden, only latency suffers.
    std::ignore = nice(5);
    while (absl::AnyInvocable<void()> job = Next()) job();
  }

  absl::AnyInvocable<void()> Next() {
    const auto has_job = [this]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return !jobs_.empty(); };
    const absl::MutexLock lock(mutex_, absl::Condition(&has_job));
    absl::AnyInvocable<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  absl::Mutex mutex_;
  // A null job ends a thread.
  std::deque<absl::AnyInvocable<void()>> jobs_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::jthread> threads_;
};

}  // namespace randen
