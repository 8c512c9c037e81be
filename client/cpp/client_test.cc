#include "client/cpp/client.h"

#include <cmath>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/cpp/test_support.h"
#include "core/testing/status.h"

namespace randen {
namespace {

using enum absl::StatusCode;

const Session kSession = {.seed = "client"};

// Answers in-process, and then lets the test spoil each result.
class Tampering final : public Transport {
 public:
  explicit Tampering(std::function<void(AnyResult&)> change) : change_(std::move(change)) {}

  absl::Status Read(const AnyRequest& request, PieceSink sink) const override {
    return honest_->Read(request, [&](AnyResult& piece) {
      change_(piece);
      return sink(piece);
    });
  }
  absl::Status Call(const v1::BatchRequest& in, v1::BatchResponse& out) const override {
    RANDEN_RETURN_IF_ERROR(honest_->Call(in, out));
    change_(*out.mutable_results()->rbegin());
    return absl::OkStatus();
  }
  absl::Status Call(const v1::OpenSessionRequest& in, v1::OpenSessionResponse& out) const override {
    return honest_->Call(in, out);
  }
  absl::Status Call(const v1::GetInfoRequest& in, v1::GetInfoResponse& out) const override {
    return honest_->Call(in, out);
  }
  absl::Status CheckHealth() const override { return absl::OkStatus(); }

