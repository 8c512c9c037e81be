// Takes the checked-in vectors through the public API, to the real daemon and in-process.
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "client/cpp/client.h"
#include "client/cpp/test_support.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

using google::protobuf::Value;
using testing::ElementsAreArray;

const Value& Field(const Value& object, const std::string& name) {
  return object.struct_value().fields().at(name);
}

const auto& List(const Value& object, const std::string& name) {
  return Field(object, name).list_value().values();
}

template <class Message>
Message Parse(const Value& value) {
  std::string json;
  CHECK_OK(google::protobuf::util::MessageToJsonString(value, &json));
  Message message;
  CHECK_OK(google::protobuf::util::JsonStringToMessage(json, &message));
  return message;
}

// Every file of them, as one.
Value Vectors() {
  Value all;
  for (const auto& file : std::filesystem::directory_iterator("tests/vectors")) {
    if (!file.path().filename().native().starts_with("rpc_")) continue;
    std::ostringstream text;
    text << std::ifstream(file.path()).rdbuf();
    Value vectors;
    CHECK_OK(google::protobuf::util::JsonStringToMessage(text.view(), &vectors));
    for (const auto& [name, value] : vectors.struct_value().fields()) {
      (*all.mutable_struct_value()->mutable_fields())[name].MergeFrom(value);
    }
  }
  return all;
}

// Reads what the request's offset and count say. With no count, an order goes to its end.
template <class T>
std::vector<T> Read(const Sequence<T>& values, const auto& request,
                    std::optional<uint64_t> usual_count = std::nullopt) {
  std::vector<T> all;
  const Slice slice = {request.offset(), request.has_count() ? request.count() : usual_count};
  EXPECT_EQ(values.ForEach(slice,
                           [&](std::span<const T> piece) {
                             all.insert(all.end(), piece.begin(), piece.end());
                             return absl::OkStatus();
                           }),
            absl::OkStatus());
  return all;
}

void Check(const Draw& draw, const v1::GetBytesRequest& request, const v1::GetBytesResponse& want) {
  EXPECT_EQ(Unwrap(draw.Bytes(request.size(), request.offset())), want.data());
}

void Check(const Draw& draw, const v1::StreamBytesRequest& request,
           const v1::StreamBytesResponse& want) {
  EXPECT_THAT(Unwrap(draw.StreamBytes().Take(request.size(), request.offset())),
              ElementsAreArray(std::string(want.data())));
}

void Check(const Draw& draw, const v1::ShuffleRequest& request, const v1::ShuffleResponse& want) {
  if (request.items().empty()) {
    EXPECT_THAT(Read(draw.ShuffledIndices(request.size()), request),
                ElementsAreArray(want.indices()));
    return;
  }
  std::vector<std::string> items(request.items().begin(), request.items().end());
  ASSERT_TRUE(draw.Shuffle(items).ok());
  EXPECT_THAT(std::span(items).subspan(request.offset(), want.items_size()),
              ElementsAreArray(want.items()));
}

void Check(const Draw& draw, const v1::SampleRequest& request, const v1::SampleResponse& want) {
  const auto replacement = request.with_replacement() ? Replacement::kWith : Replacement::kWithout;
  const std::vector<double> weights(request.weights().begin(), request.weights().end());
  const std::vector<std::string> items(request.items().begin(), request.items().end());
  if (!items.empty()) {
    EXPECT_THAT(Unwrap(draw.Sample(items, request.count(), replacement, weights)),
                ElementsAreArray(want.items()));
    return;
  }
  const auto indices = weights.empty() ? draw.SampledIndices(request.population(), replacement)
                                       : draw.WeightedIndices(weights, replacement);
  EXPECT_THAT(Read(indices, request), ElementsAreArray(want.indices()));
}

void Check(const Draw& draw, const v1::GetNumbersRequest& r, const v1::GetNumbersResponse& want) {
  const uint64_t count = r.has_count() ? r.count() : std::max<uint64_t>(CountUnits(r), 1);
  if (!want.integers().empty()) {
    EXPECT_THAT(Unwrap(draw.Numbers<int64_t>(r).Take(count)), ElementsAreArray(want.integers()));
  } else if (r.single()) {
    EXPECT_THAT(Unwrap(draw.Numbers<float>(r).Take(count)), ElementsAreArray(want.reals()));
  } else if (count > 0) {
    EXPECT_THAT(Unwrap(draw.Numbers<double>(r).Take(count)), ElementsAreArray(want.reals()));
  }
}

void Check(const Draw& draw, const v1::GetTokensRequest& request,
           const v1::GetTokensResponse& want) {
  const auto& text = request.text();
  const uint32_t length = text.has_length() ? text.length() : 32;
  const std::vector<std::string> symbols(text.symbols().begin(), text.symbols().end());
  const auto tokens = request.has_uuid()    ? draw.Uuids()
                      : !symbols.empty()    ? draw.Text(length, symbols)
                      : text.has_alphabet() ? draw.Text(length, text.alphabet())
                                            : draw.Text(length);
  EXPECT_THAT(Read(tokens, request, 1), ElementsAreArray(want.tokens()));
}

