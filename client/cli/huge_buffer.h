#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>

namespace randen::cli {

// Zeroed memory that grows without a copy, on huge pages if it is large. They make reading at
// random about twice as fast, and take 512 times fewer page faults to fill.
template <class T>
class HugeBuffer {
 public:
  T* data() const { return memory_.get(); }
  size_t capacity() const { return memory_.get_deleter().bytes / sizeof(T); }

  // Keeps the contents, perhaps at another address. Throws std::bad_alloc, as a vector does.
  void Reserve(size_t count) {
    if (count <= capacity()) return;
    constexpr size_t kHugePage = 2 << 20;
    const size_t old_bytes = memory_.get_deleter().bytes;
    size_t bytes = std::max(count * sizeof(T), old_bytes + old_bytes / 2);
    if (bytes > kHugePage) bytes += -bytes % kHugePage;
    void* const grown =
        memory_ ? mremap(data(), old_bytes, bytes, MREMAP_MAYMOVE)
                : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (grown == MAP_FAILED) throw std::bad_alloc();
    if (bytes > kHugePage) madvise(grown, bytes, MADV_HUGEPAGE);
    static_cast<void>(memory_.release());  // NOLINT(bugprone-unused-return-value): it has moved.
    memory_ = {static_cast<T*>(grown), Unmapper{bytes}};
  }

 private:
  struct Unmapper {
    void operator()(T* memory) const { munmap(memory, bytes); }
    size_t bytes;
  };

  std::unique_ptr<T, Unmapper> memory_{nullptr, Unmapper{0}};
};

}  // namespace randen::cli