 private:
  std::shared_ptr<const Transport> honest_ = MakeInProcessTransport({});
  std::function<void(AnyResult&)> change_;
};

Client Tampered(std::function<void(AnyResult&)> change) {
  return Client(std::make_shared<Tampering>(std::move(change)));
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
  const Client client =
      Tampered([](AnyResult& r) { r.mutable_get_bytes()->set_mode(v1::MODE_FRESH); });
  const auto wrong_mode = FailsWith(kDataLoss, "MODE_FRESH, not MODE_SEEDED");
  EXPECT_THAT(client.With(kSession).Bytes(1), wrong_mode);
  EXPECT_THAT(client.Batch(BytesAtDraws(2, 1)), wrong_mode);
}

TEST(Client, RefusesAnArrayOfAnUnknownType) {
  const Client client =
      Tampered([](AnyResult& r) { r.mutable_get_numbers()->mutable_packed()->clear_element(); });
  EXPECT_THAT(client.Fresh().Numbers<int64_t>(v1::GetNumbersRequest::Normal()).First(),
              FailsWith(kDataLoss, "what its array holds"));
}

TEST(Client, RefusesWrongSizesAndIndices) {
  for (const std::string data : {"", "too long for four bytes"}) {
    const Client client = Tampered([&](AnyResult& r) { r.mutable_get_bytes()->set_data(data); });
    EXPECT_THAT(client.Fresh().StreamBytes().Take(4), FailsWith(kDataLoss, "size"));
  }
  for (const std::string& data : {std::string(4, 0), std::string(8, 1)}) {
    const Client client =
        Tampered([&](AnyResult& r) { r.mutable_shuffle()->mutable_packed()->set_data(data); });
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
  EXPECT_THAT(draw.SampledIndices(3).Take(1ULL << 30), IsInvalid("the population, 3"));
  EXPECT_THAT(draw.Bytes(1ULL << 40), IsInvalid("16 GiB"));
  EXPECT_THAT(draw.Text(65536).Take(1 << 20), IsInvalid("16 GiB"));
  EXPECT_THAT(draw.Text(1, "a\xff").First(), IsInvalid("UTF-8"));
  EXPECT_THAT(draw.WeightedIndices({}).First(), IsInvalid("weights is empty"));
  EXPECT_THAT(draw.WeightedIndices(std::vector<double>{1, NAN}).First(), IsInvalid("weights[1]"));
  EXPECT_THAT(draw.Numbers<int64_t>(v1::GetNumbersRequest::Normal()).First(),
              IsInvalid("gives reals"));
  EXPECT_THAT(draw.Numbers<double>(v1::Session()).First(), IsInvalid("a distribution"));
  EXPECT_THAT(draw.Text(1, "a❤\ufe0f").First(), IsInvalid("U+FE0F"));
  EXPECT_THAT(draw.Sample(std::vector{1, 2}, 1, Replacement::kWith, std::vector{1.0}),
              IsInvalid("weights has 1"));
  std::vector<std::string_view> units(70'001, "unit");
  units.back() = "";
  const Experiment::Arm arms[] = {{"only", 1}};
  EXPECT_THAT(draw.Assign(units, arms), IsInvalid("units[70000] is empty"));
  EXPECT_THAT(Client::Connect("/run/randend.sock"), IsInvalid("unix:PATH"));
  EXPECT_THAT(client.Fresh().Token(), FailsWith(kFailedPrecondition, "fresh"));
}

TEST(Client, DrawsAValueForEachUnit) {
  const Draw draw = Client::InProcess().With(kSession);
  const std::vector<int64_t> numbers = {7, -3, 12};
  const std::vector<std::string_view> texts = {"12", "7", "-3"}, bad = {"a", ""};
  const std::vector<double> values = Unwrap(draw.Per(numbers).Normal().Take(3));
  EXPECT_EQ(Unwrap(draw.Per(texts).Normal().Take(2, 1)), std::vector({values[0], values[1]}));
  EXPECT_TRUE(Unwrap(draw.Per(texts).Normal().Take(0, 3)).empty());
  EXPECT_TRUE(Unwrap(draw.Per(std::span(texts).first(0)).Normal().Take(0)).empty());
  EXPECT_FALSE(draw.Per(texts).Normal().Take(4).ok());
  EXPECT_THAT(draw.Per(bad).Uniform().First(), IsInvalid("units[1] is empty"));
  EXPECT_THAT(Client::InProcess().Fresh().Per(texts).Normal().First(), IsInvalid("session"));
}

TEST(Client, CountsTheLengthOfEachValueTowardsTheLimitOnMemory) {
  const Client client = Client::InProcess();
  v1::BatchRequest batch;
  v1::GetNumbersRequest& vectors = *batch.add_draws()->mutable_get_numbers();
  for (int i = 0; i < 1000; ++i) vectors.mutable_dirichlet()->add_alpha(1);
  vectors.set_count(1 << 28);
  v1::GetTokensRequest& texts = *batch.add_draws()->mutable_get_tokens();
  texts.mutable_text()->set_length(1000);
  texts.set_count(1 << 28);
  EXPECT_THAT(client.Fresh().Numbers<float>(vectors).Take(1 << 28), IsInvalid("16 GiB"));
  const v1::BatchResponse response = Unwrap(client.Batch(batch));
  for (const int i : {0, 1})
    EXPECT_THAT(response.results(i).error().message(), testing::HasSubstr("16 GiB"));
}

TEST(Client, RefusesARequestWhoseSessionWouldMakeFreshValuesRepeat) {
  v1::GetNumbersRequest request;
  request.mutable_normal();
  *request.mutable_session() = SessionToProto(kSession);
  EXPECT_THAT(Client::InProcess().Fresh().Numbers<double>(request).First(), IsInvalid("With"));
}

TEST(Client, TakesAnyNumberOfWeightsInProcess) {
  std::vector<double> weights(13'000'000);
  weights.back() = 1;
  EXPECT_EQ(Unwrap(Client::InProcess().Fresh().WeightedIndices(weights).First()),
            weights.size() - 1);
}

TEST(Client, AnswersADrawThatIsTooLargeForABatch) {
  const Client client = Client::InProcess();
  v1::BatchRequest batch = BytesAtDraws(2, 5'000'000);
  v1::ShuffleRequest& shuffle = *batch.add_draws()->mutable_shuffle();
  shuffle.set_size(1'100'000);
  batch.add_draws()->mutable_get_bytes()->set_size(1ULL << 60);
  const v1::BatchResponse response = Unwrap(client.Batch(batch));
  EXPECT_TRUE(response.results(1).get_bytes().data() ==
              Unwrap(client.With(kSession.At(1)).Bytes(5'000'000)));
  EXPECT_EQ(response.results(2).shuffle().indices_size(), 1'100'000);
  EXPECT_THAT(response.results(3).error().message(), testing::HasSubstr("16 GiB"));
}

TEST(Client, TakesSymbolsInBraces) {
  EXPECT_THAT(Unwrap(Client::InProcess().Fresh().Text(4, {"yes", "no"}).First()),
              testing::MatchesRegex("(yes|no){4}"));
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

TEST(Cursor, GivesEachDrawAChildOfItsOwnAndRefusesTheSameForAll) {
  const Client client = Client::InProcess();
  const auto bytes = [&](const Session& session) { return client.With(session).Bytes(16); };
  Cursor cursor(client, kSession);
  const Session first = Unwrap(cursor.NextChild()), second = Unwrap(cursor.NextChild());
  EXPECT_NE(Unwrap(bytes(first.Child("noise"))), Unwrap(bytes(second.Child("noise"))));
  EXPECT_EQ(bytes(second), bytes(kSession.Child("randen.draw.1")));

  const Session counted = *Unwrap(cursor.Next()).session();
  const Session lost = counted.Child("noise");
  for (const Session& session : {lost, lost.At(0), lost.Child("more"), lost.ChildOfDraw()}) {
    EXPECT_THAT(bytes(session), IsInvalid("child of draw 2"));
    EXPECT_THAT(FormatToken(session), IsInvalid("NextChild"));
    EXPECT_FALSE(SessionFromProto(SessionToProto(session)).ok());
  }
  // This is the step that gives what release 1.0.0 gave.
  EXPECT_EQ(bytes(counted.At(0).Child("noise")), bytes(kSession.Child("noise")));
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
