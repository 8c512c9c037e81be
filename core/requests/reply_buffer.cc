#include "core/requests/reply_buffer.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

#include "core/keys/secret.h"

namespace randen {
namespace {

// Below this, malloc recycles well by itself.
constexpr size_t kSmallestPooled = 64 << 10;

class Pool {
 public:
  // Never destroyed: gRPC may release a buffer after the server is gone.
  static Pool& Get() {
    static Pool* const pool = [] {
      // A fork while another thread holds the lock would leave the child with it held for ever.
      const auto unlock = [] { Get().mutex_.unlock(); };
      pthread_atfork([] { Get().mutex_.lock(); }, unlock, unlock);
      return new Pool;
    }();
    return *pool;
  }

  // Null if the system has no memory to give.
  char* Take(size_t capacity) {
    {
      const std::lock_guard lock(mutex_);
      const auto newest =
          std::ranges::find(idle_.rbegin(), idle_.rend(), capacity, &Idle::capacity);
      if (newest != idle_.rend()) {
        char* memory = newest->memory;
        idle_bytes_ -= capacity;
        idle_.erase(std::next(newest).base());
        return memory;
      }
    }
    void* memory =
        mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? nullptr : static_cast<char*>(memory);
  }

  void Give(char* memory, size_t capacity) {
    {
      const std::lock_guard lock(mutex_);
      idle_.push_back({memory, capacity});
      idle_bytes_ += capacity;
    }
    ShrinkTo(kMaxIdleBytes);
  }

  void ShrinkTo(size_t bytes) {
    const std::lock_guard lock(mutex_);
    for (; idle_bytes_ > bytes; idle_.erase(idle_.begin())) {
      munmap(idle_.front().memory, idle_.front().capacity);
      idle_bytes_ -= idle_.front().capacity;
    }
  }

 private:
  static constexpr size_t kMaxIdleBytes = 12 << 20;

  struct Idle {
    char* memory;
    size_t capacity;
  };

  std::mutex mutex_;
  // Oldest first.
  std::vector<Idle> idle_;
  size_t idle_bytes_ = 0;
};

}  // namespace

absl::StatusOr<ReplyBuffer> ReplyBuffer::Allocate(size_t size) {
  char* const memory = size < kSmallestPooled ? new (std::nothrow) char[size]
                                              : Pool::Get().Take(std::bit_ceil(size));
  if (memory == nullptr) return absl::ResourceExhaustedError("there is no memory for the reply");
  return ReplyBuffer({memory, size}, true);
}

void ReplyBuffer::ReleaseIdle() { Pool::Get().ShrinkTo(0); }

void ReplyBuffer::Recycler::operator()(char* memory) const {
  if (!owned) return;
  Wipe(memory, size);
  if (size < kSmallestPooled) {
    delete[] memory;
  } else {
    Pool::Get().Give(memory, std::bit_ceil(size));
  }
}

absl::Cord ReplyBuffer::ToCord() && {
  const std::string_view data(memory_.get(), memory_.get_deleter().size);
  return absl::MakeCordFromExternal(data, [owner = std::move(memory_)] {});
}

}  // namespace randen
