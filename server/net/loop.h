#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/btree_map.h"
#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "core/descriptor.h"
#include "server/limits/fair_queue.h"
#include "server/limits/share.h"

namespace randen {

// A thread that watches sockets and runs short tasks, and divides its time fairly between their
// shares. A task must not block. Thread-safe.
class Loop {
 public:
  using Task = absl::AnyInvocable<void()>;
  // When it is due, and a number that no other timer of the loop has.
  using Timer = std::pair<Clock::time_point, uint64_t>;

  using TimeSource = std::function<Clock::time_point()>;

  class Watcher {
   public:
    // Runs on the loop with epoll's events. It should only post a task, and may destroy no watcher.
    virtual void OnReady(uint32_t events) = 0;

   protected:
    ~Watcher() = default;
  };

  // Tests give it a clock of their own, and call RunUntilIdle in place of Start.
  static absl::StatusOr<std::unique_ptr<Loop>> Make(TimeSource clock = Clock::now);
  ~Loop() { Stop(); }

  void Start(const char* thread_name);
  // Runs on this thread until no task is due and no socket is ready.
  void RunUntilIdle();
  // Runs the tasks that are due, and ends the thread. Later tasks are never run.
  void Stop();

  // Null on any other thread.
  static Loop* Current();
  // The share of the task that is running on this thread, if there is one.
  static Share CurrentShare();

  Clock::time_point Now() const { return clock_(); }

  void Post(Share share, Task task);
  // Call it from another thread, before Stop.
  void RunAndWait(Task task);
  Timer PostAfter(Clock::duration delay, Share share, Task task);
  // Runs it each second, until the loop stops.
  void PostEachSecond(Task task);
  // Returns false if it is too late.
  bool Cancel(Timer timer);

  // Reports each change towards `events`, until the descriptor is closed, which must happen on the
  // loop. A second call replaces the first.
  absl::Status Watch(const Descriptor& descriptor, uint32_t events, Watcher& watcher);

 private:
  struct Entry {
    Share share;
    Task task;
  };

  explicit Loop(TimeSource clock) : clock_(std::move(clock)) {}
  // Returns whether it ran a task.
  bool RunOnce(bool may_sleep);
  void Poll(Clock::duration timeout);
  // Queues what other threads have posted and the timers that are due. Returns when the next is.
  Clock::time_point Collect();
  // Returns the time at its end.
  Clock::time_point TakeTurn(Share share, Clock::time_point start);
  void Wake() const;

  const TimeSource clock_;
  Descriptor epoll_;
  Descriptor wake_;
  // These two are the loop's thread's alone.
  FairQueue<Task> tasks_;
  Share running_;

  absl::Mutex mutex_;
  std::vector<Entry> inbox_ ABSL_GUARDED_BY(mutex_);
  absl::btree_map<Timer, Entry> timers_ ABSL_GUARDED_BY(mutex_);
  uint64_t timer_count_ ABSL_GUARDED_BY(mutex_) = 0;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace randen
