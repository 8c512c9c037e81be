#pragma once

#include <string>
#include <string_view>

#include "core/randen/dispatch.h"
#include "gtest/gtest.h"

namespace randen {

class KernelTest : public testing::TestWithParam<std::string_view> {
 protected:
  void SetUp() override {
    if (!FindKernel(GetParam()).ok()) GTEST_SKIP() << GetParam() << " can't run on this CPU";
  }

  static const Kernel& kernel() { return **FindKernel(GetParam()); }
};

}  // namespace randen

// Runs a KernelTest's TEST_Ps on every kernel, and reports those that the CPU lacks as skipped.
#define RANDEN_ON_EVERY_KERNEL(suite)                                \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(kKernelNames), \
                           [](const auto& info) { return std::string(info.param); })
