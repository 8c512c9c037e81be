#include "core/randen/dispatch.h"

#if defined(__aarch64__) || defined(__powerpc64__)
#include <sys/auxv.h>
#endif

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace randen {
namespace {

std::vector<const Kernel*> DetectKernels() {
  std::vector<const Kernel*> kernels = {&kPortableKernel};
#if defined(__x86_64__)
  // These built-ins read XCR0 too: they deny AVX and AVX-512 unless the OS saves their registers.
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("aes")) return kernels;
  kernels.push_back(&kAesniKernel);
  if (!__builtin_cpu_supports("vaes") || !__builtin_cpu_supports("avx2")) return kernels;
  kernels.push_back(&kVaes256Kernel);
  if (__builtin_cpu_supports("avx512f")) kernels.push_back(&kVaes512Kernel);
#elif defined(__aarch64__)
  if (getauxval(AT_HWCAP) & HWCAP_AES) kernels.push_back(&kArmv8Kernel);
#elif defined(__powerpc64__)
  if (getauxval(AT_HWCAP2) & PPC_FEATURE2_HAS_VEC_CRYPTO) kernels.push_back(&kPower8Kernel);
#endif
  return kernels;
}

}  // namespace

std::span<const Kernel* const> AvailableKernels() {
  static const auto* const kernels = new std::vector<const Kernel*>(DetectKernels());
  return *kernels;
}

const Kernel& BestKernel() { return *AvailableKernels().back(); }

absl::StatusOr<const Kernel*> FindKernel(std::string_view name) {
  if (name == "auto") return &BestKernel();
  std::string choices = "auto";
  for (const Kernel* kernel : AvailableKernels()) {
    if (name == kernel->name) return kernel;
    absl::StrAppend(&choices, ", ", kernel->name);
  }
  if (std::ranges::find(kKernelNames, name) == std::end(kKernelNames)) {
    return absl::InvalidArgumentError(
        absl::StrCat("kernel \"", absl::CHexEscape(name), "\" is unknown; choose from ", choices));
  }
  return absl::FailedPreconditionError(
      absl::StrCat("kernel ", name, " can't run on this CPU; choose from ", choices));
}

}  // namespace randen
