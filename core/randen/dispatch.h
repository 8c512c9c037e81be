// Picks a kernel that this CPU and this operating system can run. Thread-safe.
#pragma once

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/randen/kernel.h"

namespace randen {

// Every kernel of every architecture.
inline constexpr std::string_view kKernelNames[] = {"portable", "aesni", "vaes256",
                                                    "vaes512",  "armv8", "power8"};

// Those that run here, slowest first. Never empty.
std::span<const Kernel* const> AvailableKernels();

const Kernel& BestKernel();

// Takes a kernel's name or "auto". INVALID_ARGUMENT for an unknown name, FAILED_PRECONDITION for
// a kernel that can't run here.
absl::StatusOr<const Kernel*> FindKernel(std::string_view name);

}  // namespace randen
