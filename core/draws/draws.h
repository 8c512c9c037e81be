// Each kind of draw, over plain values: the stream that it reads, its sampler and its work. The
// daemon, the Python engine and the Rng all draw through these, so each frozen decision stands
// once. docs/reference/samplers.md specifies them.
//
// A Fill writes the values from `offset` on. A unit of work is a few nanoseconds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/distributions/numbers.h"
#include "core/engine/stream.h"
#include "core/sampling/experiment.h"
#include "core/sampling/text.h"

namespace randen {

// Which stream a draw reads.
struct Purpose {
  // In a session, the word that goes into the draw key.
  std::string_view word;
  // Without a session, whether the stream must come from the key-grade generator.
  bool key_grade = false;
};

// Sums of work can pass 2^64 before a limit has been checked.
using Work128 = __uint128_t;

// Of a Randen stream.
inline constexpr uint64_t kBytesPerWork = 16;

struct BytesDraw {
  Purpose purpose() const { return {"bytes", key_grade}; }
  uint64_t Work(uint64_t count) const { return count / (key_grade ? 4 : kBytesPerWork); }
  static void Fill(Stream& stream, uint64_t offset, std::span<uint8_t> out);

  bool key_grade = false;
};

// Numbers has its own Draw.
inline Purpose PurposeOf(const Numbers& numbers) {
  return {numbers.distribution().name, numbers.distribution().key_grade};
}

// An order of the indices below a size. Index is uint32_t or uint64_t.
class OrderDraw {
 public:
  static OrderDraw Shuffle(uint64_t size) { return {size, false}; }
  // This one needs a session at draw 0.
  static OrderDraw Permutation(uint64_t size) { return {size, true}; }

  // It points into this object.
  Purpose purpose() const { return {word_}; }
  uint64_t size() const { return size_; }
  // Whether it is Fisher-Yates, in which each position needs the steps before it.
  bool exact() const;
  Work128 Work(uint64_t offset, uint64_t count) const;

  template <class Index>
  absl::Status Fill(Stream& stream, uint64_t offset, std::span<Index> out) const;

 private:
  OrderDraw(uint64_t size, bool is_permutation);

  uint64_t size_;
  bool is_permutation_;
  std::string word_;
};

// Indices below `population`. Index is uint32_t or uint64_t.
struct SampleDraw {
  static Purpose purpose() { return {"sample"}; }
  // Fill checks only the piece that it draws. This checks that a whole slice can be drawn.
  absl::Status CheckEnough(uint64_t offset, uint64_t count) const;
  Work128 Work(uint64_t offset, uint64_t count) const;
  uint64_t ScratchBytes(uint64_t offset, uint64_t count) const;

  template <class Index>
  absl::Status Fill(Stream& stream, uint64_t offset, std::span<Index> out) const;

  uint64_t population = 0;
  // Empty, or one for each index.
  std::span<const double> weights;
  bool with_replacement = false;
};

absl::Status CheckWeightForEach(std::span<const double> weights, uint64_t items);

// Texts, or else UUIDs.
struct TokensDraw {
  static constexpr uint64_t kUsualLength = 32;
  static const Alphabet& UsualAlphabet();
  static Work128 Work(uint64_t length, uint64_t count) { return (Work128{16} + length) * count; }

  Purpose purpose() const { return {alphabet != nullptr ? "text" : "uuid", true}; }
  // Fresh text has a quicker sampler, which no format fixes.
  absl::Status Fill(Stream& stream, bool fresh, uint64_t offset, uint64_t count,
                    TokenSink sink) const;

  // Null for UUIDs.
  const Alphabet* alphabet = nullptr;
  uint64_t length = kUuidLength;
};

// The arms of an experiment's units. It needs a session at draw 0.
struct AssignDraw {
  static Purpose purpose() { return {"assign"}; }

  // A unit is hashed for each weight, but only once for its place among ranges.
  static uint64_t UnitWork(size_t arms, bool by_ranges, size_t unit_bytes) {
    return (8 + unit_bytes / 4) * (by_ranges ? 2 : arms);
  }
};

}  // namespace randen
