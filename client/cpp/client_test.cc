#include "client/cpp/client.h"

#include <cmath>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "client/cpp/test_support.h"
#include "core/testing/status.h"

namespace randen {
namespace {

using enum absl::StatusCode;

const Session kSession = {.seed = "client"};

// Answers in-process, and then lets the test spoil replies of one type.
template <class Response>
class Tampering final : public Transport {
 public:
  explicit Tampering(std::function<void(Response&)> change) : change_(std::move(change)) {}

  absl::Status Send(AnyExchange exchange) const override {
    RANDEN_RETURN_IF_ERROR(honest_->Send(exchange));
    std::visit([this](auto one) { this->Change(one.response); }, exchange);
    return absl::OkStatus();
  }
  absl::Status Stream(v1::StreamBytesRequest request, ChunkSink sink) const override {
    return honest_->Stream(std::move(request), [&](v1::StreamBytesResponse chunk) {  // NOLINT
      Change(chunk);
      return sink(chunk);
    });
  }
  absl::Status CheckHealth() const override { return absl::OkStatus(); }

 private:
  void Change(Response& response) const { change_(response); }
  void Change(auto&) const {}

  std::shared_ptr<const Transport> honest_ = MakeInProcessTransport({});
  std::function<void(Response&)> change_;
};

template <class Response>
Client Tampered(std::function<void(Response&)> change) {
  return Client(std::make_shared<Tampering<Response>>(std::move(change)));
}

v1::BatchRequest BytesAtDraws(uint64_t draws, uint64_t size) {
  v1::BatchRequest batch;
  for (uint64_t i = 0; i < draws; ++i) {
    v1::GetBytesRequest& request = *batch.add_draws()->mutable_get_bytes();
    *request.mutable_session() = SessionToProto(kSession.At(i));
    request.set_size(size);
  }
  return batch;
}

TEST(Client, RefusesAFreshReplyToASession) {
  const auto freshen = [](auto& reply) { reply.set_mode(v1::MODE_FRESH); };
  const auto wrong_mode = FailsWith(kDataLoss, "MODE_FRESH, not MODE_SEEDED");
  EXPECT_THAT(Tampered<v1::GetBytesResponse>(freshen).With(kSession).Bytes(1), wrong_mode);
  EXPECT_THAT(Tampered<v1::StreamBytesResponse>(freshen).With(kSession).StreamBytes().First(),
              wrong_mode);
  const Client client = Tampered<v1::BatchResponse>(
      [&](auto& reply) { freshen(*reply.mutable_results(1)->mutable_get_bytes()); });
  EXPECT_THAT(client.Batch(BytesAtDraws(2, 1)), wrong_mode);
}

TEST(Client, RefusesWrongSizesAndIndices) {
  for (const std::string data : {"", "too long for four bytes"}) {
    const Client client = Tampered<v1::StreamBytesResponse>([&](auto& r) { r.set_data(data); });
    EXPECT_THAT(client.Fresh().StreamBytes().Take(4), FailsWith(kDataLoss, "size"));
  }
  for (const std::string& data : {std::string(4, 0), std::string(8, 1)}) {
    const Client client =
        Tampered<v1::ShuffleResponse>([&](auto& reply) { reply.mutable_packed()->set_data(data); });
    std::vector<std::string> items = {"a", "b"};
    EXPECT_THAT(client.Fresh().Shuffle(items), FailsWith(kDataLoss, "the reply"));
    EXPECT_THAT(items, testing::ElementsAre("a", "b"));
  }
}

TEST(Client, NamesWhatIsWrongWithARequest) {
  const Client client = Client::InProcess();
  const Draw draw = client.With(kSession);
  EXPECT_THAT(client.With({}).Bytes(1), IsInvalid("session.seed is empty"));
  EXPECT_THAT(client.Fresh().Normal().Take(1, 5), IsInvalid("needs a session"));
  EXPECT_THAT(client.Fresh().Permutation(5'000'000).Take(5'000'000), IsInvalid("session"));
  EXPECT_THAT(client.With(kSession.At(1)).Permutation(5).First(), IsInvalid("draw"));
  EXPECT_THAT(draw.Integers(6, 5).Take(0), IsInvalid("max"));
  EXPECT_THAT(draw.KeyGradeBytes().First(), IsInvalid("key_grade"));
  EXPECT_THAT(draw.SampledIndices(3).Take(1ULL << 62), IsInvalid("the population, 3"));
  EXPECT_THAT(draw.Text(1, "a\xff").First(), IsInvalid("UTF-8"));
  EXPECT_THAT(draw.WeightedIndices({}).First(), IsInvalid("weights is empty"));
  EXPECT_THAT(draw.WeightedIndices(std::vector<double>{1, NAN}).First(), IsInvalid("weights[1]"));
  EXPECT_THAT(draw.WeightedIndices(std::vector<double>(1'000'001, 1)).First(),
              IsInvalid("the limit is 1000000"));
  EXPECT_THAT(draw.Sample(std::vector{1, 2}, 1, Replacement::kWith, std::vector{1.0}),
              IsInvalid("weights has 1"));
  std::vector<std::string_view> units(70'001, "unit");
  units.back() = "";
  const Experiment::Arm arms[] = {{"only", 1}};
  EXPECT_THAT(draw.Assign(units, arms), IsInvalid("units[70000] is empty"));
  EXPECT_THAT(Client::Connect("/run/randend.sock"), IsInvalid("unix:PATH"));
  EXPECT_THAT(client.Fresh().Token(), FailsWith(kFailedPrecondition, "fresh"));
}

TEST(Client, FreshSlicesAreNewDraws) {
  const std::vector<std::string> uuids = Unwrap(Client::InProcess().Fresh().Uuids().Take(140'000));
  EXPECT_EQ(std::set<std::string_view>(uuids.begin(), uuids.end()).size(), 140'000U);
}

TEST(Client, SlicesABatchAndStillSeesRepeats) {
  const Client client = Client::InProcess();
  for (const auto& [draws, size] : {std::pair{10'001, 8}, {5, 3'000'000}}) {
    v1::BatchRequest batch = BytesAtDraws(draws, size);
    const v1::BatchResponse response = Unwrap(client.Batch(batch));
    ASSERT_EQ(response.results_size(), draws);
    for (const int i : {0, draws / 2, draws - 1}) {
      EXPECT_TRUE(response.results(i).get_bytes().data() ==
                  Unwrap(client.With(kSession.At(i)).Bytes(size)));
    }
    *batch.add_draws() = v1::BatchRequest::Draw(batch.draws(0));
    EXPECT_THAT(client.Batch(batch), IsInvalid("as draws[0]"));
  }
}

TEST(Cursor, CountsDrawsWhoseTokensReplayThem) {
  const Client client = Client::InProcess();
  Cursor cursor(client, kSession.At(5));
  for (const uint64_t number : {5, 6}) {
    const Draw draw = Unwrap(cursor.Next());
    const Session logged = Unwrap(ParseToken(Unwrap(draw.Token())));
    EXPECT_EQ(logged.draw, number);
    EXPECT_EQ(Unwrap(draw.Bytes(16)), Unwrap(client.With(logged).Bytes(16)));
  }
  EXPECT_EQ(cursor.position().draw, 7U);
}

TEST(Cursor, NeverWrapsRound) {
  Cursor cursor(Client::InProcess(), kSession.At(UINT64_MAX - 1));
  EXPECT_TRUE(cursor.Next().ok());
  EXPECT_THAT(cursor.Next(), FailsWith(kOutOfRange, "no draws left"));
}

TEST(Cursor, RefusesAForkedChildWhereItsClientStillWorks) {
  const Client client = Client::InProcess();
  Cursor cursor(client, kSession);
  EXPECT_TRUE(HoldsInChild([&] {
    return absl::IsFailedPrecondition(cursor.Next().status()) && client.Fresh().Bytes(1).ok();
  }));
  EXPECT_TRUE(cursor.Next().ok());
}

}  // namespace
}  // namespace randen
