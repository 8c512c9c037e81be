#include "server/net/loop.h"

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <span>

#include "absl/synchronization/notification.h"

namespace randen {
namespace {

// A share keeps the thread for this long, and the sockets are looked at as often. It is enough for
// the calls of one read to finish before another connection's begin.
constexpr std::chrono::microseconds kTurn(400);
constexpr std::chrono::hours kLongestSleep(1);

thread_local Loop* current = nullptr;

}  // namespace

absl::StatusOr<std::unique_ptr<Loop>> Loop::Make(TimeSource clock) {
  std::unique_ptr<Loop> loop(new Loop(std::move(clock)));
  loop->epoll_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
  loop->wake_ = Descriptor(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC));
  epoll_event wake = {.events = EPOLLIN | EPOLLET};
  if (!loop->epoll_ || !loop->wake_ ||
      epoll_ctl(loop->epoll_.get(), EPOLL_CTL_ADD, loop->wake_.get(), &wake) != 0) {
    return absl::ErrnoToStatus(errno, "can't make an event loop");
  }
  return loop;
}

void Loop::Start(const char* thread_name) {
  thread_ = std::thread([this, thread_name] {
    pthread_setname_np(pthread_self(), thread_name);
    current = this;
    while (!stopping_) RunOnce(true);
    RunUntilIdle();
  });
}

void Loop::RunUntilIdle() {
  Loop* const outer = std::exchange(current, this);
  while (RunOnce(false)) continue;
  current = outer;
}

void Loop::Stop() {
  if (!thread_.joinable()) return;
  stopping_ = true;
  Wake();
  thread_.join();
}

Loop* Loop::Current() { return current; }

Share Loop::CurrentShare() { return current == nullptr ? Share() : current->running_; }

// Edge-triggered epoll reports each write to an eventfd, so its count need never be read.
void Loop::Wake() const { eventfd_write(wake_.get(), 1); }

void Loop::Post(Share share, Task task) {
  if (current == this) return tasks_.Push(share, std::move(task));
  {
    const absl::MutexLock lock(mutex_);
    inbox_.push_back({share, std::move(task)});
    if (inbox_.size() > 1) return;
  }
  Wake();
}

void Loop::RunAndWait(Task task) {
  absl::Notification done;
  Post({}, [&] {
    task();
    done.Notify();
  });
  done.WaitForNotification();
}

Loop::Timer Loop::PostAfter(Clock::duration delay, Share share, Task task) {
  const Clock::time_point now = Now();
  const absl::MutexLock lock(mutex_);
  const Timer timer(now + std::min(delay, Clock::time_point::max() - now), ++timer_count_);
  timers_.emplace(timer, Entry{share, std::move(task)});
  if (current != this) Wake();
  return timer;
}

void Loop::PostEachSecond(Task task) {
  PostAfter(std::chrono::seconds(1), {}, [this, task = std::move(task)]() mutable {
    task();
    PostEachSecond(std::move(task));
  });
}

bool Loop::Cancel(Timer timer) {
  // It is destroyed outside the lock, since what it owns may post.
  Task cancelled;
  const absl::MutexLock lock(mutex_);
  const auto entry = timers_.find(timer);
  if (entry == timers_.end()) return false;
  cancelled = std::move(entry->second.task);
  timers_.erase(entry);
  return true;
}

absl::Status Loop::Watch(const Descriptor& descriptor, uint32_t events, Watcher& watcher) {
  epoll_event event = {.events = events | EPOLLET, .data = {.ptr = &watcher}};
  if (epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, descriptor.get(), &event) == 0 ||
      (errno == EEXIST && epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, descriptor.get(), &event) == 0)) {
    return absl::OkStatus();
  }
  return absl::ErrnoToStatus(errno, "can't watch a socket");
}

Clock::time_point Loop::Collect() {
  const Clock::time_point now = Now();
  const absl::MutexLock lock(mutex_);
  for (Entry& entry : inbox_) tasks_.Push(entry.share, std::move(entry.task));
  inbox_.clear();
  for (auto timer = timers_.begin(); timer != timers_.end(); timer = timers_.erase(timer)) {
    if (timer->first.first > now) return std::min(timer->first.first, now + kLongestSleep);
    tasks_.Push(timer->second.share, std::move(timer->second.task));
  }
  return now + kLongestSleep;
}

void Loop::Poll(Clock::duration timeout) {
  epoll_event events[128];
  const int count = epoll_wait(epoll_.get(), events, std::size(events),
                               std::chrono::ceil<std::chrono::milliseconds>(timeout).count());
  for (const epoll_event& event : std::span(events, std::max(count, 0))) {
    if (event.data.ptr != nullptr) static_cast<Watcher*>(event.data.ptr)->OnReady(event.events);
  }
}

Clock::time_point Loop::TakeTurn(Share share, Clock::time_point start) {
  running_ = share;
  Clock::time_point now = start;
  for (; now - start < kTurn; now = Now()) {
    std::optional<Task> task = tasks_.Pop(share);
    if (!task) break;
    (*task)();
  }
  tasks_.Charge(share, now - start);
  return now;
}

bool Loop::RunOnce(bool may_sleep) {
  const Clock::time_point next_timer = Collect();
  const bool sleeps = may_sleep && !tasks_.Next();
  // A loop that is stopping must come to an end, however busy its sockets are.
  if (!stopping_)
    Poll(sleeps ? std::max(next_timer - Now(), Clock::duration()) : Clock::duration());
  const Clock::time_point polled = Now();
  bool ran = false;
  for (Clock::time_point now = polled; now - polled < kTurn; ran = true) {
    const std::optional<Share> share = tasks_.Next();
    if (!share) break;
    now = TakeTurn(*share, now);
  }
  return ran;
}

}  // namespace randen
