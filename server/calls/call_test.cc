#include <optional>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "server/calls/stream_call.h"
#include "server/calls/unary_call.h"
#include "server/testing.h"

namespace randen {
namespace {

using testing::HasSubstr;

// Has a Client, and discards what it receives.
class Bare final : public Protocol {
 public:
  Bare(Resources& resources, Connection& connection) : client(resources, connection) {}
  Client client;

 private:
  bool CanReceive() const override { return true; }
  size_t Receive(std::string_view bytes) override { return bytes.size(); }
  bool HasOutput() const override { return false; }
  Output TakeOutput() override { return {}; }
  void OnSent() override {}
  bool IsActive() const override { return false; }
  void Tick() override { EXPECT_TRUE(client.Tick().ok()); }
  void Drain() override {}
  void OnClosed() override { client.OnClosed(); }
};

const Method& MethodNamed(std::string_view name) {
  return *std::ranges::find(Methods(), name,
                            [](const Method& one) { return one.descriptor->name(); });
}

int plans = 0;

class CallTest : public testing::Test {
 protected:
  explicit CallTest(uint64_t work_per_second = 0) : server_(100, work_per_second) {
    server_.Send(socket_, "x");
    plans = 0;
    get_bytes_.check = [](const Codec::Message& request) {
      ++plans;
      return MethodNamed("GetBytes").check(request);
    };
  }

  Call::Arrival ArrivalOf(const Method& method, const Codec::Message& request) {
    return {static_cast<Bare&>(server_.connections.Find(1)->protocol()).client, method,
            Codec::Binary(), request.SerializeAsCord()};
  }

  std::shared_ptr<UnaryCall> GetBytes(uint64_t size) {
    v1::GetBytesRequest request;
    request.set_size(size);
    auto call = std::make_shared<UnaryCall>(ArrivalOf(get_bytes_, request));
    status_ = call->AnswerIfSmall();
    if (!status_) call->Run([this](const absl::Status& status) { status_ = status; });
    return call;
  }

  Budget::Lease FillThePool() {
    return memory_.connections.Force({}, memory_.pool.free() - 8 * kMiB);
  }

  const Port port_ = {.path = "socket", .open = [this](Connection& connection) {
                        return std::make_unique<Bare>(server_.resources, connection);
                      }};
  Method get_bytes_ = MethodNamed("GetBytes");
  std::optional<absl::Status> status_;
  TestServer server_;
  Memory& memory_ = server_.resources.memory;
  const Descriptor socket_ = server_.Connect(port_);
};

TEST_F(CallTest, ASmallCallIsOverAtOnceEvenWithAFullPool) {
  const Budget::Lease full = memory_.connections.Force({}, memory_.pool.free());
  EXPECT_GT(GetBytes(32)->reply().size(), 32);
  EXPECT_EQ(status_, absl::OkStatus());
}

TEST_F(CallTest, ACallIsPlannedOnceThoughItWaitsForAWorkerAndForMemory) {
  Budget::Lease full = FillThePool();
  std::shared_ptr<UnaryCall> call = GetBytes(4'000'000);
  server_.Settle();
  EXPECT_FALSE(status_);
  full.reset();
  server_.Settle();
  EXPECT_EQ(status_, absl::OkStatus());
  EXPECT_EQ(plans, 1);
  EXPECT_EQ(memory_.replies.used(), 4 * kMiB);
  call.reset();
  EXPECT_EQ(memory_.replies.used() + memory_.requests.used(), 0);
}

TEST_F(CallTest, ACallWaitsForAsLongAsItsClientMovesBytes) {
  const Budget::Lease full = FillThePool();
  const std::shared_ptr<UnaryCall> call = GetBytes(4'000'000);
  for (int i = 0; i < 100; ++i) {
    server_.Send(socket_, "x");
    server_.Pass(1);
  }
  EXPECT_FALSE(status_);
  server_.Pass(2);
  EXPECT_THAT(status_.value().message(), HasSubstr("(reply_memory)"));
}

TEST_F(CallTest, ACancelledCallDrawsNothingAndIsCountedWithTheClientsCode) {
  const std::shared_ptr<UnaryCall> call = GetBytes(4'000'000);
  call->Cancel(absl::StatusCode::kDeadlineExceeded);
  EXPECT_GE(memory_.requests.used(), kCallBytes);
  server_.Settle();
  EXPECT_TRUE(absl::IsDeadlineExceeded(status_.value()) && call->reply().empty());
  EXPECT_THAT(server_.metrics.Scrape(),
              testing::ContainsRegex("DeadlineExceeded\",grpc_method=\"GetBytes[^}]*} 1"));
}

class QuotaTest : public CallTest {
 protected:
  QuotaTest() : CallTest(1000) {}
};

TEST_F(QuotaTest, ACallThatWaitedForMemoryIsRefusedIfTheQuotaRanOutMeanwhile) {
  Budget::Lease full = memory_.connections.Force({}, memory_.pool.free());
  const std::shared_ptr<UnaryCall> call = GetBytes(100'000);
  server_.Settle();
  ASSERT_FALSE(status_);
  server_.roster.Identify({}).value()->Spend(5000, server_.now);
  full.reset();
  server_.Settle();
  EXPECT_THAT(status_.value().message(), HasSubstr("(work_per_second)"));
}

class StreamTest : public CallTest {
 protected:
  // A chunk takes half a second of the quota.
  StreamTest() : CallTest(2 * (1000 + 16'000 / 16)) {
    v1::StreamBytesRequest request;
    request.set_unbounded(true);
    request.set_chunk_size(16'000);
    call_ = std::make_shared<StreamCall>(ArrivalOf(MethodNamed("StreamBytes"), request),
                                         [this](const absl::Cord&) { ++sent_; });
    call_->Run([this](const absl::Status& status) { status_ = status; });
  }

  std::shared_ptr<StreamCall> call_;
  int sent_ = 0;
};

TEST_F(StreamTest, APieceWaitsForTheLastAndForTheQuota) {
  server_.Pass(5);
  EXPECT_EQ(sent_, 1);
  for (int acknowledged = 0; acknowledged < sent_; ++acknowledged) call_->OnSent(true);
  EXPECT_EQ(sent_, 3);
  server_.Pass(1);
  EXPECT_EQ(sent_, 4);
  call_->OnSent(false);
  EXPECT_TRUE(absl::IsCancelled(status_.value()));
  EXPECT_EQ(memory_.pieces.used(), 0);
}

}  // namespace
}  // namespace randen