void Check(const Draw& draw, const v1::PermuteRequest& request, const v1::PermuteResponse& want) {
  EXPECT_THAT(Read(draw.Permutation(request.size()), request), ElementsAreArray(want.indices()));
}

void Check(const Draw& draw, const v1::AssignRequest& request, const v1::AssignResponse& want) {
  const std::vector<std::string_view> units(request.units().begin(), request.units().end());
  std::vector<Experiment::Arm> arms;
  for (const auto& arm : request.arms()) {
    arms.push_back({arm.name(), arm.weight()});
    if (arm.has_range()) arms.back().range = {arm.range().from(), arm.range().to()};
  }
  EXPECT_THAT(Unwrap(draw.Assign(units, arms)), ElementsAreArray(want.indices()));
}

template <class Request, class Response>
void CheckDraw(const Client& client, const Value& one) {
  const auto request = Parse<Request>(Field(one, "request"));
  Check(client.With(Unwrap(SessionFromProto(request.session()))), request,
        Parse<Response>(Field(one, "response")));
}

void CheckBatch(const Client& client, const Value& one) {
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(
      Unwrap(client.Batch(Parse<v1::BatchRequest>(Field(one, "request")))),
      Parse<v1::BatchResponse>(Field(one, "response"))));
}

TEST(Conformance, EveryCaseMatchesThroughTheDaemonAndInProcess) {
  const std::map<std::string, void (*)(const Client&, const Value&)> checks = {
      {"GetBytes", CheckDraw<v1::GetBytesRequest, v1::GetBytesResponse>},
      {"StreamBytes", CheckDraw<v1::StreamBytesRequest, v1::StreamBytesResponse>},
      {"Shuffle", CheckDraw<v1::ShuffleRequest, v1::ShuffleResponse>},
      {"Sample", CheckDraw<v1::SampleRequest, v1::SampleResponse>},
      {"GetNumbers", CheckDraw<v1::GetNumbersRequest, v1::GetNumbersResponse>},
      {"GetTokens", CheckDraw<v1::GetTokensRequest, v1::GetTokensResponse>},
      {"Permute", CheckDraw<v1::PermuteRequest, v1::PermuteResponse>},
      {"Assign", CheckDraw<v1::AssignRequest, v1::AssignResponse>},
      {"Batch", CheckBatch}};
  const Value vectors = Vectors();
  const TestDaemon daemon(Field(vectors, "key").string_value());
  ASSERT_GT(List(vectors, "cases").size(), 200);
  for (const Client& client :
       {daemon.Connect(), Client::InProcess(Unwrap(KeyRing::Load(daemon.keys())))}) {
    for (const Value& one : List(vectors, "cases")) {
      SCOPED_TRACE(Field(one, "name").string_value());
      checks.at(Field(one, "rpc").string_value())(client, one);
    }
  }
}

TEST(Conformance, TheNamedDistributionsAreThoseOfTheirMessages) {
  using Request = v1::GetNumbersRequest;
  const Draw draw = Client::InProcess().With({.seed = "named"});
  const auto same = [&]<class T, class Message>(const Sequence<T>& named, Message message,
                                                const char* json) {
    CHECK_OK(google::protobuf::util::JsonStringToMessage(json, &message));
    return Unwrap(named.Take(40)) == Unwrap(draw.Numbers<T>(message).Take(40));
  };
  EXPECT_TRUE(same(draw.Integers(2, 9), Request::Integer(), R"({"min": 2, "max": 9})"));
  EXPECT_TRUE(same(draw.Uniform(2, 9), Request::Uniform(), R"({"min": 2, "max": 9})"));
  EXPECT_TRUE(same(draw.Normal(2, 9), Request::Normal(), R"({"mean": 2, "stddev": 9})"));
  EXPECT_TRUE(same(draw.Exponential(2), Request::Exponential(), R"({"rate": 2})"));
  EXPECT_TRUE(same(draw.Bernoulli(0.4), Request::Bernoulli(), R"({"p": 0.4})"));
}

TEST(Conformance, TokensGoInAndOut) {
  const Value vectors = Vectors();
  for (const Value& one : List(vectors, "tokens")) {
    const std::string& token = Field(one, "token").string_value();
    const Session session = Unwrap(SessionFromProto(Parse<v1::Session>(Field(one, "session"))));
    EXPECT_EQ(Unwrap(Client::InProcess().With(session).Token()), token);
    EXPECT_EQ(SessionToProto(Unwrap(ParseToken(token))).SerializeAsString(),
              SessionToProto(session).SerializeAsString());
  }
  for (const Value& bad : List(vectors, "bad_tokens")) {
    EXPECT_FALSE(ParseToken(bad.string_value()).ok()) << bad.string_value();
  }
}

}  // namespace
}  // namespace randen
