#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "core/engine/stream.h"
#include "core/keys/key_tree.h"
#include "core/randen/kernel.h"

namespace randen {

// Stream format 1: segments of four Randen lanes. docs/stream-format.md specifies it.
class RandenStream final : public Stream {
 public:
  static constexpr size_t kStepsPerSegment = 256;
  static constexpr size_t kSegmentBytes = kStepsPerSegment * kStepBytes;

  RandenStream(const Kernel& kernel, std::shared_ptr<const RoundKeys> round_keys,
               const DrawKey& draw_key)
      : Stream(kernel), round_keys_(std::move(round_keys)), draw_key_(draw_key) {}
  RandenStream(const RandenStream&) = default;
  RandenStream& operator=(const RandenStream&) = default;
  ~RandenStream() override;

  void Fill(std::span<uint8_t> out) override;
  void Seek(uint64_t part, uint64_t offset) override;
  size_t segment_bytes() const override { return kSegmentBytes; }

 private:
  void StartLanes();

  // Once started, the outer blocks are the step that holds the byte before `position_`.
  Lanes lanes_;
  std::shared_ptr<const RoundKeys> round_keys_;
  DrawKey draw_key_;
  uint64_t segment_ = 0;
  size_t position_ = 0;
  bool started_ = false;
};

}  // namespace randen
