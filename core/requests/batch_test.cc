#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/requests/drawer.h"
#include "core/session/token.h"
#include "core/testing/status.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"

namespace randen {
namespace {

v1::Session SessionOf(const std::string& text) {
  v1::Session session;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &session)) << text;
  return session;
}

v1::BatchRequest BytesOfEach(const std::vector<v1::Session>& sessions) {
  v1::BatchRequest batch;
  for (const v1::Session& session : sessions) {
    v1::GetBytesRequest& request = *batch.add_draws()->mutable_get_bytes();
    *request.mutable_session() = session;
    request.set_size(16);
  }
  return batch;
}

std::string TokenField(const Session& session) {
  return absl::StrCat("token: '", FormatToken(session).value(), "'");
}

// Neighbours share their parsed session and their round keys where they can.
TEST(Batch, ADrawIsTheSameAfterAnyOtherAsAlone) {
  std::vector<v1::Session> sessions;
  for (const std::string& text : std::vector<std::string>{
           "seed: 's'", "seed: 't'", "seed: 's' path: 'a'", "seed: 's' path: 'b'",
           "seed: 's' generator: GENERATOR_TRIVIUM", "seed: 's' version: 2",
           "seed: 's' key_id: '0123456789abcdef'", "exported: '" + std::string(32, 'a') + "'",
           "exported: '" + std::string(32, 'b') + "'", TokenField({.seed = "s"}),
           TokenField({.seed = "t"}), TokenField({.seed = "s", .draw = 9}), ""}) {
    sessions.push_back(SessionOf(text));
  }
  sessions.emplace_back(sessions[0]).mutable_unknown_fields()->AddVarint(99, 1);

  const Drawer drawer({});
  const auto last_result = [&](const std::vector<v1::Session>& draws) {
    v1::BatchResponse response;
    const absl::Status status = drawer.CheckAndAnswer(BytesOfEach(draws), response);
    return status.ok() ? response.results().rbegin()->SerializeAsString() : status.ToString();
  };
  for (v1::Session first : sessions) {
    for (v1::Session second : sessions) {
      for (const auto& [first_draw, second_draw] : {std::pair(1, 2), {1, 0}, {0, 1}}) {
        first.set_draw(first_draw);
        second.set_draw(second_draw);
        EXPECT_EQ(last_result({first, second}), last_result({second}));
      }
    }
  }
}

TEST(Batch, RefusesARepeatedDrawHoweverItIsWritten) {
  const auto check = [](const std::string& last) {
    return Drawer::Check(BytesOfEach(
        {SessionOf("seed: 's' draw: 1"), SessionOf("seed: 's' draw: 2"), SessionOf(last)}));
  };
  EXPECT_TRUE(check("seed: 's' draw: 3").ok());
  EXPECT_TRUE(check("seed: 't' draw: 2").ok());
  for (const std::string& repeat :
       {std::string("seed: 's' draw: 2"), TokenField({.seed = "s"}) + " draw: 2",
        TokenField({.seed = "s", .draw = 2})}) {
    EXPECT_THAT(check(repeat), IsInvalid("draws[2] has the same session and draw as draws[1]"));
  }
}

}  // namespace
}  // namespace randen
