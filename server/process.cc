#include "server/process.h"

#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <new>
#include <system_error>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "core/keys/locked.h"
#include "core/keys/secret.h"
#include "core/requests/reply_buffer.h"
#include "core/status_macros.h"
#include "server/limits/memory_plan.h"
#include "server/log.h"
#include "server/metrics/metrics.h"

// Results, seeds and TLS keys pass through the strings, arenas and slices of libraries that wipe
// nothing. The other forms of `delete` call these two. Sanitizers bring their own.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
void operator delete(void* memory) noexcept {
  if (memory == nullptr) return;
  randen::Wipe(memory, malloc_usable_size(memory));
  std::free(memory);
}

void operator delete(void* memory, std::align_val_t) noexcept { operator delete(memory); }
#endif

namespace randen {
namespace {

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

[[noreturn]] void ExitForLackOfMemory() {
  // Writing the log line may run out of memory too.
  std::set_new_handler([] { _exit(EXIT_FAILURE); });
  LogExit("out of memory: the system gives less than --memory");
  WipeAllLocked();
  _exit(EXIT_FAILURE);
}

absl::Status CheckThreads(int count) {
  absl::Notification all_tried;
  std::vector<std::jthread> threads;
  const absl::Cleanup release = [&] { all_tried.Notify(); };
  try {
    while (std::ssize(threads) < count)
      threads.emplace_back([&] { all_tried.WaitForNotification(); });
  } catch (const std::system_error&) {
    return absl::ResourceExhaustedError(
        absl::StrCat("it takes ", count, " threads, and the system gave ", threads.size(),
                     "; raise the limit on processes"));
  }
  return absl::OkStatus();
}

absl::Status CheckAddressSpace(uint64_t bytes) {
  void* const trial =
      mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trial == MAP_FAILED) {
    return absl::ResourceExhaustedError(
        absl::StrCat("--memory takes ", bytes / kMiB,
                     " MiB of address space beside the program; raise the limit on it"));
  }
  munmap(trial, bytes);
  return absl::OkStatus();
}

}  // namespace

absl::Status PrepareProcess() {
  StartLog();
  std::set_new_handler(ExitForLackOfMemory);
  // The limit alone doesn't stop a dump that the kernel pipes to a collector.
  constexpr rlimit kNone = {0, 0};
  if (setrlimit(RLIMIT_CORE, &kNone) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0) {
    return absl::ErrnoToStatus(errno, "can't turn core dumps off");
  }
  // Each connection takes a descriptor, and the usual soft limit is 1,024.
  if (rlimit files; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  // With these, the buffers of a million indices reuse their pages. If glibc were left to adapt the
  // thresholds, each thread's heap would keep 64 MiB.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 12 << 20);

  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  // Tools send SIGHUP to ask for a reload, but files are read again each second anyway.
  std::signal(SIGHUP, SIG_IGN);
  return absl::OkStatus();
}

absl::Status FitProcessTo(uint64_t memory, int threads) {
  // What one heap has freed is of no use to another, so a small daemon has only one.
  const uint64_t heaps = std::clamp<uint64_t>(memory / (512 * kMiB), 1, threads);
  mallopt(M_ARENA_MAX, heaps);
  // Each further heap reserves 128 MiB as it starts, and a thread its stack.
  pthread_attr_t defaults;
  size_t stack = 0;
  pthread_getattr_default_np(&defaults);
  pthread_attr_getstacksize(&defaults, &stack);
  pthread_attr_destroy(&defaults);
  RANDEN_RETURN_IF_ERROR(CheckAddressSpace(memory + (heaps - 1) * 128 * kMiB + threads * stack));
  return CheckThreads(threads);
}

uint64_t UsableCpus() {
  cpu_set_t cpus = {};
  sched_getaffinity(0, sizeof cpus, &cpus);
  const uint64_t allowed = std::max(CPU_COUNT(&cpus), 1);
  // Without a limit, the file starts with a word.
  uint64_t quota = 0, period = 0;
  std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period;
  return quota == 0 || period == 0 ? allowed : std::min(allowed, (quota + period - 1) / period);
}

void HeapTrimmer::Tick() {
  constexpr uint64_t kGrowth = 16 * kMiB;
  if (++ticks_ % 5 != 0 && ResidentBytes() < resident_after_trim_ + kGrowth) return;
  ReplyBuffer::ReleaseIdle();
  malloc_trim(0);
  resident_after_trim_ = ResidentBytes();
}

bool WaitForStopSignal(absl::Duration timeout) {
  const sigset_t signals = StopSignals();
  const timespec wait = absl::ToTimespec(timeout);
  return TEMP_FAILURE_RETRY(sigtimedwait(&signals, nullptr, &wait)) > 0;
}

void ExitNow() {
  WipeAllLocked();
  _exit(EXIT_SUCCESS);
}

}  // namespace randen
