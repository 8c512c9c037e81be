#include "core/rng/rng_state.h"

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "core/rng/record.h"
#include "core/rng/show.h"
#include "core/testing/own_stack.h"
#include "core/testing/status.h"

namespace randen {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::unique_ptr<RngState> Seeded() { return RngState::Open({.seed = "test"}, nullptr).value(); }

absl::StatusOr<int64_t> Integer(RngState& rng, int64_t max, RngState::NameId id = 0) {
  const Argument arguments[] = {int64_t{1}, max};
  int64_t value;
  const auto size = rng.Draw(id, *RngCall::Of(*RngKind::Find("integer"), 1, arguments), &value);
  return size.ok() ? absl::StatusOr<int64_t>(value) : size.status();
}

std::string Bytes(RngState& rng, size_t size, RngState::NameId id = 0) {
  std::string bytes(size, 0);
  CHECK_OK(rng.Draw(id, *RngCall::Of(*RngKind::Find(kBytesKind), size, {}), bytes.data()).status());
  return bytes;
}

std::string Table(const RngState& rng) {
  return ShowAsTable(OpenRecord::Open(rng.Record()).value());
}

TEST(RngState, NoTwoDrawsOrNamesShareBytes) {
  const auto rng = Seeded();
  const auto a = rng->Child(0, "a").value();
  std::set<std::string> words;
  for (const auto id : {0U, a, *rng->Child(a, "a"), *rng->Child(0, "aa"), *rng->Child(0, "")}) {
    for (int draw = 0; draw < 9; ++draw) {
      const std::string bytes = Bytes(*rng, 208, id);
      for (size_t at = 0; at < bytes.size(); at += 8) words.insert(bytes.substr(at, 8));
    }
  }
  EXPECT_EQ(words.size(), 5 * 9 * 26);
}

TEST(RngState, RecordsAtDifferentTimesShareNoKeyStream) {
  const auto rng = Seeded();
  std::set<std::string> key_streams;
  for (int i = 0; i < 100; ++i) {
    ASSERT_TRUE(Integer(*rng, 6).ok());
    std::string stream = SealedRecord::Parse(rng->Record())->sealed.substr(kTagBytes, 8);
    const OpenRecord open = OpenRecord::Open(rng->Record()).value();
    for (size_t k = 0; k < stream.size(); ++k) stream[k] ^= open.bytes[k];
    key_streams.insert(stream);
  }
  EXPECT_EQ(key_streams.size(), 100);
}

TEST(RngState, AnyChangedOrCutRecordIsRefused) {
  const auto rng = Seeded();
  for (int max = 1; max < 20; ++max) ASSERT_TRUE(Integer(*rng, max).ok());
  for (const std::string& record : {rng->Record(), rng->Record(true)}) {
    ASSERT_TRUE(OpenRecord::Open(record).ok());
    for (size_t i = 0; i < record.size(); ++i) {
      std::string changed = record;
      changed[i] ^= 1;
      EXPECT_THAT(OpenRecord::Open(changed), IsInvalid("bad record")) << i;
      EXPECT_THAT(OpenRecord::Open(record.substr(0, i)), IsInvalid("bad record")) << i;
    }
  }
  EXPECT_THAT(OpenRecord::Open(std::string(100'001, 'r')), IsInvalid("the limit is 100000"));
  EXPECT_THAT(OpenRecord::Open(std::string_view("\xff\xfer\0a\0", 6)), IsInvalid("UTF-16"));
}

TEST(RngState, AMillionDrawsHaveASmallRecord) {
  const auto same = Seeded(), varied = Seeded();
  for (int i = 1; i <= 1'000'000; ++i) CHECK(Integer(*same, 6).ok() && Integer(*varied, i).ok());
  ASSERT_TRUE(Integer(*varied, 6, *varied->Child(0, "after")).ok());
  EXPECT_LT(same->Record().size() - same->token().size(), 100);
  EXPECT_LE(varied->Record().size() - varied->token().size(), 4048);
  EXPECT_THAT(Table(*same), HasSubstr("left out: draws 1001 to 1000000 of (root), which repeat "
                                      "integer(min=1, max=6)\n"));
  EXPECT_THAT(Table(*varied), AllOf(HasSubstr("\n\"after\"  1 "),
                                    HasSubstr(" to 1000000 of (root), whose calls the record")));
}

// Each size is near a point where the record starts to leave something out.
TEST(RngState, AnyOneChangeIsFoundWhateverIsLeftOut) {
  for (const auto [names, draws] :
       {std::pair(1, 329), {1, 340}, {1, 700}, {3, 150}, {300, 1}, {70, 9}}) {
    const auto play = [&](RngState& rng, int changed, bool removed) {
      for (int i = 0; i < names * draws; ++i) {
        const auto id = rng.Child(0, absl::StrCat(i % names)).value();
        if (i != changed || !removed) Integer(rng, i == changed ? 7 : 100 + i, id).IgnoreError();
      }
      return rng.Finish();
    };
    const auto rng = Seeded();
    ASSERT_EQ(play(*rng, -1, false), absl::OkStatus());
    const std::string record = rng->Record();
    EXPECT_EQ(play(**RngState::OpenReplay(record, false), -1, false), absl::OkStatus());
    for (int changed = names * draws - 1; changed >= 0; changed -= 13) {
      EXPECT_EQ(play(**RngState::OpenReplay(record, true), changed, changed % 2).code(), kDiverged)
          << names << " names, draw " << changed;
    }
  }
}

TEST(RngState, ATableKeepsNamesAsText) {
  const auto rng = Seeded();
  const int64_t die = *Integer(*rng, 6, *rng->Child(0, "é\"\n\x1b[2J\u202e\u0085\ufe03\U000e0100"));
  Bytes(*rng, 101);
  EXPECT_THAT(Table(*rng),
              AllOf(HasSubstr(absl::StrCat(R"("é\"\u000a\u001b[2J\u202e\u0085\ufe03\udb40\udd00")",
                                           "  1     integer(min=1, max=6)  ", die, "\n")),
                    HasSubstr(" (and 1 more)\n")));
}

// Whoever has a key can seal what they like with it. This is one run of `draws` calls at the root.
absl::StatusOr<OpenRecord> Forged(const RngKey& key, std::string_view call, uint64_t draws) {
  ByteWriter runs, contents;
  runs.Blob(call);
  runs.Varint(draws);
  contents.Varint(1);
  contents.Blob("");
  contents.Varint(draws);
  contents.Blob(runs.view());
  contents.Varint(0);
  return OpenRecord::Open(SealRecord(key, Seeded()->token(), contents.view(), /*exported=*/true));
}

TEST(RngState, AForgedRecordMisleadsNobody) {
  constexpr std::string_view kUuid = "\x01\x01";
  const RngKey key = DeriveRngKey({.seed = "test"}).value();
  EXPECT_TRUE(Forged(key, kUuid, uint64_t{1} << 59).ok());
  EXPECT_THAT(Forged(key, kUuid, (uint64_t{1} << 59) + 1).status(), IsInvalid("malformed"));
  EXPECT_THAT(Forged(RngKey(), kUuid, 1).status(), IsInvalid("not the one that its token gives"));

  // The alphabet has U+009B twice, so the error quotes that letter, which starts a terminal
  // command.
  const std::string text("\x02\x01\x00\x02\x04\xc2\x9b\xc2\x9b", 9);
  EXPECT_THAT(ShowAsTable(Forged(key, text, 1).value()),
              AllOf(HasSubstr("has a duplicate"), testing::Not(HasSubstr("\xc2\x9b"))));
}

TEST(RngState, RefusesNamesPastTheLimits) {
  const auto rng = Seeded();
  EXPECT_THAT(rng->Child(0, std::string(1025, 'x')), IsInvalid("the limit is 1024"));
  EXPECT_THAT(rng->Child(1, "x"), IsInvalid("no child number 1"));
  RngState::NameId id = 0;
  for (int depth = 0; depth < 64; ++depth) id = rng->Child(id, std::string(1024, 'x')).value();
  EXPECT_THAT(rng->Child(id, "x"), IsInvalid("the limit is 64"));
  ASSERT_TRUE(Integer(*rng, 6, id).ok());
  EXPECT_THAT(Table(*rng), HasSubstr("1 draws under 1 more names"));
}

TEST(RngState, LeavesNoKeyOnTheStack) {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  GTEST_SKIP() << "a sanitizer changes the stack";
#endif
  const RngKey key = DeriveRngKey({.seed = "test"}).value();
  const NameKeys root(key), child(root, "a");
  std::string secrets(key.view());
  for (const NameKeys* keys : {&root, &child})
    secrets.append(reinterpret_cast<const char*>(keys), 64);
  const auto pieces_left = [&](const std::function<void(RngState&)>& work) {
    std::string stack(256 << 10, 0);
    RunOnStack(stack, [&] { work(*std::make_unique<RngState>(key, "token")); });
    int left = 0;
    for (size_t at = 0; at < secrets.size(); at += 8) {
      left += stack.find(secrets.substr(at, 8)) != std::string::npos;
    }
    return left;
  };
  EXPECT_GT(pieces_left([&](RngState&) {
              volatile char copy[4096];
              for (size_t i = 0; i < sizeof copy; ++i) copy[i] = secrets[i % 32];
            }),
            0);
  EXPECT_EQ(pieces_left([](RngState&) {}), 0);
  EXPECT_EQ(pieces_left([](RngState& rng) { CHECK(Integer(rng, 6, *rng.Child(0, "a")).ok()); }), 0);
  EXPECT_EQ(pieces_left([](RngState& rng) { Bytes(rng, 5000); }), 0);
  EXPECT_EQ(pieces_left([](RngState& rng) {
              for (int i = 1; i < 500; ++i) CHECK(Integer(rng, i).ok());
              CHECK(!rng.Record().empty() && !rng.Commitment().empty());
            }),
            0);
}

}  // namespace
}  // namespace randen
