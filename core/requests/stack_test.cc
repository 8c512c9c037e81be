// WipeStack clears a fixed depth. This checks that no kind of draw goes deeper.
#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "core/requests/drawer.h"
#include "core/requests/rpcs.h"
#include "core/testing/kernels.h"
#include "core/testing/own_stack.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace randen {
namespace {

// Parameters that lead each sampler down each of its main paths.
constexpr std::string_view kNumbers[] = {
    "integer {max: 999}",
    "integer {max: 1000000000000}",
    "uniform {max: 2}",
    "normal {stddev: 1}",
    "exponential {rate: 1}",
    "bernoulli {p: 0.3}",
    "lognormal {mu: 0 sigma: 1}",
    "gamma {shape: 0.5 scale: 1}",
    "beta {alpha: 0.5 beta: 5}",
    "student_t {df: 5}",
    "weibull {shape: 2 scale: 1}",
    "pareto {shape: 3 scale: 1}",
    "laplace {location: 0 scale: 1}",
    "gumbel {location: 0 scale: 1}",
    "triangular {min: 0 mode: 1 max: 4}",
    "truncated_normal {mean: 0 stddev: 1 min: 5 max: 6}",
    "poisson {mean: 4}",
    "poisson {mean: 200}",
    "poisson {mean: 1e7}",
    "binomial {n: 20 p: 0.3}",
    "binomial {n: 1000 p: 0.3}",
    "binomial {n: 100000000 p: 0.3}",
    "geometric {p: 0.1}",
    "negative_binomial {n: 5 p: 0.3}",
    "negative_binomial {n: 5 p: 0.003}",
    "hypergeometric {good: 30 bad: 70 draws: 10}",
    "hypergeometric {good: 3000 bad: 7000 draws: 1000}",
    "hypergeometric {good: 30000000 bad: 70000000 draws: 10000000}",
    "zipf {exponent: 1.5 max: 1000000}",
    "discrete_laplace {scale: 10}",
    "discrete_gaussian {sigma: 10}",
    "dirichlet {alpha: [0.5, 4]}",
    "multinomial {n: 1000000 p: [0.00001, 0.0003, 0.5, 0.49969]}",
    "multivariate_normal {mean: [0, 0] covariance: [1, 0.5, 0.5, 1]}",
};

// The same draw with its last parameter as a column, which takes other and deeper paths.
AnyRequest WithColumn(AnyRequest any) {
  v1::GetNumbersRequest& request = *any.mutable_get_numbers();
  const auto* const chosen =
      request.GetDescriptor()->FindFieldByNumber(request.distribution_case());
  auto& distribution = *request.GetReflection()->MutableMessage(&request, chosen);
  const auto& reflection = *distribution.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> given;
  reflection.ListFields(distribution, &given);
  std::erase_if(given, [](const auto* field) { return field->is_repeated(); });
  if (given.empty()) return any;
  const auto* const field = given.back();
  v1::GetNumbersRequest::Column& column = *request.add_each();
  column.set_parameter(field->name());
  for (uint64_t i = 0; i < request.count(); ++i) {
    field->cpp_type() == field->CPPTYPE_INT64
        ? column.add_integers(reflection.GetInt64(distribution, field))
        : column.add_reals(reflection.GetDouble(distribution, field));
  }
  reflection.ClearField(&distribution, field);
  return any;
}

std::vector<AnyRequest> EveryKindOfDraw() {
  std::vector<std::string> draws = {
      "get_bytes {size: 5000}",
      "get_bytes {size: 5000 key_grade: true}",
      "get_tokens {count: 600 text {}}",
      "get_tokens {count: 600 uuid {}}",
      "get_tokens {session {seed: 's'} offset: 3 count: 600 text {}}",
      "shuffle {size: 5000}",
      "sample {population: 1000000000000 count: 600}",
      "sample {population: 1000 count: 600 with_replacement: true}",
      "sample {weights: [1, 2, 3] count: 2}",
      "sample {weights: [1, 2, 3] count: 600 with_replacement: true}",
      "permute {session {seed: 's'} size: 1000000000000 count: 600}",
      "assign {session {seed: 's'} units: 'u' arms {name: 'a' weight: 1}}",
      "get_numbers {session {seed: 's' generator: GENERATOR_TRIVIUM} offset: 3 normal {}}",
  };
  for (const std::string_view numbers : kNumbers) {
    for (const char* slice : {"count: 1", "count: 600 session {seed: 's'} offset: 3",
                              "session {seed: 's'} units: ['u', '7']"}) {
      draws.push_back(absl::StrCat("get_numbers {", numbers, " ", slice, "}"));
    }
  }
  std::vector<AnyRequest> requests;
  for (const std::string& text : draws) {
    CHECK(google::protobuf::TextFormat::ParseFromString(text, &requests.emplace_back())) << text;
    if (requests.back().get_numbers().has_count()) requests.push_back(WithColumn(requests.back()));
  }
  return requests;
}

// Runs `work` on a stack of our own, and returns that from the deepest byte that was written.
std::string StackAfter(std::function<void()> work) {
  constexpr char kUntouched = '\xa5';
  std::string stack(256 << 10, kUntouched);
  RunOnStack(stack, std::move(work));
  return stack.substr(stack.find_first_not_of(kUntouched));
}

using Draws = KernelTest;
RANDEN_ON_EVERY_KERNEL(Draws);

TEST_P(Draws, UseNoStackBelowWhatTheyWipe) {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  GTEST_SKIP() << "a sanitizer changes the stack";
#endif
  const Drawer drawer({.fresh = std::make_shared<const FreshStreams>(kernel())});
  for (const AnyRequest& any : EveryKindOfDraw()) {
    const std::string text = any.ShortDebugString().substr(0, 200);
    absl::Status status;
    const std::string stack = StackAfter([&] {
      AnyResult result;
      status = VisitRequest(any, [&](const auto& request) {
        return drawer.CheckAndAnswer(request, ResponseIn(result, request));
      });
    });
    ASSERT_EQ(status, absl::OkStatus()) << text;
    // The deepest part is all zeros, but for the frames of the functions that wrote them.
    constexpr ptrdiff_t kPart = 4096, kWipersFrames = 128;
    EXPECT_GE(std::count(stack.begin(), stack.begin() + kPart, '\0'), kPart - kWipersFrames)
        << text;
  }
}

}  // namespace
}  // namespace randen
