#include "core/draws/per_unit.h"

#include <algorithm>
#include <memory>
#include <optional>

#include "absl/strings/str_cat.h"
#include "core/distributions/seeds.h"
#include "core/engine/chacha.h"
#include "core/keys/hash.h"
#include "core/sampling/blocks.h"
#include "core/sampling/sip_lanes.h"

namespace randen {
namespace {

// What a value of privacy noise reads. A seed of 64 bits would cut off its tails.
constexpr size_t kNoiseBytes = 80;

}  // namespace

std::string UnitStream::PurposeWord(const Distribution& distribution) {
  return absl::StrCat("per ", distribution.name);
}

uint64_t UnitStream::ExtraWork(const Numbers& numbers) {
  // Whoever knows the seed can repeat a unit whose tries are often rejected.
  return (numbers.distribution().key_grade ? 200 : 2) + 3 * numbers.width() * numbers.cost().work;
}

UnitStream::UnitStream(Stream& of_draw, const Numbers& numbers, const Units& units)
    : Stream(of_draw.kernel()),
      units_(units),
      dimension_(numbers.dimension()),
      number_bytes_(numbers.distribution().key_grade ? kNoiseBytes : sizeof(uint64_t)) {
  of_draw.Seek(0, 0);
  of_draw.Fill(key_.bytes);
}

void UnitStream::Seek(uint64_t part, uint64_t offset) {
  next_ = part * kBlockValues + offset / number_bytes_;
}

void UnitStream::Fill(std::span<uint8_t> out) {
  const size_t count = out.size() / number_bytes_;
  if (number_bytes_ == kNoiseBytes) {
    FillNoise(units_.Slice(next_, count), out.data());
  } else if (auto* const seeds = reinterpret_cast<uint64_t*>(out.data()); dimension_ == 0) {
    FillSeeds(units_.Slice(next_, count), seeds);
  } else {
    FillComponents(count, seeds);
  }
  next_ += count;
}

void UnitStream::FillSeeds(const Units& units, uint64_t* out) const {
  // On the stack, these would push a sampler's secrets below the part that is wiped.
  const auto lanes = std::make_unique<std::optional<SipLanes>>();
  for (size_t first = 0; first < units.size(); first += SipLanes::kMaxUnits) {
    const Units some = units.Slice(first, std::min(SipLanes::kMaxUnits, units.size() - first));
    lanes->emplace(kernel(), some, SipLanes::Spelling::kBinary)
        .Hash(std::span(key_.bytes).first<16>(), out + first);
  }
}

void UnitStream::FillComponents(size_t count, uint64_t* out) const {
  size_t unit = next_ / dimension_, component = next_ % dimension_;
  while (count > 0) {
    uint64_t seeds[SipLanes::kMaxUnits];
    const size_t size = std::min(std::size(seeds), (component + count - 1) / dimension_ + 1);
    FillSeeds(units_.Slice(unit, size), seeds);
    for (size_t i = 0; i < size; ++i, ++unit, component = 0) {
      for (; component < dimension_ && count > 0; --count) {
        *out++ = WordOf(seeds[i], static_cast<int64_t>(++component));
      }
    }
  }
}

void UnitStream::FillNoise(const Units& units, uint8_t* out) const {
  units.ForEach([&](size_t i, auto unit) {
    const Key key = Hash(key_.bytes).Field(absl::AlphaNum(unit).Piece()).Finish<Key>();
    ChaChaBytes(key.bytes, 0, 0, {out + i * kNoiseBytes, kNoiseBytes});
  });
}

}  // namespace randen
