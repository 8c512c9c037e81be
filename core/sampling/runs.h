// The common shape of samplers that nearly always turn one word into one value: do a run of words
// at once in vectors, and go one by one only if a word in it needs more.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "core/randen/vectorized.h"
#include "core/sampling/blocks.h"
#include "core/sampling/words.h"

// Vectors only ever pass between functions that are inlined.
#pragma GCC diagnostic ignored "-Wpsabi"

// Comparing two runs gives a run of masks on POWER too, but there Clang warns of another dialect.
#if defined(__powerpc64__)
#pragma clang diagnostic ignored "-Wdeprecated-altivec-src-compat"
#endif

namespace randen {

inline constexpr size_t kRun = 8;

template <class T>
using Run [[gnu::vector_size(kRun * sizeof(T))]] = T;

template <class T>
RANDEN_INLINE inline Run<T> LoadRun(const T* from) {
  Run<T> run;
  std::memcpy(&run, from, sizeof run);
  return run;
}

template <class T, class Vector>
RANDEN_INLINE inline void StoreRun(const Vector& run, T* to) {
  const auto converted = __builtin_convertvector(run, Run<T>);
  std::memcpy(to, &converted, sizeof converted);
}

// Takes the result of comparing runs.
template <class Mask>
RANDEN_INLINE inline bool NoneOf(const Mask& mask) {
  auto any = mask[0];
  for (size_t i = 1; i < kRun; ++i) any |= mask[i];
  return any >= 0;
}

// `one(words)` returns the next value, and is the sampler's definition. `run(from, to)` does kRun
// words at once; it returns false unless it is sure that each makes a value by itself.
template <class Word, class Value, class RunFunction, class One>
absl::Status DrawInRuns(Stream& stream, uint64_t offset, std::span<Value> out, RunFunction run,
                        One one) {
  return DrawInBlocks<Word>(stream, offset, out, [&](Words<Word>& words, std::span<Value> values) {
    while (!values.empty()) {
      const std::span<const Word> ahead = words.Peek();
      const size_t size = std::min(ahead.size(), values.size());
      size_t done;
      Vectorized(words.kernel(), [&]() RANDEN_INLINE {
        // Copies, so that stores to `to` can't be taken to change them.
        const RunFunction run_copy = run;
        const Word* const from = ahead.data();
        Value* const to = values.data();
        size_t i = 0;
        for (const size_t end = size / kRun * kRun; i != end && run_copy(from + i, to + i);)
          i += kRun;
        done = i;
      });
      words.Skip(done);
      for (const size_t end = std::min(done + kRun, size); done < end;) values[done++] = one(words);
      values = values.subspan(done);
    }
  });
}

}  // namespace randen
