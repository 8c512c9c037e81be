#include "core/keys/locked.h"

#include <sodium.h>

#include "absl/log/check.h"
#include "core/keys/secret.h"

namespace randen::internal {

// libsodium ends the object at a page boundary, so it is aligned as its size is.
void* AllocateLocked(size_t size) {
  InitSodium();
  void* memory = sodium_malloc(size);
  CHECK(memory != nullptr) << "out of memory";
  return memory;
}

void FreeLocked(void* memory) { sodium_free(memory); }

}  // namespace randen::internal
