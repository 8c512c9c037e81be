// The C++ client's time per call and bulk rate: cpp_client ADDRESS.
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/log/check.h"
#include "client/cpp/client.h"
#include "tests/tools/bench/measure.h"

namespace randen::bench {
namespace {

template <class T>
absl::Status Read(const Sequence<T>& values, uint64_t count) {
  return values.ForEach({.count = count}, [](std::span<const T>) { return absl::OkStatus(); });
}

void Measure(const Client& remote) {
  const Client local = Client::InProcess();
  const absl::StatusOr<Session> session = remote.OpenSession(/*seed_only=*/true);
  CHECK_OK(session.status());
  const auto compare = [&](std::string_view name, double units, std::string_view unit, auto call) {
    Compare("C++ client", name, units, unit,
            {{"randen", [&] { CHECK_OK(call(remote)); }},
             {"randen in-process", [&] { CHECK_OK(call(local)); }}});
  };
  compare("32 bytes, fresh", 1, "call",
          [](const Client& client) { return client.Fresh().Bytes(32).status(); });
  compare("32 bytes, session", 1, "call",
          [&](const Client& client) { return client.With(*session).Bytes(32).status(); });
  compare("shuffle, 52", 1, "call",
          [](const Client& client) { return Read(client.Fresh().ShuffledIndices(52), 52); });
  compare("stream, 256 MiB", 1 << 28, "byte",
          [](const Client& client) { return Read(client.Fresh().StreamBytes(), 1 << 28); });
  compare("normal, 10^6", 1e6, "value",
          [](const Client& client) { return client.Fresh().Normal().Take(1'000'000).status(); });
  compare("shuffle, 10^6", 1e6, "item", [](const Client& client) {
    return client.Fresh().ShuffledIndices(1'000'000).Take(1'000'000).status();
  });
}

}  // namespace
}  // namespace randen::bench

int main(int argc, char** argv) {
  QCHECK(argc == 2) << "usage: cpp_client ADDRESS";
  const absl::StatusOr<randen::Client> client = randen::Client::Connect(argv[1]);
  QCHECK_OK(client.status());
  randen::bench::Measure(*client);
}
