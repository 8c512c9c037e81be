#include "client/cpp/rng.h"

#include <algorithm>
#include <deque>
#include <fstream>
#include <future>
#include <memory>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cpp/test_support.h"
#include "core/testing/status.h"

namespace randen {
namespace {

using enum absl::StatusCode;
using testing::ElementsAre;
using testing::StartsWith;

const std::string kKey(64, '7');

// One of each method.
std::string Play(const Rng& rng) {
  std::deque<std::string> deck = {"ace", "king", "queen", "jack"};
  EXPECT_EQ(rng.Child("deck").Shuffle(deck), absl::OkStatus());
  const std::vector<double> weights = {0, 1, 2, 3};
  std::string out = deck[0];
  const auto add = [&](const auto& result) { absl::StrAppend(&out, " ", Unwrap(result)); };
  add(rng.Integer(1, 6));
  add(rng.Uniform());
  add(rng.Normal(5, 2));
  add(rng.Exponential());
  add(rng.Bernoulli(0.5));
  add(rng.Number<int64_t>("binomial", {20, 0.3}));
  add(rng.Number<float>("gamma", {2}));
  add(rng.Bytes(20));
  add(rng.Text());
  add(rng.Text(3, {"yes", "no"}));
  add(rng.Uuid());
  add(rng.Choice(deck, weights));
  absl::StrAppend(&out, Unwrap(rng.Sample(deck, 2))[1]);
  absl::StrAppend(&out, Unwrap(rng.Numbers<double>("dirichlet", {weights}, 2))[7]);
  absl::StrAppend(&out, Unwrap(rng.Engine())());
  return out;
}

TEST(Rng, FromSeedIsTheSessionsRng) {
  const TestDaemon daemon;
  const Rng local = Unwrap(Rng::FromSeed("demo"));
  const Rng fetched = Unwrap(daemon.Connect().rng({.seed = "demo"}));
  EXPECT_EQ(Play(local), Play(fetched));
  EXPECT_EQ(local.record(), fetched.record());
  EXPECT_NE(Play(local), Play(Unwrap(Rng::FromSeed("demo"))));
}

TEST(Rng, ALoggedRecordReplaysOnceItIsExported) {
  const TestDaemon daemon(kKey);
  const Client client = daemon.Connect();
  const Rng rng = Unwrap(client.rngs().Next());
  const std::string values = Play(rng);
  EXPECT_THAT(rng.record(), StartsWith("randen-record1." + rng.token() + "."));
  EXPECT_THAT(Rng::Replay(rng.record()), FailsWith(kFailedPrecondition, "record export"));
  EXPECT_THAT(Client::InProcess().ExportRecord(rng.record()),
              FailsWith(kFailedPrecondition, "key"));
  const std::string exported = Unwrap(client.ExportRecord(rng.record()));
  EXPECT_EQ(exported, rng.ExportRecord());

  const Rng replay = Unwrap(Rng::Replay(exported));
  EXPECT_TRUE(IsDiverged(replay.Finish()));
  EXPECT_EQ(Play(replay), values);
  EXPECT_EQ(replay.Finish(), absl::OkStatus());
  EXPECT_EQ(replay.commitment(), rng.commitment());
  EXPECT_TRUE(IsDiverged(replay.Uuid().status()));
  EXPECT_FALSE(IsDiverged(absl::AbortedError("the transaction was rolled back")));

  const Rng edited = Unwrap(Rng::Replay(exported, Rng::OnDivergence::kGoOn));
  EXPECT_TRUE(edited.Child("added").Uuid().ok());
  EXPECT_EQ(Play(edited), values);
  EXPECT_THAT(edited.Finish(), FailsWith(kAborted, R"(draw 1 of "added")"));
}

TEST(Rng, AMistakeIsNamedAndChangesNothing) {
  const Rng rng = Unwrap(Rng::FromSeed("demo"));
  const std::string before = rng.record();
  const std::vector<double> weights = {1, 2};
  std::vector<int> items = {1, 2, 3};
  EXPECT_THAT(rng.Integer(6, 1), IsInvalid("integer.max is 1"));
  EXPECT_THAT(rng.Number<double>("poisson", {4}), IsInvalid("ask for int64_t"));
  EXPECT_THAT(rng.Number<int64_t>("shuffle", {4}), IsInvalid("no distribution"));
  EXPECT_THAT(rng.Number<double>("dirichlet", {weights}), IsInvalid("use Numbers"));
  EXPECT_THAT(rng.Sample(items, 4), IsInvalid("count 4 is more than the population, 3"));
  EXPECT_THAT(rng.Choice(items, weights), IsInvalid("weights has 2 entries"));
  EXPECT_THAT(rng.Choice(std::vector<int>()), IsInvalid("population"));
  EXPECT_THAT(rng.Text(4, ""), IsInvalid("alphabet has 0"));
  EXPECT_THAT(rng.Text(4, {"a\xff"
                           "b",
                           "c"}),
              IsInvalid("UTF-8"));
  EXPECT_THAT(rng.Bytes(uint64_t{1} << 40), IsInvalid("256 MiB"));
  EXPECT_THAT(rng.Child("\xff").Child("a").Shuffle(items), IsInvalid("UTF-8"));
  EXPECT_THAT(items, ElementsAre(1, 2, 3));
  EXPECT_EQ(rng.record(), before);
  EXPECT_THAT(Rng::FromSeed(""), IsInvalid("seed"));
  EXPECT_THAT(Client::InProcess().rng({.seed = "s", .draw = 3}), IsInvalid("draw 3"));
}

TEST(Rng, ThreadsWithAChildEachGiveOneRecord) {
  const auto record = [](bool in_turn) {
    const Rng rng = Unwrap(Rng::FromSeed("threads"));
    std::vector<std::jthread> threads;
    for (int t = 0; t < 4; ++t) {
      threads.emplace_back([&rng, name = absl::StrCat(in_turn ? 3 - t : t)] {
        for (int i = 0; i < 2000; ++i) Unwrap(rng.Child(name).Integer(0, i));
      });
      if (in_turn) threads.clear();
    }
    threads.clear();
    return rng.record();
  };
  EXPECT_EQ(record(false), record(true));
}

TEST(Rng, ACopyGoesOnAndAForkIsRefused) {
  const Rng rng = Unwrap(Rng::FromSeed("demo"));
  EXPECT_NE(Unwrap(Rng(rng).Uuid()), Unwrap(Rng(rng).Uuid()));
  const std::string record = rng.record();
  EXPECT_TRUE(HoldsInChild([&] {
    return testing::Value(rng.Child("a").Uuid(), FailsWith(kFailedPrecondition, "fork")) &&
           rng.record() == record && Unwrap(Rng::FromSeed("new")).Uuid().ok();
  }));
  EXPECT_TRUE(rng.Uuid().ok());
}

TEST(Rng, ThreadsOfAForkedChildReadOneRecord) {
#if __has_feature(thread_sanitizer)
  GTEST_SKIP() << "TSan allows no threads after a fork";
#endif
  const Rng rng = Unwrap(Rng::FromSeed("demo"));
  for (int i = 0; i < 100; ++i) Unwrap(rng.Child(absl::StrCat(i)).Uuid());
  const std::string record = rng.record();
  EXPECT_TRUE(HoldsInChild([&] {
    const auto always_same = [&] {
      return std::ranges::all_of(std::views::iota(0, 20'000),
                                 [&](int) { return rng.record() == record; });
    };
    std::future<bool> other = std::async(std::launch::async, always_same);
    return always_same() && other.get();
  }));
}

template <class Items>
constexpr bool kShuffles = requires(Rng rng, Items items) { rng.Shuffle(items); };
template <class T>
constexpr bool kDraws = requires(Rng rng) { rng.Number<T>("poisson"); };
static_assert(kShuffles<std::vector<int>> && !kShuffles<const std::vector<int>>);
static_assert(kDraws<int64_t> && !kDraws<int>);

TEST(Rng, TakesAnyRangeOfItems) {
  const auto rng = [] { return Unwrap(Rng::FromSeed("demo")); };
  const std::vector<uint64_t> order = Unwrap(rng().ShuffledIndices(9));
  std::unique_ptr<uint64_t> owners[9];
  for (uint64_t i = 0; i < 9; ++i) owners[i] = std::make_unique<uint64_t>(i);
  ASSERT_EQ(rng().Shuffle(std::span(owners)), absl::OkStatus());
  for (size_t i = 0; i < 9; ++i) EXPECT_EQ(*owners[i], order[i]);
  std::vector<bool> bits(9);
  bits[order[0]] = true;
  ASSERT_EQ(rng().Shuffle(bits), absl::OkStatus());
  EXPECT_TRUE(bits[0]);
  EXPECT_EQ(Unwrap(rng().Choice({5, 6, 7})), Unwrap(rng().Choice(std::views::iota(5, 8))));
}

TEST(Rngs, NoTwoRequestsShareAKeyOrASeed) {
  const TestDaemon daemon(kKey);
  const Client client = daemon.Connect();
  const Rngs sources[] = {client.rngs(), client.rngs()};
  std::vector<Rng> taken[4];
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < 1500; ++i) taken[t].push_back(Unwrap(sources[t % 2].Next()));
    });
  }
  threads.clear();
  std::set<std::string> seen;
  for (const std::vector<Rng>& some : taken) {
    for (const Rng& rng : some)
      seen.insert({rng.commitment(), Unwrap(ParseToken(rng.token())).seed});
    EXPECT_EQ(some.back().commitment(),
              Unwrap(client.rng(Unwrap(ParseToken(some.back().token())))).commitment());
  }
  EXPECT_EQ(seen.size(), 2 * 4 * 1500);
}

