#include "core/sampling/orders.h"

#include <algorithm>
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

// The indices below `size` after some steps of Fisher-Yates. Of a vast array it stores only the
// settled front and the places that were swapped with it.
template <class Index>
class PartialOrder {
 public:
  PartialOrder(Stream& stream, uint64_t size, uint64_t steps)
      : front_(size <= 8 * steps + 1024 ? size : steps) {
    std::iota(front_.begin(), front_.end(), 0);
    Words<uint64_t> words(stream);
    if (front_.size() == size) {
      PartialShuffle(words, std::span(front_), steps);
      return;
    }
    moved_.reserve(steps);
    ForEachSwap(words, size, steps, [this](uint64_t i, uint64_t j) { Swap(i, j); });
  }

  std::span<const Index> front() const { return front_; }

  Index operator[](Index position) const {
    if (position < front_.size()) return front_[position];
    const auto moved = moved_.find(position);
    return moved == moved_.end() ? position : moved->second;
  }

 private:
  [[gnu::noinline]] void Swap(Index i, Index j) {
    std::swap(front_[i], j < front_.size() ? front_[j] : moved_.try_emplace(j, j).first->second);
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
  const PartialOrder<Stored> order(stream, size, steps);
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
