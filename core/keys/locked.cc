#include "core/keys/locked.h"

#include <pthread.h>
#include <sodium.h>

#include <map>
#include <mutex>

#include "absl/log/check.h"
#include "core/keys/secret.h"

namespace randen {
namespace {

struct Registry {
  // Never destroyed: threads free their engines after main has returned.
  static Registry& Get() {
    static Registry* const registry = [] {
      const auto unlock = [] { Get().mutex.unlock(); };
      pthread_atfork([] { Get().mutex.lock(); }, unlock, unlock);
      return new Registry;
    }();
    return *registry;
  }

  std::mutex mutex;
  std::map<void*, size_t> sizes;
};

}  // namespace

// libsodium ends the object at a page boundary, so it is aligned as its size is.
void* internal::AllocateLocked(size_t size) {
  InitSodium();
  void* memory = sodium_malloc(size);
  CHECK(memory != nullptr) << "out of memory";
  const std::lock_guard lock(Registry::Get().mutex);
  Registry::Get().sizes[memory] = size;
  return memory;
}

void internal::FreeLocked(void* memory) {
  const std::lock_guard lock(Registry::Get().mutex);
  Registry::Get().sizes.erase(memory);
  sodium_free(memory);
}

void WipeAllLocked() {
  const std::lock_guard lock(Registry::Get().mutex);
  for (const auto& [memory, size] : Registry::Get().sizes) Wipe(memory, size);
}

}  // namespace randen
