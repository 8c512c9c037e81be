#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/randen/kernel.h"
#include "core/sampling/units.h"

namespace randen {

// SipHash-2-4 of several units at once, with one in each lane of a vector. That is several times as
// fast as libsodium's, which hashes one at a time.
class SipLanes {
 public:
  static constexpr size_t kMaxUnits = 64;

  // The message that stands for a unit.
  enum class Spelling {
    // Its text.
    kText,
    // Its text, but for an int64 its 8 bytes and then 0xff, which no UTF-8 text has.
    kBinary,
  };

  // Long texts are not copied, so they must outlive this.
  SipLanes(const Kernel& kernel, const Units& units, Spelling spelling);

  // Writes a hash for each unit. The caller wipes the stack.
  void Hash(std::span<const uint8_t, 16> key, uint64_t* out) const;

 private:
  // A longer message goes to libsodium.
  static constexpr size_t kMaxWords = 6;

  void SetText(size_t lane, std::string_view text);
  void SetDecimals(const int64_t* numbers);
  void SetBinary(size_t lane, int64_t number);

  const Kernel& kernel_;
  size_t size_, most_words_ = 0;
  // A bit for each lane whose message is in `long_texts_`.
  uint64_t long_lanes_ = 0;
  // The padded messages, and how many words each has.
  alignas(64) uint64_t words_[kMaxWords][kMaxUnits];
  alignas(64) uint64_t lengths_[kMaxUnits];
  std::string_view long_texts_[kMaxUnits];
};

}  // namespace randen
