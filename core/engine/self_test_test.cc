#include "core/engine/self_test.h"

#include "core/randen/dispatch.h"
#include "gtest/gtest.h"

namespace randen {
namespace {

TEST(SelfTest, PassesOnEveryKernel) {
  for (const Kernel* kernel : AvailableKernels()) EXPECT_EQ(SelfTest(*kernel), absl::OkStatus());
}

TEST(SelfTest, CatchesAKernelThatIsOneBitWrong) {
  Kernel broken = BestKernel();
  broken.generate = [](const RoundKeys& keys, Lanes& lanes, uint8_t* out, size_t steps) {
    BestKernel().generate(keys, lanes, out, steps);
    lanes.block[0][3][15] ^= 1;
  };
  EXPECT_EQ(SelfTest(broken).code(), absl::StatusCode::kInternal);
}

}  // namespace
}  // namespace randen
