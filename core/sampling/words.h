#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/engine/stream.h"
#include "core/keys/secret.h"
#include "core/randen/kernel.h"

namespace randen {

// Reads a stream, from where it stands, as little-endian words of 32 or 64 bits. It reads ahead,
// so the stream's position means nothing afterwards.
template <class Word>
class Words {
 public:
  explicit Words(Stream& stream) : stream_(stream) {}
  Words(const Words&) = delete;
  Words& operator=(const Words&) = delete;
  ~Words() { Wipe(buffer_, (end_ - buffer_) * sizeof(Word)); }

  Word Next() {
    if (next_ == end_) [[unlikely]]
      Refill();
    return *next_++;
  }

  // The next words, at least one, without consuming them.
  std::span<const Word> Peek() {
    if (next_ == end_) Refill();
    return {next_, end_};
  }

  // At most as many as Peek returned.
  void Skip(size_t count) { next_ += count; }

  const Kernel& kernel() const { return stream_.kernel(); }

 private:
  static constexpr size_t kStepWords = kStepBytes / sizeof(Word);

  // The first reads are short, for the sake of small draws.
  [[gnu::noinline]] void Refill() {
    const size_t count = end_ == buffer_
                             ? stream_.first_read_bytes() / sizeof(Word)
                             : std::min<size_t>(4 * (end_ - buffer_), std::size(buffer_));
    stream_.Fill({reinterpret_cast<uint8_t*>(buffer_), count * sizeof(Word)});
    next_ = buffer_;
    end_ = buffer_ + count;
  }

  alignas(64) Word buffer_[4 * kStepWords];
  const Word* next_ = buffer_;
  const Word* end_ = buffer_;
  Stream& stream_;
};

}  // namespace randen