TEST(Rngs, KeysInHandOutlastTheDaemon) {
  TestDaemon daemon(kKey);
  const Client client = daemon.Connect();
  ASSERT_TRUE(client.GetInfo().ok());
  const Rngs patient = client.rngs({.timeout = absl::Minutes(1)});
  const Rngs hasty = client.rngs({.timeout = absl::Milliseconds(200)});
  ASSERT_TRUE(patient.Next().ok());
  while (!hasty.Next().ok()) continue;
  daemon.Kill();
  int served = 0;
  while (hasty.Next().ok()) ++served;
  EXPECT_GE(served, 255);
  // On a busy machine, the fetching thread may take a while to find the cause.
  for (int i = 0; i < 100 && !absl::IsUnavailable(hasty.Next().status()); ++i) continue;
  EXPECT_THAT(hasty.Next(), FailsWith(kUnavailable, "no key for an Rng is in hand"));
  daemon.Start();
  for (int i = 0; i < 2000; ++i) ASSERT_TRUE(patient.Next().ok());
}

TEST(Rngs, KeysExpireAndNothingWeakerStandsIn) {
  TestDaemon daemon(kKey);
  const Rngs rngs =
      daemon.Connect().rngs({.max_age = absl::Seconds(1), .timeout = absl::Minutes(1)});
  EXPECT_THAT(Unwrap(rngs.Next()).token(), StartsWith("randen1.keyed."));
  daemon.Kill();
  daemon.ForgetKeys();
  daemon.Start();
  absl::SleepFor(absl::Seconds(1));
  EXPECT_THAT(rngs.Next(), FailsWith(kFailedPrecondition, "now has none"));
  EXPECT_THAT(daemon.Connect().rngs({.max_age = {}}).Next(), IsInvalid("max_age"));
}

