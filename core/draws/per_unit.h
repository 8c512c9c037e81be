// A value for each unit, as docs/reference/distributions.md specifies it:
//
//   auto numbers = Numbers::Of(SeededForm(distribution), arguments, units.size());
//   auto stream = substream.Open(UnitStream::PurposeWord(distribution), 0);
//   UnitStream of_units(*stream, *numbers, units);
//   status = numbers->Draw(of_units, 0, out);
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "core/distributions/numbers.h"
#include "core/distributions/seeded.h"
#include "core/engine/stream.h"
#include "core/keys/key.h"
#include "core/sampling/units.h"

namespace randen {

// Has the bytes of unit i where a seeded form reads those of value i. It can be read only by whole
// numbers, and only as far as there are units.
class UnitStream final : public Stream {
 public:
  static std::string PurposeWord(const Distribution& distribution);

  // The work for each unit, beyond what `numbers.cost()` says and a quarter of its text's bytes.
  static uint64_t ExtraWork(const Numbers& numbers);

  // `of_draw` is a session's stream for that purpose at draw 0. It must outlive this, since its end
  // wipes the stack.
  UnitStream(Stream& of_draw, const Numbers& numbers, const Units& units);

  void Fill(std::span<uint8_t> out) override;
  void Seek(uint64_t part, uint64_t offset) override;
  size_t segment_bytes() const override { return number_bytes_; }

 private:
  void FillSeeds(const Units& units, uint64_t* out) const;
  void FillComponents(size_t count, uint64_t* out) const;
  void FillNoise(const Units& units, uint8_t* out) const;

  const Units units_;
  const size_t dimension_, number_bytes_;
  Key key_;
  // Counts numbers, of which a vector has several.
  uint64_t next_ = 0;
};

}  // namespace randen
