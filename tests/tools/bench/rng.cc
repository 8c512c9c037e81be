// A request that draws ten small values, in each way that C++ can: rng [ADDRESS DAEMON_PID].
#include <sodium.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <random>
#include <string>
#include <thread>

#include "absl/log/check.h"
#include "client/cpp/client.h"
#include "tests/tools/bench/measure.h"

namespace randen::bench {
namespace {

using benchmark::DoNotOptimize;

void DrawTen(const Rng& rng) {
  for (int i = 0; i < 2; ++i) {
    DoNotOptimize(rng.Integer(1, 6).value());
    DoNotOptimize(rng.Uniform().value());
    DoNotOptimize(rng.Bernoulli(0.25).value());
    DoNotOptimize(rng.Integer(0, 999).value());
    DoNotOptimize(rng.Normal(100, 15).value());
  }
  DoNotOptimize(rng.record());
}

void CallTen(const Client& client, const Session& session) {
  Cursor cursor(client, session);
  for (int i = 0; i < 2; ++i) {
    DoNotOptimize(cursor.Next()->Integers(1, 6).First().value());
    DoNotOptimize(cursor.Next()->Uniform().First().value());
    DoNotOptimize(cursor.Next()->Bernoulli(0.25).First().value());
    DoNotOptimize(cursor.Next()->Integers(0, 999).First().value());
    DoNotOptimize(cursor.Next()->Normal(100, 15).First().value());
  }
}

// The standard's way to give the engine all 256 bits is a seed_seq. One word is quicker.
void TwistTen(const std::string& id, bool all_bits) {
  const uint8_t key[crypto_auth_hmacsha256_KEYBYTES] = {7};
  uint32_t words[crypto_auth_hmacsha256_BYTES / sizeof(uint32_t)];
  crypto_auth_hmacsha256(BytesOf(words).data(), AsBytes(id).data(), id.size(), key);
  const auto seeded = [&] {
    if (!all_bits) return std::mt19937_64(uint64_t{words[0]} << 32 | words[1]);
    std::seed_seq sequence(std::begin(words), std::end(words));
    return std::mt19937_64(sequence);
  };
  std::mt19937_64 engine = seeded();
  for (int i = 0; i < 2; ++i) {
    DoNotOptimize(std::uniform_int_distribution(1, 6)(engine));
    DoNotOptimize(std::uniform_real_distribution()(engine));
    DoNotOptimize(std::bernoulli_distribution(0.25)(engine));
    DoNotOptimize(std::uniform_int_distribution(0, 999)(engine));
    DoNotOptimize(std::normal_distribution(100.0, 15.0)(engine));
  }
}

double CpuNanos(clockid_t clock) {
  timespec time;
  PCHECK(clock_gettime(clock, &time) == 0);
  return absl::ToDoubleNanoseconds(absl::DurationFromTimespec(time));
}

void Measure(const Client& client, clockid_t daemon) {
  const Session service = client.OpenSession().value();
  uint64_t requests = 0;
  const auto id = [&] { return absl::StrCat("request-", ++requests); };
  const Rngs rngs = client.rngs();
  // A turn is longer than the stock of keys lasts, so its time includes their fetching.
  constexpr int kRequests = 200'000, kCalls = 2000;
  const auto turn = [](int count, const std::function<void()>& run) {
    return TimeNanos({"", run}, count) / count;
  };
  const auto report = [](std::string_view who, double nanos) {
    Report("C++ request", "ten small draws", who, nanos, "request");
  };
  for (int i = 0; i < 3; ++i) {
    const double start = CpuNanos(daemon);
    const auto request = [&] { DrawTen(rngs.Next().value()); };
    turn(kRequests / 2, request);
    const double own_start = CpuNanos(CLOCK_THREAD_CPUTIME_ID);
    report("randen", turn(kRequests, request));
    const double own = CpuNanos(CLOCK_THREAD_CPUTIME_ID) - own_start;
    Report("C++ request", "the handler's own CPU", "randen", own / kRequests, "request");
    absl::SleepFor(absl::Milliseconds(500));
    const double middle = CpuNanos(daemon);
    report("a call for each draw",
           turn(kCalls / 10, [&] { CallTen(client, service.Child(id())); }));
    Report("C++ request", "the daemon's CPU", "randen", (middle - start) / (1.5 * kRequests),
           "request");
    Report("C++ request", "the daemon's CPU", "one small call",
           (CpuNanos(daemon) - middle) / kCalls, "request");
    report("mt19937_64 from an HMAC", turn(kRequests / 4, [&] { TwistTen(id(), true); }));
    report("mt19937_64 from 64 bits of an HMAC",
           turn(kRequests / 4, [&] { TwistTen(id(), false); }));
  }
}

void MeasureDraws() {
  const Rng rng = Rng::FromSeed("bench").value();
  const RngKey key;
  const Session session = {.seed = std::string(kRngSeedSize, 's'), .key_id = "0123456789abcdef"};
  int64_t names = 0;
  const auto measure = [](std::string_view name, const std::function<void()>& run) {
    Compare("C++ Rng", name, 1, "call", {{"randen", run}});
  };
  measure("open", [&] { DoNotOptimize(Rng::Open(session, &key)); });
  measure("a request, with its key in hand", [&] { DrawTen(*Rng::Open(session, &key)); });
  measure("record", [&] { DoNotOptimize(rng.record()); });
  measure("integer", [&] { DoNotOptimize(rng.Integer(1, 6)); });
  measure("normal", [&] { DoNotOptimize(rng.Normal()); });
  measure("poisson", [&] { DoNotOptimize(rng.Number<int64_t>("poisson", {4})); });
  measure("uuid", [&] { DoNotOptimize(rng.Uuid()); });
  measure("text", [&] { DoNotOptimize(rng.Text()); });
  measure("shuffle, 52", [&] { DoNotOptimize(rng.ShuffledIndices(52)); });
  measure("normal, 10^6", [&] { DoNotOptimize(rng.Numbers<double>("normal", {}, 1'000'000)); });
  measure("a new child's integer",
          [&] { DoNotOptimize(rng.Child(absl::StrCat(++names)).Integer(1, 6)); });
}

void MeasureOtherShapes() {
  const auto request = [](int draws) {
    const Rng rng = Rng::FromSeed("bench").value();
    for (int i = 0; i < draws; ++i) DoNotOptimize(rng.Integer(0, i));
    return rng;
  };
  for (const int draws : {1, 137, 10'000}) {
    Compare("C++ Rng", absl::StrCat(draws, " different draws, and their record"), draws, "draw",
            {{"randen", [&] { DoNotOptimize(request(draws).record()); }}});
  }
  const Rng full = request(400);
  const std::string record = full.record();
  Compare("C++ Rng", "a full record", 1, "call",
          {{"randen", [&] { DoNotOptimize(full.record()); }}});
  Compare("C++ Rng", "a full record, opened", 1, "call",
          {{"randen", [&] { DoNotOptimize(Rng::Replay(record)); }}});
  constexpr int kRequests = 2000;
  const auto serve = [&] {
    for (int i = 0; i < kRequests; ++i) DoNotOptimize(request(10).record());
  };
  const auto on_threads = [&] {
    std::array<std::jthread, 16> threads;
    for (std::jthread& thread : threads) thread = std::jthread(serve);
  };
  const auto in_turn = [&] {
    for (int i = 0; i < 16; ++i) serve();
  };
  Compare("C++ Rng", "requests on 16 threads", 16 * kRequests, "request",
          {{"randen", on_threads}, {"one thread", in_turn}});
}

}  // namespace
}  // namespace randen::bench

int main(int argc, char** argv) {
  // With no daemon, it measures what needs none, and may use every core.
  if (argc == 1) {
    randen::bench::MeasureDraws();
    randen::bench::MeasureOtherShapes();
    return 0;
  }
  clockid_t daemon = {};
  QCHECK(argc == 3 && clock_getcpuclockid(std::stoi(argv[2]), &daemon) == 0)
      << "usage: rng [ADDRESS DAEMON_PID]";
  randen::bench::Measure(randen::Client::Connect(argv[1]).value(), daemon);
}
