// Bitsliced Trivium, set-up included, beside the usual one that makes 64 bits of one instance at
// once.
#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "core/engine/substream.h"
#include "core/randen/dispatch.h"
#include "tests/tools/bench/measure.h"

namespace randen::bench {
namespace {

// With a zero key and IV.
class WordwiseTrivium {
 public:
  WordwiseTrivium() {
    uint64_t warm_up[1152 / 64];
    Fill(warm_up);
  }

  void Fill(std::span<uint64_t> out) {
    Register a = a_, b = b_, c = c_;
    for (uint64_t& word : out) {
      const uint64_t t1 = a[66] ^ a[93], t2 = b[69] ^ b[84], t3 = c[66] ^ c[111];
      word = t1 ^ t2 ^ t3;
      const uint64_t into_a = t3 ^ (c[109] & c[110]) ^ a[69];
      const uint64_t into_b = t1 ^ (a[91] & a[92]) ^ b[78];
      const uint64_t into_c = t2 ^ (b[82] & b[83]) ^ c[87];
      a = {a.newer, into_a}, b = {b.newer, into_b}, c = {c.newer, into_c};
    }
    a_ = a, b_ = b, c_ = c;
  }

 private:
  // The last 128 bits that were fed to it.
  struct Register {
    // What cell n holds in each of the next 64 rounds.
    uint64_t operator[](int n) const {
      uint64_t early = older >> (128 - n);
      // Keeps the compiler from SHLD, which would slow this peer down on AMD's CPUs.
      asm("" : "+r"(early));
      return early | newer << (n - 64);
    }
    uint64_t older = 0, newer = 0;
  };

  Register a_, b_, c_ = {.older = 0b111 << (128 - 111)};
};

// An addition that waits for the last takes one cycle, whatever the clock rate.
void MeasureCycle() {
  constexpr size_t kLoops = 1000, kAdds = 64;
  const auto add = [] {
    uint64_t sum = 1;
    for (size_t i = 0; i < kLoops; ++i) {
      asm volatile(".rept %c1\n add %0, %0\n .endr" : "+r"(sum) : "i"(kAdds));
    }
  };
  Compare("clock", "cycle", kLoops * kAdds, "cycle", {{"cpu", add}});
}

void Run() {
  alignas(64) static std::array<uint64_t, (256 << 10) / 8> words;
  WordwiseTrivium wordwise;
  wordwise.Fill(words);
  CHECK_EQ(words[0], 0x1b05'5958'26bf'e0fb) << "the peer doesn't give eSTREAM's value";

  MeasureCycle();
  const NodeKey node = RootNode(nullptr, "bench");
  for (const Kernel* kernel : AvailableKernels()) {
    const std::unique_ptr<Stream> stream =
        Substream(*kernel, node, Generator::kTrivium).Open("bytes", 0);
    Compare("trivium", absl::StrCat("256 KiB, ", kernel->name), sizeof words, "byte",
            {{"randen", [&] { stream->Fill(BytesOf(words)); }},
             {"64-bit word-wise", [&] { wordwise.Fill(words); }}});
  }
  const Substream substream(BestKernel(), node, Generator::kTrivium);
  Compare("trivium", "new draw of 32 bytes", 1, "draw",
          {{"randen", [&] { substream.Open("bytes", 1)->Fill(BytesOf(words).first(32)); }}});
}

}  // namespace
}  // namespace randen::bench

int main() { randen::bench::Run(); }
