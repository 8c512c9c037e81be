#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/randen/kernel.h"

namespace randen {

// The random bytes of one draw, which is all that a sampler sees. Not thread-safe. Destroying a
// stream wipes its state and the stack that it used.
class Stream {
 public:
  // A stream is a row of parts, each this many of its generator's segments: so long that no
  // sampler reads to the end of one.
  static constexpr uint64_t kSegmentsPerPart = 1024;

  virtual ~Stream() = default;

  // Writes the next bytes.
  virtual void Fill(std::span<uint8_t> out) = 0;

  // Moves to `offset` bytes after the start of a part, in constant time. The offset may reach
  // into later parts, so byte n of the stream is at (0, n).
  virtual void Seek(uint64_t part, uint64_t offset) = 0;

  // Reading from the start of a segment wastes no work.
  virtual size_t segment_bytes() const = 0;

  // Samplers take their instruction set from here.
  const Kernel& kernel() const { return *kernel_; }

  // How much a sampler should read first, when it can't tell how much it will need.
  size_t first_read_bytes() const { return first_read_bytes_; }

 protected:
  explicit Stream(const Kernel& kernel, size_t first_read_bytes = kStepBytes)
      : kernel_(&kernel), first_read_bytes_(first_read_bytes) {}
  Stream(const Stream&) = default;
  Stream& operator=(const Stream&) = default;

 private:
  const Kernel* kernel_;
  size_t first_read_bytes_;
};

}  // namespace randen
