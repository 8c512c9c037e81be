#include "server/process.h"

#include <malloc.h>
#include <openssl/crypto.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <new>
#include <thread>

#include "absl/time/clock.h"
#include "core/keys/locked.h"
#include "core/keys/secret.h"
#include "server/log.h"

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

}  // namespace

absl::Status PrepareProcess() {
  StartLog();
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
  // gRPC's threads outlive main, and may still use OpenSSL.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  // A million indices reuse their pages. Left to adapt, each thread's heap would keep 64 MiB.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 12 << 20);

  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  // Tools send it to ask for a reload, which happens anyway.
  std::signal(SIGHUP, SIG_IGN);
  return absl::OkStatus();
}

bool WaitForStopSignal(absl::Duration timeout) {
  const sigset_t signals = StopSignals();
  const timespec wait = absl::ToTimespec(timeout);
  return TEMP_FAILURE_RETRY(sigtimedwait(&signals, nullptr, &wait)) > 0;
}

void ExitAfter(absl::Duration timeout) {
  std::thread([timeout] {
    absl::SleepFor(timeout);
    WipeAllLocked();
    _exit(EXIT_SUCCESS);
  }).detach();
}

}  // namespace randen
