#include "core/sampling/orders.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/keys/secret.h"
#include "core/sampling/checks.h"
#include "core/sampling/feistel.h"
#include "core/sampling/fisher_yates.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// Tells which random numbers may have been added more than once, in two bits for each of 16 slots a
// number.
class RepeatFilter {
 public:
  explicit RepeatFilter(uint64_t count) : slots_(std::bit_ceil(count / 2 + 1), 0) {}

  void Add(uint64_t number) {
    uint64_t& slots = slots_[WordOf(number)];
    slots |= Once(number) | (slots & Once(number)) << 1;
  }
  bool MayRepeat(uint64_t number) const { return slots_[WordOf(number)] & Once(number) << 1; }

 private:
  size_t WordOf(uint64_t number) const { return number / 32 & (slots_.size() - 1); }
  static uint64_t Once(uint64_t number) { return uint64_t{1} << 2 * (number % 32); }

  WipedVector<uint64_t> slots_;
};

// The indices below `size` after some steps of Fisher-Yates. Of a vast array it stores only the
// settled front and the places that were swapped with it.
template <class Index>
class PartialOrder {
 public:
  // Without `keep_rest`, only the front may be read.
  PartialOrder(Stream& stream, uint64_t size, uint64_t steps, bool keep_rest = false)
      : front_(size <= 8 * steps + 1024 ? size : steps) {
    Words<uint64_t> words(stream);
    if (front_.size() == size) {
      std::iota(front_.begin(), front_.end(), 0);
      PartialShuffle(words, std::span(front_), steps);
      return;
    }
    ForEachSwap(words, size, steps, [to = front_.data()](uint64_t i, uint64_t j) { to[i] = j; });
    // A partner that no other step touches holds its own index, and is the result as it stands.
    RepeatFilter partners(steps);
    for (const Index j : front_) partners.Add(j);
    moved_.reserve(keep_rest ? steps : steps / 16);
    for (uint64_t i = 0; i < steps; ++i) {
      const Index j = front_[i];
      if (keep_rest || j < steps || partners.MayRepeat(j)) {
        const Index displaced = Unsettled(i);
        front_[i] = std::exchange(moved_.try_emplace(j, j).first->second, displaced);
      }
    }
  }

  std::span<const Index> front() const { return front_; }

  Index operator[](Index position) const {
    return position < front_.size() ? front_[position] : Unsettled(position);
  }

 private:
  Index Unsettled(Index position) const {
    const auto moved = moved_.find(position);
    return moved == moved_.end() ? position : moved->second;
  }

  WipedVector<Index> front_;
  absl::flat_hash_map<Index, Index, absl::Hash<Index>, std::equal_to<Index>,
                      WipingAllocator<std::pair<const Index, Index>>>
      moved_;
};

template <class Index>
void OrderSlice(Stream& stream, uint64_t size, uint64_t exact_up_to, uint64_t offset,
                std::span<Index> out) {
  if (out.empty()) return;
  if (size > exact_up_to) return FeistelPermutation(stream, size).Slice(offset, out);
  if (out.size() == size) {
    std::iota(out.begin(), out.end(), 0);
    Words<uint64_t> words(stream);
    return Shuffle(words, out);
  }
  const PartialOrder<uint32_t> order(stream, size, offset + out.size());
  std::ranges::copy(order.front().subspan(offset, out.size()), out.begin());
}

// Stored is the narrowest type that holds the indices.
template <class Stored, class Index>
void SubsetSlice(Stream& stream, uint64_t size, uint64_t offset, std::span<Index> out) {
  const uint64_t steps = std::min(offset + out.size(), kExactPositions);
  const PartialOrder<Stored> order(stream, size, steps, /*keep_rest=*/offset + out.size() > steps);
  if (offset < steps) {
    std::ranges::copy(order.front().subspan(offset, steps - offset), out.begin());
    out = out.subspan(steps - offset);
    offset = steps;
  }
  stream.Seek(1, 0);
  OrderSlice(stream, size - steps, kExactPermutationSize, offset - steps, out);
  for (Index& index : out) index = order[steps + index];
}

template <class Index>
absl::Status Start(Stream& stream, uint64_t size, std::string_view size_name, uint64_t offset,
                   std::span<Index> out) {
  RANDEN_RETURN_IF_ERROR(CheckSlice(offset, out.size(), size, size_name));
  stream.Seek(0, 0);
  return CheckIndexWidth(size, sizeof(Index));
}

}  // namespace

template <class Index>
absl::Status DrawShuffle(Stream& stream, uint64_t size, uint64_t offset, std::span<Index> out) {
  RANDEN_RETURN_IF_ERROR(Start(stream, size, "the size", offset, out));
  OrderSlice(stream, size, kExactPositions, offset, out);
  return absl::OkStatus();
}

template <class Index>
absl::Status DrawPermutation(Stream& stream, uint64_t size, uint64_t offset, std::span<Index> out) {
  RANDEN_RETURN_IF_ERROR(Start(stream, size, "the size", offset, out));
  OrderSlice(stream, size, kExactPermutationSize, offset, out);
  return absl::OkStatus();
}

template <class Index>
absl::Status DrawSubset(Stream& stream, uint64_t size, uint64_t offset, std::span<Index> out) {
  RANDEN_RETURN_IF_ERROR(Start(stream, size, "the population", offset, out));
  if (out.empty()) return absl::OkStatus();
  if (size <= uint64_t{1} << 32) {
    SubsetSlice<uint32_t>(stream, size, offset, out);
  } else {
    SubsetSlice<Index>(stream, size, offset, out);
  }
  return absl::OkStatus();
}

template absl::Status DrawShuffle(Stream&, uint64_t, uint64_t, std::span<uint32_t>);
template absl::Status DrawShuffle(Stream&, uint64_t, uint64_t, std::span<uint64_t>);
template absl::Status DrawPermutation(Stream&, uint64_t, uint64_t, std::span<uint32_t>);
template absl::Status DrawPermutation(Stream&, uint64_t, uint64_t, std::span<uint64_t>);
template absl::Status DrawSubset(Stream&, uint64_t, uint64_t, std::span<uint32_t>);
template absl::Status DrawSubset(Stream&, uint64_t, uint64_t, std::span<uint64_t>);

}  // namespace randen
