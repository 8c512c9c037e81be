#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/engine/stream.h"
#include "core/keys/key_tree.h"
#include "core/randen/kernel.h"
#include "core/trivium/sliced_trivium.h"

namespace randen {

// The stream of GENERATOR_TRIVIUM, which docs/trivium.md specifies. Its keys have only 80 bits, so
// it must serve seed-only sessions alone.
class TriviumStream final : public Stream {
 public:
  // Long enough that setting a segment up is under a tenth of the work of reading it.
  static constexpr size_t kSegmentBytes = 1 << 20;

  TriviumStream(const Kernel& kernel, const DrawKey& draw_key)
      : Stream(kernel), draw_key_(draw_key) {}
  ~TriviumStream() override;

  void Fill(std::span<uint8_t> out) override;
  void Seek(uint64_t part, uint64_t offset) override;
  size_t segment_bytes() const override { return kSegmentBytes; }

 private:
  static constexpr size_t kStep = SlicedTrivium::kBytesPerStep;

  void StartSegment();

  SlicedTrivium cipher_;
  // The step that holds `position_`, when that is not at the start of one.
  uint8_t step_[kStep];
  DrawKey draw_key_;
  uint64_t segment_ = 0;
  size_t position_ = 0;
  bool started_ = false;
};

}  // namespace randen
