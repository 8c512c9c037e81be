// Dot products over GF(2^32 - 5), beside GF(2^16) with log tables, on the same bytes.
#include "core/shares/prime_field.h"

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "core/engine/substream.h"
#include "core/randen/dispatch.h"
#include "tests/tools/bench/measure.h"

namespace randen::bench {
namespace {

class BinaryField {
 public:
  BinaryField() {
    constexpr uint32_t kPolynomial = 0x1100b;
    uint32_t power = 1;
    for (uint32_t exponent = 0; exponent < kOrder; ++exponent) {
      log_[power] = exponent;
      // Twice over, so that a sum of logarithms needs no reduction.
      exp_[exponent] = exp_[exponent + kOrder] = power;
      power = power << 1 ^ (power >> 15) * kPolynomial;
    }
    CHECK_EQ(log_[1], 0) << "the polynomial is not primitive";
  }

  uint16_t Dot(std::span<const uint16_t> a, std::span<const uint16_t> b) const {
    uint16_t sum = 0;
    for (size_t i = 0; i < a.size(); ++i) {
      if (a[i] != 0 && b[i] != 0) sum ^= exp_[log_[a[i]] + log_[b[i]]];
    }
    return sum;
  }

 private:
  static constexpr uint32_t kOrder = 65535;

  uint16_t log_[kOrder + 1] = {};
  uint16_t exp_[2 * kOrder];
};

struct Operand {
  Operand(Stream& random, size_t bytes) : elements(bytes / 4), halves(bytes / 2) {
    for (prime_field::Element& element : elements) element = prime_field::RandomElement(random);
    std::memcpy(halves.data(), elements.data(), bytes);
  }

  std::vector<prime_field::Element> elements;
  std::vector<uint16_t> halves;
};

void Run() {
  const auto binary = std::make_unique<BinaryField>();
  const auto random = Substream(BestKernel(), RootNode(nullptr, "bench")).Open("bytes", 0);
  for (const size_t kib : {1, 64}) {
    const Operand a(*random, kib << 10), b(*random, kib << 10);
    Compare(
        "prime field", absl::StrCat("dot product, ", kib, " KiB"), kib << 10, "byte",
        {{"randen", [&] { benchmark::DoNotOptimize(prime_field::Dot(a.elements, b.elements)); }},
         {"GF(2^16) log tables",
          [&] { benchmark::DoNotOptimize(binary->Dot(a.halves, b.halves)); }}});
  }
}

}  // namespace
}  // namespace randen::bench

int main() { randen::bench::Run(); }
