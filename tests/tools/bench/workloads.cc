// The four workloads of the Randen paper (Wassenberg et al., section 7.3), at its sizes, through
// the standard generator interface.
#include <immintrin.h>
#include <openssl/rand.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "absl/log/check.h"
#include "core/engine/entropy.h"
#include "core/engine/fresh_engine.h"
#include "core/engine/session_engine.h"
#include "core/keys/secret.h"
#include "tests/tools/bench/measure.h"
#include "tests/tools/bench/pcg64.h"

namespace randen::bench {
namespace {

// An engine over anything that fills a small buffer.
template <class Source>
class Buffered {
 public:
  uint64_t operator()() {
    if (next_ == std::size(source_.words)) [[unlikely]]
      next_ = source_.Refill();
    return source_.words[next_++];
  }

 private:
  Source source_;
  uint32_t next_ = std::size(source_.words);
};

// Randen as published: one state, on AES-NI. conda-forge's Abseil has no AES instructions in it,
// which would make it a false baseline.
struct OneLaneRanden {
  OneLaneRanden() { CHECK_OK(OsEntropy(BytesOf(keys))); }

  [[gnu::noinline]] uint32_t Refill() {
    auto* const state = reinterpret_cast<__m128i*>(words);
    __m128i block[kBlocks];
    for (size_t j = 0; j < kBlocks; ++j) block[j] = state[j];
#pragma GCC unroll 17
    for (size_t round = 0; round < kRounds; ++round) {
      const __m128i* const key = keys + round * (kBlocks / 2);
      __m128i mixed[kBlocks];
      for (size_t i = 0; i < kBlocks; i += 2) {
        mixed[i] = block[i];
        mixed[i + 1] = _mm_aesenc_si128(_mm_aesenc_si128(block[i], key[i / 2]), block[i + 1]);
      }
      for (size_t j = 0; j < kBlocks; ++j) block[j] = mixed[kBlockShuffle[j]];
    }
    block[0] ^= state[0];
    for (size_t j = 0; j < kBlocks; ++j) state[j] = block[j];
    return 2;
  }

  alignas(64) uint64_t words[32] = {};
  __m128i keys[kRoundKeyBytes / kBlockBytes];
};

// The paper reads the OS's ChaCha20 and a CTR-DRBG through buffers of 256 bytes.
struct OsChaCha {
  uint32_t Refill() {
    CHECK_OK(OsEntropy(BytesOf(words)));
    return 0;
  }
  uint64_t words[32];
};

struct CtrDrbg {
  uint32_t Refill() {
    CHECK_EQ(RAND_bytes(BytesOf(words).data(), sizeof words), 1);
    return 0;
  }
  uint64_t words[32];
};

constexpr size_t kItems = 100'000;

// As in the paper, indices come from a multiplication and a shift.
template <class Engine>
uint32_t Below(Engine& engine, uint32_t bound) {
  return uint64_t{static_cast<uint32_t>(engine())} * bound >> 32;
}

struct Loop {
  template <class Engine>
  void operator()(Engine& engine, std::span<uint32_t>) const {
    uint64_t sum = 0;
    for (size_t i = 0; i < kItems; ++i) sum += engine();
    benchmark::DoNotOptimize(sum);
  }
};

struct FisherYates {
  template <class Engine>
  void operator()(Engine& engine, std::span<uint32_t> items) const {
    for (uint32_t i = kItems - 1; i > 0; --i) std::swap(items[i], items[Below(engine, i + 1)]);
  }
};

struct ReservoirSample {
  template <class Engine>
  void operator()(Engine& engine, std::span<uint32_t> items) const {
    constexpr uint32_t kKept = kItems / 5;
    // The extra slot takes what is not kept, which avoids a branch that can't be predicted.
    static uint32_t kept[kKept + 1];
    std::copy_n(items.begin(), kKept, kept);
    for (uint32_t i = kKept; i < kItems; ++i)
      kept[std::min(Below(engine, i + 1), kKept)] = items[i];
    benchmark::DoNotOptimize(kept);
  }
};

struct MonteCarloPi {
  static double Unit(uint64_t word) {
    const uint64_t exponent = 1022 - std::countl_zero(word);
    return std::bit_cast<double>(exponent << 52 | (word & ((uint64_t{1} << 52) - 1)));
  }
  template <class Engine>
  void operator()(Engine& engine, std::span<uint32_t>) const {
    size_t inside = 0;
    for (size_t i = 0; i < kItems; ++i) {
      const double x = Unit(engine()), y = Unit(engine());
      inside += x * x + y * y < 1;
    }
    benchmark::DoNotOptimize(inside);
  }
};

template <class Workload>
void CompareEngines(std::string_view name) {
  std::vector<uint32_t> items(kItems);
  std::iota(items.begin(), items.end(), 0);
  const auto on = [&]<class Engine>(std::string who, Engine&& engine) {
    return Contender{std::move(who),
                     [&items, engine = std::make_shared<Engine>(std::forward<Engine>(engine))] {
                       Workload()(*engine, items);
                     }};
  };
  std::vector<Contender> contenders = {
      on("randen", *SessionEngine::Create({.seed = "bench"})),
      on("our FreshEngine", *FreshEngine::Create()),
      on("one-lane Randen", Buffered<OneLaneRanden>()),
      on("PCG64", Pcg64()),
      on("mt19937_64", std::mt19937_64()),  // NOLINT(bugprone-random-generator-seed)
      on("ChaCha20 (getrandom)", Buffered<OsChaCha>()),
      on("CTR-DRBG (OpenSSL)", Buffered<CtrDrbg>()),
  };
#ifdef __cpp_lib_philox_engine
  contenders.push_back(on("Philox", std::philox4x64()));
#endif
  Compare("workloads", name, kItems, "item", contenders);
}

}  // namespace
}  // namespace randen::bench

int main() {
  namespace bench = randen::bench;
  bench::CompareEngines<bench::Loop>("loop");
  bench::CompareEngines<bench::FisherYates>("Fisher-Yates");
  bench::CompareEngines<bench::ReservoirSample>("reservoir");
  bench::CompareEngines<bench::MonteCarloPi>("Monte Carlo");
}
