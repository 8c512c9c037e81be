#include <string>

#include "absl/strings/cord.h"
#include "core/requests/drawer.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

TEST(GetTokens, EncodesWhatProtocolBuffersWould) {
  const Drawer drawer({});
  v1::GetTokensRequest request;
  request.mutable_session()->set_seed("tokens");
  request.mutable_uuid();
  // Letters of several widths put the tokens' sizes on both sides of 128, where a length grows.
  for (const char* alphabet : {"", "ab", "aé€🎲"}) {
    if (*alphabet != 0) {
      request.mutable_text()->set_alphabet(alphabet);
      request.mutable_text()->set_length(51);
    }
    for (const uint64_t count : {0, 1, 3000}) {
      request.set_count(count);
      const Plan plan = Drawer::Check(request).value();
      v1::GetTokensResponse whole, rest;
      absl::Cord encoded;
      ASSERT_TRUE(drawer.Answer(request, plan, whole).ok());
      ASSERT_TRUE(drawer.Answer(request, plan, rest, Drawer::NeverCancelled, &encoded).ok());
      EXPECT_EQ(rest.tokens_size(), 0);
      EXPECT_TRUE(rest.SerializeAsString() + std::string(encoded) == whole.SerializeAsString());
    }
  }
}

TEST(GetTokens, StayInTheirOwnResultInABatch) {
  v1::BatchRequest request;
  request.add_draws()->mutable_get_tokens()->mutable_uuid();
  v1::BatchResponse response;
  absl::Cord encoded;
  const Plan plan = Drawer::Check(request).value();
  ASSERT_TRUE(Drawer({}).Answer(request, plan, response, Drawer::NeverCancelled, &encoded).ok());
  EXPECT_EQ(response.results(0).get_tokens().tokens_size(), 1);
  EXPECT_TRUE(encoded.empty());
}

}  // namespace
}  // namespace randen
