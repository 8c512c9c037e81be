#include "core/sampling/sip_lanes.h"

#include <sodium.h>

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "core/keys/secret.h"
#include "core/testing/kernels.h"

namespace randen {
namespace {

using enum SipLanes::Spelling;

constexpr uint8_t kKey[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

std::vector<uint64_t> BySodium(const std::vector<std::string>& texts) {
  std::vector<uint64_t> hashes(texts.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    crypto_shorthash_siphash24(BytesOf(hashes[i]).data(),
                               reinterpret_cast<const uint8_t*>(texts[i].data()), texts[i].size(),
                               kKey);
  }
  return hashes;
}

std::vector<uint64_t> InLanes(const Kernel& kernel, const Units& units,
                              SipLanes::Spelling spelling) {
  std::vector<uint64_t> hashes(units.size());
  for (size_t first = 0; first < units.size(); first += SipLanes::kMaxUnits) {
    const size_t size = std::min(SipLanes::kMaxUnits, units.size() - first);
    SipLanes(kernel, units.Slice(first, size), spelling).Hash(kKey, &hashes[first]);
  }
  return hashes;
}

class SipLanesTest : public KernelTest {};
RANDEN_ON_EVERY_KERNEL(SipLanesTest);

TEST_P(SipLanesTest, TextsOfMixedLengthsHashAsInSodium) {
  std::vector<std::string> texts;
  for (size_t i = 0; i < 301; ++i) {
    std::string& text = texts.emplace_back(i * 37 % 70, 0);
    for (size_t j = 0; j < text.size(); ++j) text[j] = static_cast<char>(i + 29 * j);
  }
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  EXPECT_EQ(InLanes(kernel(), Units(views), kText), BySodium(texts));
}

TEST_P(SipLanesTest, AnIntegerStandsForItsDecimalText) {
  std::vector<int64_t> numbers = {std::numeric_limits<int64_t>::min(),
                                  std::numeric_limits<int64_t>::max()};
  for (uint64_t power = 1; power <= 1'000'000'000'000'000'000; power *= 10) {
    const auto n = static_cast<int64_t>(power);
    numbers.insert(numbers.end(), {n - 1, n, n + 1, -n, n / 7, 9 * n});
  }
  for (int64_t i = 0; i < 10'000; ++i) numbers.push_back(i * 1'0001'0001'0001 >> i % 3 * 20);
  std::vector<std::string> texts(numbers.size());
  std::ranges::transform(numbers, texts.begin(), [](int64_t n) { return std::to_string(n); });
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  EXPECT_EQ(InLanes(kernel(), Units(numbers), kText), BySodium(texts));
  EXPECT_EQ(InLanes(kernel(), Units(numbers), kBinary), InLanes(kernel(), Units(views), kBinary));
}

}  // namespace
}  // namespace randen
