// Times contenders side by side, and prints a JSON line for each, for report.py.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "benchmark/benchmark.h"

namespace randen::bench {

struct Contender {
  // "randen", or a peer's name.
  std::string who;
  std::function<void()> run;
};

inline void Report(std::string_view group, std::string_view name, std::string_view who, double ns,
                   std::string_view unit) {
  absl::PrintF(R"({"group": "%s", "case": "%s", "who": "%s", "ns": %.6g, "unit": "%s"})"
               "\n",
               group, name, who, ns, unit);
  std::fflush(stdout);
}

inline double TimeNanos(const Contender& contender, size_t repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < repeats; ++i) {
    contender.run();
    benchmark::ClobberMemory();
  }
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

// Each run does `units` of `unit`. The contenders take turns, so that a change in the machine's
// speed hits them all, and each one's best turn counts. BENCH_ONLY keeps the cases that contain it.
inline void Compare(std::string_view group, std::string_view name, double units,
                    std::string_view unit, const std::vector<Contender>& contenders) {
  const char* only = std::getenv("BENCH_ONLY");
  if (only != nullptr && !absl::StrContains(absl::StrCat(group, " ", name), only)) return;
  constexpr double kTurnNanos = 2e6, kNanosEach = 1e8;
  std::vector<size_t> repeats(contenders.size(), 1);
  for (size_t c = 0; c < contenders.size(); ++c) {
    while (TimeNanos(contenders[c], repeats[c]) < kTurnNanos) repeats[c] *= 2;
  }
  std::vector<double> best(contenders.size(), std::numeric_limits<double>::max());
  double spent = 0;
  for (int turn = 0; turn < 3 || spent < kNanosEach * contenders.size(); ++turn) {
    for (size_t c = 0; c < contenders.size(); ++c) {
      const double nanos = TimeNanos(contenders[c], repeats[c]);
      spent += nanos;
      best[c] = std::min(best[c], nanos / repeats[c] / units);
    }
  }
  for (size_t c = 0; c < contenders.size(); ++c) {
    Report(group, name, contenders[c].who, best[c], unit);
  }
}

}  // namespace randen::bench
