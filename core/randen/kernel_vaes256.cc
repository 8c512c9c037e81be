#if defined(__x86_64__)

#include <immintrin.h>

#include "core/randen/kernel_template.h"

namespace randen {
namespace {

struct Vaes256 {
  using Vector = uint64_t __attribute__((vector_size(32)));

  static Vector Broadcast(const uint8_t* block) {
    return Vector(
        _mm256_broadcastsi128_si256(_mm_load_si128(reinterpret_cast<const __m128i*>(block))));
  }
  static Vector AesRound(Vector state, Vector key) {
    return Vector(_mm256_aesenc_epi128(__m256i(state), __m256i(key)));
  }
};

}  // namespace

constinit const Kernel kVaes256Kernel = KernelTemplate<Vaes256>::Make("vaes256", Vectors::k256);

}  // namespace randen

#endif
