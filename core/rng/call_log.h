#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/rng/encoding.h"
#include "core/rng/rng_keys.h"

namespace randen {

// The most that a record holds, before it is padded and sealed.
inline constexpr size_t kMaxContentsBytes = 3000;

// Reads a row of runs. A run is a call, and how many draws in a row made it.
class RunReader {
 public:
  explicit RunReader(std::string_view runs = "") : reader_(runs) {}

  // Moves to the next run. False at the end, or if the bytes are malformed.
  bool Next() {
    if (reader_.rest().empty()) return false;
    first = end;
    call = reader_.Blob();
    end = first + reader_.Varint();
    reader_.Require(end > first);
    return reader_.ok();
  }
  bool ok() const { return reader_.ok(); }
  size_t bytes_left() const { return reader_.rest().size(); }

  std::string_view call;
  // The run's draws have the numbers from `first` up to, but not including, `end`.
  uint64_t first = 0;
  uint64_t end = 0;

 private:
  ByteReader reader_;
};

// The calls of one name so far. It keeps as many runs as a record could list, and only a sum of
// the later ones, so its memory is bounded.
class CallLog {
 public:
  explicit CallLog(const NameKeys& keys) : keys_(keys) {}

  uint64_t draws() const { return draws_; }

  void Add(std::string_view call);

  // The first runs: all of them, or else more than kMaxContentsBytes.
  std::string_view runs() const { return runs_.view().substr(0, is_full() ? last_start_ : -1); }

  // The sum that stands for the draws from `number` on, which must be where one of runs() starts
  // or ends.
  uint64_t SumFrom(uint64_t number) const;

 private:
  bool is_full() const { return last_start_ > kMaxContentsBytes; }
  std::string_view last_call() const { return runs_.view().substr(last_call_start_, last_size_); }

  const NameKeys& keys_;
  uint64_t draws_ = 0;
  // It ends with the last run. Once it is full, each new run takes that one's place.
  ByteWriter runs_;
  size_t last_start_ = 0, last_call_start_ = 0, last_size_ = 0;
  uint64_t last_first_draw_ = 0;
  uint64_t sum_of_dropped_ = 0;
};

}  // namespace randen
