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

  // The first read is short, for the sake of small draws.
  [[gnu::noinline]] void Refill() {
    const size_t count = end_ == buffer_ ? kStepWords : std::size(buffer_);
    stream_.Fill({reinterpret_cast<uint8_t*>(buffer_), count * sizeof(Word)});
    next_ = buffer_;
    end_ = buffer_ + count;
  }

  alignas(64) Word buffer_[4 * kStepWords];
  const Word* next_ = buffer_;
  const Word* end_ = buffer_;
  Stream& stream_;
};

// The common shape of samplers that nearly always turn one word into one value.
// `quick(word, value)` must be free of branches, so that runs of it become vector code; it returns
// false if that word needs more. `slow(words)` then makes the value, starting at the same word.
template <class Word, class Value, class Quick, class Slow>
[[gnu::always_inline]] inline void FillWordByWord(Words<Word>& words, std::span<Value> out,
                                                  Quick quick, Slow slow) {
  constexpr size_t kRun = 16;
  while (!out.empty()) {
    const std::span<const Word> ahead = words.Peek();
    const Word* __restrict from = ahead.data();
    Value* __restrict to = out.data();
    const size_t size = std::min(ahead.size(), out.size());
    size_t done = 0;
    for (; done + kRun <= size; done += kRun) {
      Word failures = 0;
#pragma clang loop vectorize(assume_safety) unroll(disable)
      for (size_t i = done; i < done + kRun; ++i) failures += !quick(from[i], to[i]);
      if (failures != 0) break;
    }
    while (done < size && quick(from[done], to[done])) ++done;
    words.Skip(done);
    if (done < size) out[done++] = slow(words);
    out = out.subspan(done);
  }
}

}  // namespace randen
