// What only a real daemon can show, and tests/quick/clients doesn't: stalls, sinks that stop, and
// forks.
#include <optional>

#include "client/cpp/client.h"
#include "client/cpp/test_support.h"
#include "core/testing/status.h"

namespace randen {
namespace {

using enum absl::StatusCode;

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

TEST(Remote, AFewValuesThatAreTooLargeForOneCallAreStreamed) {
  const TestDaemon daemon;
  const Session session = {.seed = "long texts"};
  EXPECT_TRUE(Unwrap(daemon.Connect().With(session).Text(50'000).Take(100)) ==
              Unwrap(Client::InProcess().With(session).Text(50'000).Take(100)));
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
