// What an operating system would give the libraries. The module imports nothing, so it has no
// clock, entropy or log, and a fault that it can't recover from is a trap.
#include <cstdint>
#include <cstdlib>
#include <new>

#if defined(__wasm__)

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

extern char __heap_base;
void __wasm_call_ctors();

// A host calls this once, before any other function.
void _initialize() { __wasm_call_ctors(); }

void* sbrk(intptr_t increment) {
  constexpr uint64_t kPageBytes = 65536;
  static char* end = &__heap_base;
  const uint64_t wanted = uint64_t{reinterpret_cast<uintptr_t>(end)} + increment;
  const uint64_t pages = (wanted + kPageBytes - 1) / kPageBytes;
  const size_t held = __builtin_wasm_memory_size(0);
  // Growing is slow in every runtime, so it takes a quarter more than is needed.
  if (pages > held && __builtin_wasm_memory_grow(0, pages - held + held / 4) == SIZE_MAX &&
      __builtin_wasm_memory_grow(0, pages - held) == SIZE_MAX) {
    __builtin_trap();
  }
  end += increment;
  return end - increment;
}

void abort() { __builtin_trap(); }

// libsodium's own would read entropy and pick among CPUs.
int sodium_init() { return 0; }
void sodium_misuse() { __builtin_trap(); }

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

void* operator new(size_t size) { return std::malloc(size); }
void* operator new[](size_t size) { return std::malloc(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t) noexcept { std::free(memory); }

std::new_handler std::get_new_handler() noexcept { return nullptr; }

#endif
