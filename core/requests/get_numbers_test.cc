#include <memory>

#include "core/randen/dispatch.h"
#include "core/requests/drawer.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

// Whether answering a fresh request runs Randen. The key-grade generator never does.
bool RunsRanden(v1::GetNumbersRequest request) {
  static bool ran;
  static const Kernel kWatched = [] {
    Kernel kernel = BestKernel();
    kernel.generate = [](const RoundKeys& keys, Lanes& lanes, uint8_t* out, size_t steps) {
      ran = true;
      BestKernel().generate(keys, lanes, out, steps);
    };
    return kernel;
  }();
  ran = false;
  const Drawer drawer({.fresh = std::make_shared<const FreshStreams>(kWatched)});
  request.set_count(100);
  v1::GetNumbersResponse response;
  EXPECT_EQ(drawer.Answer(request, Drawer::Check(request).value(), response), absl::OkStatus());
  EXPECT_EQ(response.integers_size(), 100);
  return ran;
}

TEST(GetNumbers, FreshPrivacyNoiseComesFromTheKeyGradeGenerator) {
  v1::GetNumbersRequest request;
  request.mutable_poisson()->set_mean(3);
  EXPECT_TRUE(RunsRanden(request));
  request.mutable_discrete_laplace()->set_scale(3);
  EXPECT_FALSE(RunsRanden(request));
  request.mutable_discrete_gaussian()->set_sigma(3);
  EXPECT_FALSE(RunsRanden(request));
}

}  // namespace
}  // namespace randen
