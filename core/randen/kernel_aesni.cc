#if defined(__x86_64__)

#include <immintrin.h>

#include "core/randen/kernel_template.h"

namespace randen {
namespace {

struct Aesni {
  using Vector = uint64_t __attribute__((vector_size(16)));

  static Vector Broadcast(const uint8_t* block) {
    return Vector(_mm_load_si128(reinterpret_cast<const __m128i*>(block)));
  }
  static Vector AesRound(Vector state, Vector key) {
    return Vector(_mm_aesenc_si128(__m128i(state), __m128i(key)));
  }
};

}  // namespace

constinit const Kernel kAesniKernel = KernelTemplate<Aesni>::Make("aesni", Vectors::k256);

}  // namespace randen

#endif
