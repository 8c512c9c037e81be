// Memory that is wiped when its owner lets go of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace randen {

// Zeroes memory in a way that the compiler can't drop.
void Wipe(void* memory, size_t size);

// Zeroes the dead stack below the caller, where callees spilled keys and output.
void WipeStack();

// Makes libsodium ready, once. Call it before any other use of that library.
void InitSodium();

// 32 secret bytes. Each Tag makes a type of its own, so one kind of key can't stand in for another.
template <class Tag>
struct Secret {
  static constexpr size_t kSize = 32;

  Secret() = default;
  Secret(const Secret&) = default;
  Secret& operator=(const Secret&) = default;
  ~Secret() { Wipe(bytes, kSize); }

  std::string_view view() const { return {reinterpret_cast<const char*>(bytes), kSize}; }

  uint8_t bytes[kSize] = {};
};

// Wipes on release, and leaves new elements uninitialised.
template <class T>
struct WipingAllocator {
  using value_type = T;

  WipingAllocator() = default;
  template <class U>
  WipingAllocator(const WipingAllocator<U>&) {}  // NOLINT(google-explicit-constructor)

  T* allocate(size_t count) { return std::allocator<T>().allocate(count); }
  void deallocate(T* memory, size_t count) {
    Wipe(memory, count * sizeof(T));
    std::allocator<T>().deallocate(memory, count);
  }
  template <class U>
  void construct(U* element) {
    ::new (static_cast<void*>(element)) U;
  }
  bool operator==(const WipingAllocator&) const = default;
};

// Scratch space for secrets and results.
template <class T>
using WipedVector = std::vector<T, WipingAllocator<T>>;

template <class T>
std::span<uint8_t, sizeof(T)> BytesOf(T& object) {
  return std::span<uint8_t, sizeof(T)>(reinterpret_cast<uint8_t*>(&object), sizeof(T));
}

}  // namespace randen
