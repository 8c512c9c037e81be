// The linked code names these, but reaches them only after a fault or with objects that the module
// never has. The real ones would bring in threads, logging and locked memory.
#include <string>

#include "absl/base/internal/raw_logging.h"
#include "absl/container/internal/hashtablez_sampler.h"
#include "absl/strings/cord.h"
#include "core/keys/locked.h"

// No key ring has a key.
void randen::internal::FreeLocked(void*, size_t) { __builtin_trap(); }

// No status has a payload.
void absl::Cord::DestroyCordSlow() { __builtin_trap(); }
absl::Cord::operator std::string() const { __builtin_trap(); }

// No hash table is sampled.
absl::container_internal::HashtablezInfoHandle absl::container_internal::ForcedTrySample(size_t,
                                                                                         size_t,
                                                                                         size_t,
                                                                                         uint16_t) {
  __builtin_trap();
}

// Only fatal errors are logged.
void absl::raw_log_internal::RawLog(LogSeverity, const char*, int, const char*, ...) {
  __builtin_trap();
}
constinit absl::base_internal::AtomicHook<absl::raw_log_internal::InternalLogFunction>
    absl::raw_log_internal::internal_log_function([](LogSeverity, const char*, int,
                                                     const std::string&) { __builtin_trap(); });
