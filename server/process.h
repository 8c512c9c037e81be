// Settings of the whole process. Linking this file also makes every `delete` wipe what it frees.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace randen {

// Forbids core dumps and debuggers, holds back the signals that stop the daemon, and sets up the
// heap and the log. Call it before any secret is read and any thread starts.
absl::Status PrepareProcess();

// Checks that the system will give the address space for `memory`, and that many threads, and sets
// up the heap for it. Short of either later, gRPC would abort or hang.
absl::Status FitProcessTo(uint64_t memory, int threads);

// How many CPUs the process may run on, or its container's limit if that is lower, rounded up.
uint64_t UsableCpus();

// Gives back the memory that the heap and the reply buffers keep for reuse.
class HeapTrimmer {
 public:
  // Call it each second. It trims when the process has grown, and otherwise now and then.
  void Tick();

 private:
  uint64_t ticks_ = 0;
  uint64_t resident_after_trim_ = 0;
};

// Returns whether SIGTERM or SIGINT came in time.
bool WaitForStopSignal(absl::Duration timeout = absl::InfiniteDuration());

// Wipes the keys and exits with status 0, whatever other threads are doing.
[[noreturn]] void ExitNow();

}  // namespace randen
