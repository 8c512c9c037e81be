#pragma once

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <ctime>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/any_invocable.h"
#include "absl/synchronization/mutex.h"
#include "server/limits/fair_queue.h"

namespace randen {

// Runs costly jobs on threads that yield the CPU to the event loops, and divides their time fairly.
// Its users bound the queue. Thread-safe.
class WorkerPool {
 public:
  using Job = absl::AnyInvocable<void()>;

  ~WorkerPool() { Stop(); }

  // The threads run the jobs that are left, and are then joined.
  void Stop() {
    {
      const absl::MutexLock lock(mutex_);
      closing_ = true;
    }
    threads_.clear();
  }

  // Call it once.
  void Start(int threads) {
    for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
  }

  void Run(Share share, Job job) {
    const absl::MutexLock lock(mutex_);
    jobs_.Push(share, std::move(job));
    ++waiting_;
  }

  // For a pool that was not started. Returns false if no job waits.
  bool RunOneHere() {
    const absl::MutexLock lock(mutex_);
    return RunNext();
  }

 private:
  // Jobs are charged CPU time, since the clock also runs while a worker is preempted.
  static Clock::duration CpuTimeOfThisThread() {
    timespec used = {};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
  }

  bool HasJobOrIsClosing() const ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
    return waiting_ > 0 || closing_;
  }

  void Work() {
    pthread_setname_np(pthread_self(), "worker");
    // On Linux this lowers only this thread's priority. If it fails, only latency suffers.
    std::ignore = nice(5);
    const absl::MutexLock lock(mutex_);
    do {
      mutex_.Await(absl::Condition(this, &WorkerPool::HasJobOrIsClosing));
    } while (RunNext());
  }

  bool RunNext() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (waiting_ == 0) return false;
    --waiting_;
    const Share share = *jobs_.Next();
    Job job = *jobs_.Pop(share);
    mutex_.unlock();
    const Clock::duration start = CpuTimeOfThisThread();
    std::exchange(job, nullptr)();
    mutex_.lock();
    jobs_.Charge(share, CpuTimeOfThisThread() - start);
    return true;
  }

  absl::Mutex mutex_;
  FairQueue<Job> jobs_ ABSL_GUARDED_BY(mutex_);
  size_t waiting_ ABSL_GUARDED_BY(mutex_) = 0;
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

}  // namespace randen
