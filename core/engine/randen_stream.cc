#include "core/engine/randen_stream.h"

#include <algorithm>
#include <cstring>

#include "core/keys/secret.h"

namespace randen {

RandenStream::~RandenStream() {
  Wipe(&lanes_, sizeof lanes_);
  WipeStack();
}

void RandenStream::Seek(uint64_t part, uint64_t offset) {
  segment_ = part * kSegmentsPerPart + offset / kSegmentBytes;
  position_ = offset % kSegmentBytes;
  started_ = false;
}

void RandenStream::StartLanes() {
  lanes_ = {};
  for (uint64_t lane = 0; lane < kLanes; ++lane) {
    const uint64_t place[] = {segment_, lane};
    std::memcpy(lanes_.block[2][lane], draw_key_.bytes, kBlockBytes);
    std::memcpy(lanes_.block[4][lane], draw_key_.bytes + kBlockBytes, kBlockBytes);
    std::memcpy(lanes_.block[6][lane], place, kBlockBytes);
  }
  const size_t steps_begun = (position_ + kStepBytes - 1) / kStepBytes;
  kernel().generate(*round_keys_, lanes_, nullptr, 1 + steps_begun);
  started_ = true;
}

void RandenStream::Fill(std::span<uint8_t> out) {
  while (!out.empty()) {
    if (!started_) StartLanes();
    const size_t used = position_ % kStepBytes;
    size_t size;
    if (used == 0 && out.size() >= kStepBytes) {
      const size_t steps = std::min(out.size(), kSegmentBytes - position_) / kStepBytes;
      kernel().generate(*round_keys_, lanes_, out.data(), steps);
      size = steps * kStepBytes;
    } else {
      if (used == 0) kernel().generate(*round_keys_, lanes_, nullptr, 1);
      size = std::min(out.size(), kStepBytes - used);
      std::memcpy(out.data(), BytesOf(lanes_).last<kStepBytes>().data() + used, size);
    }
    out = out.subspan(size);
    position_ += size;
    if (position_ == kSegmentBytes) {
      ++segment_;
      position_ = 0;
      started_ = false;
    }
  }
}

}  // namespace randen
