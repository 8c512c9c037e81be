// Settings of the whole process. Linking this file also makes every `delete` wipe what it frees.
#pragma once

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace randen {

// Forbids core dumps and debuggers, holds back the signals that stop the daemon, and sets up the
// heap and the log. Call it before any secret is read and any thread starts.
absl::Status PrepareProcess();

// Returns whether SIGTERM or SIGINT came in time.
bool WaitForStopSignal(absl::Duration timeout = absl::InfiniteDuration());

// After `timeout`, wipes the keys and exits with status 0, whatever other threads are doing.
void ExitAfter(absl::Duration timeout);

}  // namespace randen
