#pragma once

#include "absl/status/status.h"
#include "core/randen/kernel.h"

namespace randen {

// Checks a kernel, and the key tree with it, against known answers. INTERNAL if they differ.
absl::Status SelfTest(const Kernel& kernel);

}  // namespace randen
