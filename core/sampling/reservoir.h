#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/engine/stream.h"
#include "core/sampling/fisher_yates.h"
#include "core/sampling/words.h"

namespace randen {

// An exactly uniform sample, in a uniform order, of items whose number is not known in advance.
// It keeps the first `capacity` places of an inside-out shuffle of them all, so a smaller capacity
// gives a prefix. Memory grows with the items kept.
template <class T>
class Reservoir {
 public:
  // Reads the stream from where it stands. The stream must outlive the reservoir.
  Reservoir(Stream& stream, uint64_t capacity) : words_(stream), capacity_(capacity) {}

  // Offers the next `count` items. make(k) is called, in rising order, only for each k below
  // `count` that enters. How the items are split between calls doesn't change the result.
  template <class Make>
  void Offer(uint64_t count, Make make) {
    const uint64_t seen = seen_, capacity = capacity_;
    for (uint64_t k = 0; k < count; ++k) {
      const uint64_t sides = seen + k + 1;
      uint64_t ceiling = sides, place[1];
      internal::RollDice(words_, sides, ceiling, place);
      if (place[0] < capacity) [[unlikely]]
        Enter(place[0], make(k));
    }
    seen_ += count;
  }

  std::vector<T>& items() { return items_; }

 private:
  void Enter(size_t place, T item) {
    if (items_.size() < capacity_) {
      items_.push_back(std::move(item));
      std::swap(items_[place], items_.back());
    } else {
      items_[place] = std::move(item);
    }
  }

  Words<uint64_t> words_;
  uint64_t capacity_;
  uint64_t seen_ = 0;
  std::vector<T> items_;
};

}  // namespace randen
