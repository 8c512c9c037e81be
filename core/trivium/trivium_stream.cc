#include "core/trivium/trivium_stream.h"

#include <sodium.h>

#include <algorithm>
#include <cstring>

#include "core/keys/hash.h"
#include "core/keys/secret.h"

namespace randen {

TriviumStream::~TriviumStream() {
  Wipe(&cipher_, sizeof cipher_);
  Wipe(step_, sizeof step_);
  WipeStack();
}

void TriviumStream::Seek(uint64_t part, uint64_t offset) {
  segment_ = part * kSegmentsPerPart + offset / kSegmentBytes;
  position_ = offset % kSegmentBytes;
  started_ = false;
}

void TriviumStream::StartSegment() {
  // Uniform bits are as uniform when read as slices, so the keys and IVs need no transposing.
  const auto key = Hash(draw_key_.bytes).Field("segment").U64(segment_).Finish<Key>();
  const uint8_t nonce[crypto_stream_chacha20_ietf_NONCEBYTES] = {};
  SlicedTrivium::Seeds seeds;
  crypto_stream_chacha20_ietf(BytesOf(seeds).data(), sizeof seeds, nonce, key.bytes);
  cipher_.Load(seeds);
  Wipe(&seeds, sizeof seeds);

  constexpr size_t kWarmUpSteps = SlicedTrivium::kWarmUpRounds / SlicedTrivium::kRoundsPerStep;
  cipher_.Run(kernel(), nullptr, kWarmUpSteps + position_ / kStep);
  if (position_ % kStep != 0) cipher_.Run(kernel(), step_, 1);
  started_ = true;
}

void TriviumStream::Fill(std::span<uint8_t> out) {
  while (!out.empty()) {
    if (!started_) StartSegment();
    const size_t used = position_ % kStep;
    size_t size = std::min(out.size(), kSegmentBytes - position_);
    if (used == 0 && size >= kStep) {
      size -= size % kStep;
      cipher_.Run(kernel(), out.data(), size / kStep);
    } else {
      if (used == 0) cipher_.Run(kernel(), step_, 1);
      size = std::min(size, kStep - used);
      std::memcpy(out.data(), step_ + used, size);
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
