#include "core/engine/session_engine.h"

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <random>
#include <vector>

#include "core/engine/randen_stream.h"
#include "core/testing/kernels.h"
#include "core/testing/key_directory.h"
#include "core/testing/status.h"
#include "core/testing/streams.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

static_assert(std::uniform_random_bit_generator<SessionEngine>);
static_assert(std::copyable<SessionEngine>);

// Around the ends of a step, of the engine's buffer and of a segment.
constexpr uint64_t kCounts[] = {0, 1, 119, 120, 121, 959, 960, 961, 30719, 30720, 30721};

std::vector<uint64_t> Take(SessionEngine& engine, size_t count = 1000) {
  std::vector<uint64_t> words(count);
  std::ranges::generate(words, std::ref(engine));
  return words;
}

class SessionEngines : public KernelTest {
 protected:
  static SessionEngine Engine(const Session& session = {.seed = "0"}) {
    return SessionEngine::Create(session, {}, kernel()).value();
  }

  static std::vector<uint64_t> StreamWords(__uint128_t first, uint64_t draw = 0) {
    constexpr uint64_t kPartWords = Stream::kSegmentsPerPart * RandenStream::kSegmentBytes / 8;
    const auto stream = SeededStream(BestKernel(), draw);
    stream->Seek(first / kPartWords, first % kPartWords * 8);
    std::vector<uint64_t> words(1000);
    stream->Fill({reinterpret_cast<uint8_t*>(words.data()), 8 * words.size()});
    return words;
  }
};
RANDEN_ON_EVERY_KERNEL(SessionEngines);

TEST_P(SessionEngines, GiveTheBytesOfTheirDrawAsWords) {
  EXPECT_EQ(Engine()(), 0x988fec6c02f1fc77);
  SessionEngine engine = Engine({.seed = "0", .draw = 9});
  for (uint64_t first = 0; first < 32'000; first += 1000) {
    ASSERT_TRUE(Take(engine) == StreamWords(first, 9)) << first;
  }
}

TEST_P(SessionEngines, DiscardFromAnyPlace) {
  for (const uint64_t before : {0, 1, 959, 960}) {
    for (const uint64_t count : kCounts) {
      SessionEngine engine = Engine();
      Take(engine, before);
      engine.discard(count);
      ASSERT_TRUE(Take(engine) == StreamWords(before + count)) << before << " + " << count;
    }
  }
}

TEST_P(SessionEngines, DiscardVastCountsWithoutWrappingAround) {
  for (const uint64_t count : {uint64_t{1} << 32, uint64_t{1} << 61, ~uint64_t{0}}) {
    SessionEngine engine = Engine();
    for (int i = 0; i < 3; ++i) engine.discard(count);
    SessionEngine copy = engine;
    const std::vector<uint64_t> expected = StreamWords(__uint128_t{count} * 3);
    EXPECT_TRUE(Take(engine) == expected) << count;
    EXPECT_TRUE(Take(copy) == expected) << count;
    EXPECT_TRUE(expected != StreamWords(0)) << count;
  }
}

TEST_P(SessionEngines, AreRepeatedByCopiesThatOutliveThem) {
  for (const uint64_t count : kCounts) {
    auto original = std::make_unique<SessionEngine>(Engine({.seed = "0", .draw = 9}));
    Take(*original, count);
    SessionEngine copy = *original, assigned = Engine({.seed = "other"});
    assigned();
    assigned = *original;
    original = nullptr;
    const SessionEngine& same = copy;
    copy = same;
    ASSERT_TRUE(Take(copy) == StreamWords(count, 9)) << count;
    ASSERT_TRUE(Take(assigned) == StreamWords(count, 9)) << count;
  }
}

TEST_P(SessionEngines, NeedTheKeyOfAKeyedSessionButNotOfItsExport) {
  const KeyDirectory directory;
  directory.Write("current", Hex(CountingKey(0)));
  const KeyRing ring = KeyRing::Load(directory.path()).value();
  const Session keyed = {.seed = "0", .key_id = ring.current_id(), .path = {"a"}, .draw = 2};
  EXPECT_EQ(SessionEngine::Create(keyed, ring, kernel()).value()(),
            Engine(ExportSession(keyed, ring).value())());
  EXPECT_THAT(SessionEngine::Create(keyed).status(),
              FailsWith(absl::StatusCode::kFailedPrecondition, "key_id"));
  EXPECT_THAT(SessionEngine::Create({}).status(), IsInvalid("seed is empty"));
}

}  // namespace
}  // namespace randen
