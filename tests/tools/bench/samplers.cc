// The samplers. NumPy's figures for the same cases come from numpy_peer.py.
#include <algorithm>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "core/engine/substream.h"
#include "core/randen/dispatch.h"
#include "core/sampling/experiment.h"
#include "core/sampling/fisher_yates.h"
#include "core/sampling/integers.h"
#include "core/sampling/orders.h"
#include "core/sampling/text.h"
#include "core/sampling/uniform.h"
#include "core/sampling/weighted.h"
#include "core/sampling/weighted_subset.h"
#include "core/sampling/ziggurat.h"
#include "tests/tools/bench/measure.h"
#include "tests/tools/bench/pcg64.h"

namespace randen::bench {
namespace {

const Substream& Source() {
  static const Substream substream(BestKernel(), RootNode(nullptr, "bench"));
  return substream;
}

// Every run is a new draw, set-up included, so that no branch predictor can learn it.
template <class Value, class Draw>
void Time(std::string_view group, std::string_view name, size_t count, Draw draw) {
  std::vector<Value> out(count);
  uint64_t number = 0;
  Compare(group, absl::StrCat(name, ", ", count), count, "value",
          {{"randen", [&] { CHECK_OK(draw(*Source().Open("bench", ++number), std::span(out))); }}});
}

// The limit: the swaps of a shuffle, with their partners drawn beforehand.
Contender SwapsAlone(Words<uint64_t>& words, std::span<uint32_t> items) {
  std::vector<uint32_t> partners;
  ForEachSwap(words, items.size(), items.size(), [&](size_t, size_t j) { partners.push_back(j); });
  return {"swaps alone", [items, partners = std::move(partners)] {
            for (size_t i = 0; i < partners.size(); ++i) std::swap(items[i], items[partners[i]]);
          }};
}

void CompareShuffles() {
  const auto stream = Source().Open("shuffle", 0);
  Words<uint64_t> words(*stream);
  Pcg64 pcg;
  for (const size_t size : {52, 1003, 30'011, 100'000, 1'000'000, 10'000'019, 50'000'000}) {
    std::vector<uint32_t> items(size);
    std::iota(items.begin(), items.end(), 0);
    std::vector<Contender> contenders = {
        {"randen", [&] { Shuffle(words, std::span(items)); }},
        {"std::shuffle on PCG64", [&] { std::shuffle(items.begin(), items.end(), pcg); }}};
    if (size <= 1'000'000) contenders.push_back(SwapsAlone(words, items));
    Compare("shuffle", absl::StrCat(size), size, "item", contenders);
  }
}

void TimeNumbers(size_t count) {
  // The limit for all that take a word a value.
  Time<uint64_t>("numbers", "the stream's words alone", count, [](Stream& s, auto out) {
    s.Fill({reinterpret_cast<uint8_t*>(out.data()), out.size_bytes()});
    return absl::OkStatus();
  });
  for (const int64_t bound : {6LL, 1'000'000'000LL, 1'000'000'000'000LL}) {
    Time<int64_t>("numbers", absl::StrCat("integers below ", bound), count,
                  [=](Stream& s, auto out) { return DrawIntegers(s, 0, bound - 1, 0, out); });
  }
  const auto reals = [=](std::string_view name, auto draw) {
    Time<double>("numbers", name, count, draw);
  };
  reals("uniform", [](Stream& s, auto out) { return DrawUniform(s, 0, 1, 0, out); });
  reals("uniform from -3 to 7", [](Stream& s, auto out) { return DrawUniform(s, -3, 7, 0, out); });
  reals("normal", [](Stream& s, auto out) { return DrawNormal(s, 0, 1, 0, out); });
  reals("exponential", [](Stream& s, auto out) { return DrawExponential(s, 1, 0, out); });
  Time<int64_t>("numbers", "Bernoulli", count,
                [](Stream& s, auto out) { return DrawBernoulli(s, 0.3, 0, out); });
}

void TimeWeighted(size_t size, size_t with_replacement, size_t without) {
  std::vector<double> weights(size);
  CHECK_OK(DrawUniform(*Source().Open("weights", 0), 0, 1, 0, weights));
  Time<uint32_t>("weighted", absl::StrCat("with replacement from ", size), with_replacement,
                 [&](Stream& s, auto out) { return DrawWeighted(s, weights, 0, out); });
  Time<uint32_t>("weighted", absl::StrCat("without replacement from ", size), without,
                 [&](Stream& s, auto out) { return DrawWeightedSubset(s, weights, 0, out); });
}

void TimeOthers() {
  for (const size_t count : {52, 100'000, 1'000'000}) {
    Time<uint64_t>("others", "sample from 10^12", count,
                   [](Stream& s, auto out) { return DrawSubset(s, 1'000'000'000'000, 0, out); });
    Time<uint64_t>("others", "slice of a permutation of 2·10^9", count, [](Stream& s, auto out) {
      return DrawPermutation(s, 2'000'000'000, 1'000'000'007, out);
    });
  }
  const auto keep = [](std::string_view token) { benchmark::DoNotOptimize(token); };
  const Alphabet alphabet = *Alphabet::Parse(Alphabet::kAlphanumeric);
  Time<char>("others", "tokens of 32 letters", 10'000,
             [&](Stream& s, auto out) { return DrawText(s, alphabet, 32, 0, out.size(), keep); });
  Time<char>("others", "UUIDs", 10'000,
             [&](Stream& s, auto out) { return DrawUuids(s, 0, out.size(), keep); });

  std::vector<std::string> names(10'000);
  for (size_t i = 0; i < names.size(); ++i) names[i] = absl::StrCat("user-", i);
  const std::vector<std::string_view> units(names.begin(), names.end());
  Time<uint32_t>("others", "assign to 2 arms", units.size(), [&](Stream& s, auto out) {
    const Experiment::Arm arms[] = {{"a", 1}, {"b", 2}};
    Experiment::Create(s, arms)->Assign(units, out);
    return absl::OkStatus();
  });
}

}  // namespace
}  // namespace randen::bench

int main() {
  using namespace randen::bench;  // NOLINT(google-build-using-namespace)
  CompareShuffles();
  for (const size_t count : {52, 10'007, 1'000'000, 10'000'000}) TimeNumbers(count);
  TimeWeighted(52, 1'000'000, 5);
  TimeWeighted(10'007, 10'007, 5003);
  TimeWeighted(1'000'000, 1'000'000, 100'000);
  TimeOthers();
}
