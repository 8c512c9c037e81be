// What only a real daemon can show: slices that fit gRPC's limits, restarts, stalls and forks.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cpp/client.h"
#include "client/cpp/test_support.h"
#include "core/engine/substream.h"
#include "core/randen/dispatch.h"
#include "core/sampling/orders.h"
#include "core/sampling/text.h"
#include "core/sampling/weighted.h"
#include "core/sampling/ziggurat.h"
#include "core/testing/status.h"

namespace randen {
namespace {

using enum absl::StatusCode;

const Session kSession = {.seed = "remote"};

// The session's stream straight from core, where nothing is sliced.
std::unique_ptr<Stream> Direct(std::string_view purpose) {
  return Substream(BestKernel(), Unwrap(ResolveNode(kSession, {}))).Open(purpose, 0);
}

TEST(Remote, SlicesJoinUpToWhatCoreGivesAtOnce) {
  const TestDaemon daemon;
  const Draw draw = daemon.Connect().With(kSession);
  constexpr uint64_t kCount = 1'100'003, kOffset = 7;

  std::vector<double> reals(kCount);
  ASSERT_TRUE(DrawNormal(*Direct("normal"), 0, 1, kOffset, reals).ok());
  EXPECT_TRUE(Unwrap(draw.Normal().Take(kCount, kOffset)) == reals);

  std::vector<uint64_t> indices(kCount);
  ASSERT_TRUE(DrawShuffle<uint64_t>(*Direct("shuffle"), 1ULL << 40, kOffset, indices).ok());
  EXPECT_TRUE(Unwrap(draw.ShuffledIndices(1ULL << 40).Take(kCount, kOffset)) == indices);
  ASSERT_TRUE(DrawSubset<uint64_t>(*Direct("sample"), 2'000'000, kOffset, indices).ok());
  EXPECT_TRUE(Unwrap(draw.SampledIndices(2'000'000).Take(kCount, kOffset)) == indices);
  const std::vector<double> weights(1'000'000, 0.5);
  ASSERT_TRUE(DrawWeighted<uint64_t>(*Direct("sample"), weights, kOffset, indices).ok());
  EXPECT_TRUE(Unwrap(draw.WeightedIndices(weights, Replacement::kWith).Take(kCount, kOffset)) ==
              indices);

  std::vector<std::string> uuids;
  const auto add = [&](std::string_view uuid) { uuids.emplace_back(uuid); };
  ASSERT_TRUE(DrawUuids(*Direct("uuid"), kOffset, 150'000, add).ok());
  EXPECT_TRUE(Unwrap(draw.Uuids().Take(150'000, kOffset)) == uuids);

  std::string bytes(5'000'000, 0);
  Direct("bytes")->Fill({reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()});
  EXPECT_TRUE(Unwrap(draw.Bytes(bytes.size() - kOffset, kOffset)) == bytes.substr(kOffset));
}

TEST(Remote, UnitsPastTheRequestLimitAreSliced) {
  const TestDaemon daemon;
  const Experiment::Arm arms[] = {{"a", 1}, {"b", 2}};
  std::vector<std::string> names(3000);
  for (size_t i = 0; i < names.size(); ++i) names[i] = absl::StrCat(std::string(4000, 'u'), i);
  const std::vector<std::string_view> units(names.begin(), names.end());
  std::vector<uint32_t> expected(units.size());
  Unwrap(Experiment::Create(*Direct("assign"), arms)).Assign(units, expected);
  EXPECT_TRUE(
      std::ranges::equal(Unwrap(daemon.Connect().With(kSession).Assign(units, arms)), expected));
}

TEST(Remote, AFreshShufflePastOneReplyIsOnePermutation) {
  for (const std::string_view sessions : {"all", "off"}) {
    const TestDaemon daemon({}, sessions);
    std::vector<uint32_t> sorted(1'000'001);
    std::iota(sorted.begin(), sorted.end(), 0);
    std::vector<uint32_t> first = sorted, second = sorted;
    ASSERT_EQ(daemon.Connect().Fresh().Shuffle(first), absl::OkStatus());
    ASSERT_EQ(daemon.Connect().Fresh().Shuffle(second), absl::OkStatus());
    EXPECT_TRUE(first != second);
    std::vector<bool> seen(sorted.size());
    for (const uint32_t item : first) seen[item] = true;
    EXPECT_EQ(std::ranges::count(seen, true), std::ssize(sorted));
  }
}

TEST(Remote, AGigabyteStreamSurvivesAKillAndARestart) {
  TestDaemon daemon;
  constexpr uint64_t kSize = 1'000'000'000;
  const std::unique_ptr<Stream> unbroken = Direct("bytes");
  std::vector<uint8_t> expected;
  uint64_t got = 0, wrong_pieces = 0;
  const auto compare = [&](std::span<const char> piece) {
    if (got < kSize / 2 && got + piece.size() >= kSize / 2) {
      daemon.Kill();
      daemon.Start();
    }
    got += piece.size();
    expected.resize(std::max(expected.size(), piece.size()));
    unbroken->Fill({expected.data(), piece.size()});
    wrong_pieces += std::memcmp(expected.data(), piece.data(), piece.size()) != 0;
    return absl::OkStatus();
  };
  EXPECT_EQ(daemon.Connect().With(kSession).StreamBytes().ForEach({.count = kSize}, compare),
            absl::OkStatus());
  EXPECT_EQ(got, kSize);
  EXPECT_EQ(wrong_pieces, 0U);
}

TEST(Remote, ACallIsRetriedAcrossARestart) {
  TestDaemon daemon;
  const Draw draw = daemon.Connect().With(kSession);
  const std::string before = Unwrap(draw.Bytes(16));
  daemon.Kill();
  daemon.Start();
  EXPECT_EQ(Unwrap(draw.Bytes(16)), before);
}

TEST(Remote, AFrozenOrDeadServerEndsInAnError) {
  TestDaemon daemon;
  const Client patient = daemon.Connect();
  ASSERT_TRUE(patient.GetInfo().ok());
  const Client hasty = daemon.Connect({.timeout = absl::Milliseconds(100)});
  daemon.Freeze();
  EXPECT_THAT(hasty.Fresh().Bytes(1), FailsWith(kDeadlineExceeded, "server unix:"));
  EXPECT_THAT(hasty.Fresh().StreamBytes().Take(1), FailsWith(kDeadlineExceeded, ""));
  EXPECT_THAT(hasty.CheckHealth(), FailsWith(kDeadlineExceeded, ""));
  daemon.Kill();
  const Client impatient = daemon.Connect({.timeout = absl::Hours(1), .wait_for_server = false});
  EXPECT_THAT(impatient.Fresh().Bytes(1), FailsWith(kUnavailable, "server unix:"));
}

TEST(Remote, ASinksErrorEndsAnEndlessStream) {
  const TestDaemon daemon;
  const auto stop = [](std::span<const char>) { return absl::UnavailableError("enough"); };
  EXPECT_EQ(daemon.Connect().Fresh().StreamBytes().ForEach({}, stop),
            absl::UnavailableError("enough"));
}

TEST(Remote, AForkedChildIsRefusedAndTheParentGoesOn) {
  const TestDaemon daemon;
  std::optional<Client> client = daemon.Connect();
  ASSERT_TRUE(client->GetInfo().ok());
  EXPECT_TRUE(HoldsInChild([&] {
    const absl::Status status = client->Fresh().Bytes(1).status();
    client.reset();
    return testing::Value(status, FailsWith(kFailedPrecondition, "fork"));
  }));
  EXPECT_EQ(client->CheckHealth(), absl::OkStatus());
}

}  // namespace
}  // namespace randen
