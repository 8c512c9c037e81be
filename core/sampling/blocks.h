#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "core/engine/stream.h"
#include "core/sampling/checks.h"
#include "core/sampling/words.h"
#include "core/status_macros.h"

namespace randen {

// A value may take any number of words, so value n has no fixed place in the stream. Block b of
// this many values does: it starts at part b. That bounds the cost of any offset.
inline constexpr uint64_t kBlockValues = 16384;

// Writes the values from `offset` on. `fill(words, values)` must read words in order, so that
// filling in pieces gives what filling at once does.
template <class Word, class Value, class Fill>
absl::Status DrawInBlocks(Stream& stream, uint64_t offset, std::span<Value> out, Fill fill) {
  RANDEN_RETURN_IF_ERROR(CheckSlice(offset, out.size()));
  uint64_t to_skip = offset % kBlockValues;
  for (uint64_t block = offset / kBlockValues; !out.empty(); ++block) {
    stream.Seek(block, 0);
    Words<Word> words(stream);
    const size_t size = std::min<uint64_t>(out.size(), kBlockValues - to_skip);
    while (to_skip > 0) {
      Value skipped[256];
      const size_t count = std::min<uint64_t>(to_skip, std::size(skipped));
      fill(words, std::span<Value>(skipped, count));
      to_skip -= count;
    }
    fill(words, out.first(size));
    out = out.subspan(size);
  }
  return absl::OkStatus();
}

}  // namespace randen
