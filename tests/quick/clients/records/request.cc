// The request of tests/long/conformance/test_records.py.
#include <cstdint>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_join.h"
#include "client/cpp/rng.h"

int main(int argc, char** argv) {
  QCHECK_EQ(argc, 3) << "usage: request seed|replay TEXT";
  using randen::Rng;
  const bool from_seed = std::string_view(argv[1]) == "seed";
  const Rng rng = (from_seed ? Rng::FromSeed(argv[2]) : Rng::Replay(argv[2])).value();
  std::vector<std::string> cards = {"A", "K", "Q", "J"};
  QCHECK_OK(rng.Child("stół").Child("deck").Shuffle(cards));
  std::cout << absl::StrJoin(cards, "") << '\n';
  std::cout << rng.Choice(cards).value() << '\n';
  std::cout << rng.Choice(cards, std::vector<double>{1, 2, 3, 0.5}).value() << '\n';
  std::cout << absl::StrJoin(rng.Sample(cards, 2).value(), "") << '\n';
  std::cout << rng.Integer(-5, 1'000'000'000'000).value() << '\n';
  std::cout << static_cast<int64_t>(rng.Normal(100, 15).value() * 1e12) << '\n';
  std::cout << std::boolalpha << rng.Bernoulli(0.5).value() << '\n';
  std::cout << rng.Number<int64_t>("poisson", {40}).value() << '\n';
  std::cout << rng.Uuid().value() << '\n';
  std::cout << rng.Text(8, "abc").value() << '\n';
  QCHECK_OK(rng.Finish());
  std::cout << rng.ExportRecord() << '\n';
}
