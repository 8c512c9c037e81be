#include "core/draws/draws.h"

#include "absl/base/no_destructor.h"
#include "absl/strings/str_cat.h"
#include "core/sampling/checks.h"
#include "core/sampling/integers.h"
#include "core/sampling/orders.h"
#include "core/sampling/weighted.h"
#include "core/sampling/weighted_subset.h"
#include "core/status_macros.h"

namespace randen {

void BytesDraw::Fill(Stream& stream, uint64_t offset, std::span<uint8_t> out) {
  stream.Seek(0, offset);
  stream.Fill(out);
}

// With one stream for all sizes, permutations of nearby sizes would be nearly the same.
OrderDraw::OrderDraw(uint64_t size, bool is_permutation)
    : size_(size),
      is_permutation_(is_permutation),
      word_(is_permutation ? absl::StrCat("permute ", size) : "shuffle") {}

bool OrderDraw::exact() const {
  return size_ <= (is_permutation_ ? kExactPermutationSize : kExactPositions);
}

Work128 OrderDraw::Work(uint64_t offset, uint64_t count) const {
  return exact() ? std::min<Work128>(size_, 8 * (Work128{offset} + count)) : Work128{4} * count;
}

template <class Index>
absl::Status OrderDraw::Fill(Stream& stream, uint64_t offset, std::span<Index> out) const {
  return is_permutation_ ? DrawPermutation(stream, size_, offset, out)
                         : DrawShuffle(stream, size_, offset, out);
}

template absl::Status OrderDraw::Fill(Stream&, uint64_t, std::span<uint32_t>) const;
template absl::Status OrderDraw::Fill(Stream&, uint64_t, std::span<uint64_t>) const;

absl::Status SampleDraw::CheckEnough(uint64_t offset, uint64_t count) const {
  if (with_replacement) return absl::OkStatus();
  if (weights.empty()) return CheckSlice(offset, count, population, "the population");
  RANDEN_ASSIGN_OR_RETURN(const WeightSummary summary, CheckWeights(weights));
  return CheckSlice(offset, count, summary.positive, "the number of weights above zero");
}

Work128 SampleDraw::Work(uint64_t offset, uint64_t count) const {
  if (!weights.empty()) return 4 * (Work128{weights.size()} + count);
  if (with_replacement) return count;
  return 16 * (Work128{std::min(offset, kExactPositions)} + count);
}

uint64_t SampleDraw::ScratchBytes(uint64_t offset, uint64_t count) const {
  if (!weights.empty()) return uint64_t{32} * weights.size();
  if (with_replacement) return 0;
  // A hash table of the places that were swapped.
  return 48 * std::min(std::min(offset, kExactPositions) + count, kExactPositions);
}

template <class Index>
absl::Status SampleDraw::Fill(Stream& stream, uint64_t offset, std::span<Index> out) const {
  if (!weights.empty()) {
    return with_replacement ? DrawWeighted(stream, weights, offset, out)
                            : DrawWeightedSubset(stream, weights, offset, out);
  }
  return with_replacement ? DrawIndices(stream, population, offset, out)
                          : DrawSubset(stream, population, offset, out);
}

template absl::Status SampleDraw::Fill(Stream&, uint64_t, std::span<uint32_t>) const;
template absl::Status SampleDraw::Fill(Stream&, uint64_t, std::span<uint64_t>) const;

absl::Status CheckWeightForEach(std::span<const double> weights, uint64_t items) {
  if (weights.size() == items) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("weights has ", weights.size(), " entries, but items has ", items));
}

const Alphabet& TokensDraw::UsualAlphabet() {
  static const absl::NoDestructor<Alphabet> usual(*Alphabet::Parse(Alphabet::kAlphanumeric));
  return *usual;
}

absl::Status TokensDraw::Fill(Stream& stream, bool fresh, uint64_t offset, uint64_t count,
                              TokenSink sink) const {
  if (alphabet == nullptr) return DrawUuids(stream, offset, count, sink);
  return fresh ? DrawFreshText(stream, *alphabet, length, count, sink)
               : DrawText(stream, *alphabet, length, offset, count, sink);
}

}  // namespace randen
