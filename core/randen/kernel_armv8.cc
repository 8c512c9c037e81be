#if defined(__aarch64__)

#include <arm_neon.h>

#include "core/randen/kernel_template.h"

namespace randen {
namespace {

struct Armv8 {
  using Vector = uint64_t __attribute__((vector_size(16)));

  static Vector Broadcast(const uint8_t* block) { return Vector(vld1q_u8(block)); }
  // AESE adds its key first, where x86 adds it last.
  static Vector AesRound(Vector state, Vector key) {
    return Vector(vaesmcq_u8(vaeseq_u8(uint8x16_t(state), vdupq_n_u8(0)))) ^ key;
  }
};

}  // namespace

constinit const Kernel kArmv8Kernel = KernelTemplate<Armv8>::Make("armv8", Vectors::kBaseline);

}  // namespace randen

#endif
