#if defined(__x86_64__)

#include <immintrin.h>

#include "core/randen/kernel_template.h"

namespace randen {
namespace {

struct Vaes512 {
  using Vector = uint64_t __attribute__((vector_size(64)));

  static Vector Broadcast(const uint8_t* block) {
    return Vector(_mm512_broadcast_i32x4(_mm_load_si128(reinterpret_cast<const __m128i*>(block))));
  }
  static Vector AesRound(Vector state, Vector key) {
    return Vector(_mm512_aesenc_epi128(__m512i(state), __m512i(key)));
  }
};

}  // namespace

constinit const Kernel kVaes512Kernel = KernelTemplate<Vaes512>::Make("vaes512", Vectors::k512);

}  // namespace randen

#endif
