#if defined(__powerpc64__)

#include "core/randen/kernel_template.h"

// It defines `vector` and `bool` as macros, so it comes last.
#include <altivec.h>

namespace randen {
namespace {

struct Power8 {
  using Vector = uint64_t __attribute__((vector_size(16)));
  using Bytes = __vector unsigned char;

  static Vector Broadcast(const uint8_t* block) { return Vector(vec_xl(0, block)); }
  // VCIPHER numbers a block's bytes from the other end.
  static Vector AesRound(Vector state, Vector key) {
    return Vector(vec_reve(vec_cipher_be(vec_reve(Bytes(state)), vec_reve(Bytes(key)))));
  }
};

}  // namespace

constinit const Kernel kPower8Kernel = KernelTemplate<Power8>::Make("power8", Vectors::kBaseline);

}  // namespace randen

#endif
