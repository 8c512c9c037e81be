#include "core/requests/result_stream.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "core/engine/substream.h"
#include "core/sampling/orders.h"
#include "core/testing/status.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

AnyRequest ShuffleOf(uint64_t size) {
  AnyRequest any;
  any.mutable_shuffle()->mutable_session()->set_seed("pieces");
  any.mutable_shuffle()->set_size(size);
  any.mutable_shuffle()->set_packed(true);
  return any;
}

TEST(ResultStream, WritesPiecesOfAnySizeIntoTheCallersArray) {
  constexpr uint64_t kSize = 1'000'003;
  const Drawer drawer({});
  const AnyRequest request = ShuffleOf(kSize);
  ResultStream stream = ResultStream::Open(drawer, request).value();
  std::vector<uint64_t> got(kSize), expected(kSize);
  for (uint64_t room = 1; !stream.done(); room = 3 * room + 1) {
    const Plan plan = stream.PlanNext(room).value();
    EXPECT_TRUE(plan.count == 1 || plan.cost.reply_bytes <= room);
    AnyResult piece;
    const std::span rest(reinterpret_cast<char*>(&got[plan.skip]), 8 * (kSize - plan.skip));
    ASSERT_EQ(stream.Next(piece, Drawer::NeverCancelled, rest), absl::OkStatus());
  }
  const Substream substream(BestKernel(), ResolveNode({.seed = "pieces"}, {}).value());
  ASSERT_TRUE(DrawShuffle<uint64_t>(*substream.Open("shuffle", 0), kSize, 0, expected).ok());
  EXPECT_TRUE(got == expected);
}

TEST(ResultStream, KeepsAnExactShuffleInOnePieceSinceEachWouldStartItAgain) {
  const Drawer drawer({});
  const AnyRequest request = ShuffleOf(1'000'000);
  EXPECT_EQ(ResultStream::Open(drawer, request)->PlanNext(8192)->count, 1'000'000U);
}

TEST(ResultStream, DrawsAWideSampleOnceIfThereIsRoomForItsArray) {
  const Drawer drawer({});
  AnyRequest request;
  request.mutable_sample()->set_population(uint64_t{1} << 40);
  request.mutable_sample()->set_count(1'000'000);
  const auto first_piece = [&](uint64_t array_bytes) {
    return ResultStream::Open(drawer, request)->PlanNext(8192, array_bytes)->count;
  };
  EXPECT_EQ(first_piece(8 << 20), 1U << 19);
  request.mutable_sample()->set_packed(true);
  EXPECT_EQ(first_piece(0), 1U << 18);
  EXPECT_EQ(first_piece(4 << 20), 1U << 19);
  EXPECT_EQ(first_piece(8 << 20), 1'000'000U);
}

TEST(ResultStream, PiecesThatAreSplitOffAFreshOrderMayBeDrawnLastToFirst) {
  constexpr uint64_t kSize = 1'000'003;
  const Drawer drawer({});
  AnyRequest request = ShuffleOf(kSize);
  request.mutable_shuffle()->clear_session();
  std::vector<uint64_t> got(kSize);
  const auto draw = [&](ResultStream& stream, uint64_t skip) {
    AnyResult piece;
    const std::span rest(reinterpret_cast<char*>(&got[skip]), 8 * (kSize - skip));
    EXPECT_EQ(stream.Next(piece, Drawer::NeverCancelled, rest), absl::OkStatus());
  };
  ResultStream stream = ResultStream::Open(drawer, request).value();
  ASSERT_TRUE(stream.PlanNext().ok());
  EXPECT_FALSE(stream.SplitOff().has_value());
  draw(stream, 0);
  std::vector<std::pair<std::optional<ResultStream>, uint64_t>> parts;
  while (!stream.done()) {
    const uint64_t skip = stream.PlanNext().value().skip;
    ASSERT_TRUE(parts.emplace_back(stream.SplitOff(), skip).first.has_value());
  }
  for (auto& [part, skip] : std::views::reverse(parts)) {
    if (part) draw(*part, skip);
  }
  std::ranges::sort(got);
  EXPECT_TRUE(std::ranges::equal(got, std::views::iota(uint64_t{0}, kSize)));
}

TEST(ResultStream, RefusesADestinationThatIsTooSmall) {
  const Drawer drawer({});
  const AnyRequest request = ShuffleOf(9);
  ResultStream stream = ResultStream::Open(drawer, request).value();
  ASSERT_TRUE(stream.PlanNext().ok());
  AnyResult piece;
  alignas(uint64_t) char eight_indices[64];
  EXPECT_THAT(stream.Next(piece, Drawer::NeverCancelled, eight_indices),
              FailsWith(absl::StatusCode::kOutOfRange, "too small"));
}

}  // namespace
}  // namespace randen