TEST(Rngs, FollowARotation) {
  TestDaemon daemon(kKey);
  const Rngs rngs =
      daemon.Connect().rngs({.max_age = absl::Seconds(1), .timeout = absl::Minutes(1)});
  const auto key_id = [&] { return Unwrap(ParseToken(Unwrap(rngs.Next()).token())).key_id; };
  const std::string old_id = key_id();
  daemon.Kill();
  std::ofstream(daemon.keys() / "current") << std::string(64, '8');
  daemon.Start();
  absl::SleepFor(absl::Seconds(1));
  EXPECT_NE(key_id(), old_id);
}

TEST(Rngs, ARefusalComesAtOnce) {
  const TestDaemon daemon(kKey, "off");
  EXPECT_THAT(daemon.Connect().rngs({.timeout = absl::Hours(1)}).Next(),
              FailsWith(kPermissionDenied, "sessions"));
}

TEST(Rngs, AForkedChildNeverGetsItsParentsKeys) {
  const TestDaemon daemon(kKey);
  std::optional<Rngs> remote = daemon.Connect().rngs({.timeout = absl::Minutes(1)});
  const Rngs local = Client::InProcess().rngs();
  ASSERT_TRUE(remote->Next().ok());
  EXPECT_TRUE(HoldsInChild([&] {
    const absl::Status status = remote->Next().status();
    remote.reset();
    return testing::Value(status, FailsWith(kFailedPrecondition, "fork")) &&
           Unwrap(local.Next()).Uuid().ok();
  }));
  EXPECT_TRUE(remote->Next().ok());
}

}  // namespace
}  // namespace randen
