#include "core/engine/randen_stream.h"

#include <cstring>

#include "core/keys/secret.h"

namespace randen {

RandenStream::~RandenStream() {
  Wipe(&lanes_, sizeof lanes_);
  WipeStack();
}

void RandenStream::Start(uint64_t segment, size_t steps_to_skip) {
  lanes_ = {};
  for (uint64_t lane = 0; lane < kLanes; ++lane) {
    const uint64_t place[] = {segment, lane};
    std::memcpy(lanes_.block[2][lane], draw_key_.bytes, kBlockBytes);
    std::memcpy(lanes_.block[4][lane], draw_key_.bytes + kBlockBytes, kBlockBytes);
    std::memcpy(lanes_.block[6][lane], place, kBlockBytes);
  }
  WriteSteps(nullptr, 1 + steps_to_skip);
}

}  // namespace randen
