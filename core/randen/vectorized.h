// Lets a loop that is written once use the widest vectors of whichever CPU runs it:
//
//   Vectorized(kernel, [&]() RANDEN_INLINE { for (...) ...; });
//
// The compiler makes a copy of the body for each instruction set. Whatever the body calls on its
// hot path must be RANDEN_INLINE too, or it is compiled for the baseline alone. Following the
// kernel means that --kernel=portable also exercises the baseline copies.
#pragma once

#include "core/randen/kernel.h"

// The WebAssembly module has no vectors, and must be small.
#if defined(__wasm__)
#define RANDEN_INLINE
#else
#define RANDEN_INLINE __attribute__((always_inline))
#endif

namespace randen {
namespace internal {

#if defined(__x86_64__)
template <class Body>
[[gnu::target("avx2,bmi2")]] void RunWithAvx2(Body body) {
  body();
}

template <class Body>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,bmi2")]] void RunWithAvx512(Body body) {
  body();
}
#endif

}  // namespace internal

// The widest vectors that both the kernel and the CPU allow.
inline Vectors UsableVectors([[maybe_unused]] const Kernel& kernel) {
#if defined(__x86_64__)
  if (kernel.vectors != Vectors::kBaseline && __builtin_cpu_supports("avx2") &&
      __builtin_cpu_supports("bmi2")) {
    const bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512bw");
    return avx512 ? kernel.vectors : Vectors::k256;
  }
#endif
  return Vectors::kBaseline;
}

template <class Body>
void Vectorized([[maybe_unused]] const Kernel& kernel, Body body) {
#if defined(__x86_64__)
  const Vectors vectors = UsableVectors(kernel);
  if (vectors == Vectors::k512) return internal::RunWithAvx512(body);
  if (vectors == Vectors::k256) return internal::RunWithAvx2(body);
#endif
  body();
}

}  // namespace randen
