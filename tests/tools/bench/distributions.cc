// Times draws for distributions.py, which takes turns between this program and the peers.
//
//   draw COUNT QUESTION   chooses what to draw
//   time REPEATS          draws it that often, and prints the seconds of CPU time
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <functional>
#include <iostream>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "core/engine/substream.h"
#include "core/randen/dispatch.h"
#include "tests/long/cross/questions.h"

namespace randen::bench {
namespace {

// Every run is a new draw. It checks its arguments, derives its key and builds its tables.
template <class Value>
std::function<void()> Drawing(const std::shared_ptr<questions::NumbersQuestion>& question,
                              size_t count) {
  static const Substream substream(BestKernel(), RootNode(nullptr, "bench"));
  std::vector<Value> out(count * question->Check(count).width());
  return [=, draw = uint64_t{0}]() mutable {
    const Numbers numbers = question->Check(count);
    const auto stream = substream.Open(numbers.distribution().name, ++draw);
    CHECK_OK(numbers.Draw(*stream, 0, std::span(out)));
  };
}

std::function<void()> ReadDraw() {
  const size_t count = questions::Number();
  const auto question = std::make_shared<questions::NumbersQuestion>();
  return question->Check(count).distribution().gives_reals() ? Drawing<double>(question, count)
                                                             : Drawing<int64_t>(question, count);
}

}  // namespace
}  // namespace randen::bench

int main() {
  std::ios::sync_with_stdio(false);
  std::function<void()> chosen;
  for (std::string command; std::cin >> command;) {
    if (command == "draw") {
      chosen = randen::bench::ReadDraw();
    } else {
      uint64_t repeats = randen::questions::Number();
      const std::clock_t start = std::clock();
      while (repeats-- > 0) chosen();
      std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << '\n' << std::flush;
    }
  }
}
