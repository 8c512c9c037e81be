#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>

#include "absl/log/check.h"

namespace randen {

// How many forks lie behind this process. Asking for the process id would cost as much as a draw,
// and a descendant in another PID namespace may have the same one.
inline uint64_t Forks() {
  static constinit std::atomic<uint64_t> forks = 0;
  static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  CHECK_EQ(registered, 0);
  return forks.load(std::memory_order_relaxed);
}

}  // namespace randen
