#include "core/sampling/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/sampling/integers.h"
#include "core/sampling/unicode.h"
#include "core/testing/samplers.h"
#include "core/testing/status.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

using namespace std::string_literals;

// These have the shape of the other Draw functions.
auto Text(std::string_view letters, uint64_t length) {
  return [=, alphabet = Alphabet::Parse(letters).value()](Stream& stream, uint64_t offset,
                                                          std::span<std::string> out) {
    auto next = out.begin();
    return DrawText(stream, alphabet, length, offset, out.size(),
                    [&](std::string_view token) { *next++ = token; });
  };
}

auto FreshText(std::string_view letters, uint64_t length) {
  return [=, alphabet = Alphabet::Parse(letters).value()](Stream& stream, uint64_t,
                                                          std::span<std::string> out) {
    auto next = out.begin();
    return DrawFreshText(stream, alphabet, length, out.size(),
                         [&](std::string_view token) { *next++ = token; });
  };
}

absl::Status Uuids(Stream& stream, uint64_t offset, std::span<std::string> out) {
  auto next = out.begin();
  return DrawUuids(stream, offset, out.size(), [&](std::string_view token) { *next++ = token; });
}

// That many code points in a row, from U+20000 on, where none joins its neighbour.
std::string AstralLetters(size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    text += {'\xf0', char(0xa0 + (i >> 12)), char(0x80 + (i >> 6 & 63)), char(0x80 + (i & 63))};
  }
  return text;
}

using Tokens = SamplerTest;
RANDEN_ON_EVERY_KERNEL(Tokens);

TEST_P(Tokens, TextRejectsTheWordsThatWouldFavourALetter) {
  const auto token = [](const std::vector<uint32_t>& words) {
    return Scripted<std::string>(Text(Alphabet::kAlphanumeric, 2), words);
  };
  const RejectionEdge<uint32_t> edge(62);
  const char letter = Alphabet::kAlphanumeric[uint64_t{edge.accepted} * 62 >> 32];
  EXPECT_EQ(token({0, 1, ~0U}), "0z");
  EXPECT_EQ(token({~0U, edge.rejected, edge.accepted}), "z"s + letter);
}

TEST_P(Tokens, TextCountsCodePoints) {
  EXPECT_EQ(
      (Scripted<std::string, uint32_t>(Text("\0é€🎲"s, 5), {~0U, 2U << 30, 0, 1U << 30, ~0U})),
      "🎲€\0é🎲"s);
  const std::string largest = AstralLetters(Alphabet::kMaxSize);
  EXPECT_EQ((Scripted<std::string, uint32_t>(Text(largest, 1), {~0U})),
            largest.substr(largest.size() - 4));
}

TEST_P(Tokens, TextIsOneSequenceOfLettersCutToLength) {
  constexpr std::string_view kLetters = "abcdefg";
  std::vector<uint32_t> indices(2 * kMaxTextLength);
  ASSERT_EQ(DrawIndices(*SeededStream(BestKernel()), 7, 0, std::span(indices)), absl::OkStatus());
  std::string letters;
  for (const uint32_t index : indices) letters += kLetters[index];
  for (const uint64_t length : {1UL, 7UL, kBlockValues - 1, kBlockValues, kMaxTextLength}) {
    const uint64_t count = std::max(kBlockValues / length, 1UL);
    const auto tokens = Seeded<std::string>(Text(kLetters, length), count, count);
    EXPECT_TRUE(absl::StrJoin(tokens, "") == letters.substr(count * length, count * length));
    EXPECT_THAT(tokens, testing::Each(testing::SizeIs(length)));
  }
}

TEST_P(Tokens, FreshTextRejectsTheWordsThatWouldFavourALetter) {
  // With three letters, a word gives 37 of them.
  constexpr uint64_t kRange = 450'283'905'890'997'363;
  const RejectionEdge<uint64_t> edge(kRange);
  std::string digits;
  for (uint64_t n = __uint128_t{edge.accepted} * kRange >> 64; digits.size() < 37; n /= 3) {
    digits.insert(0, 1, static_cast<char>('0' + n % 3));
  }
  // More are rejected than the first read holds.
  std::vector<uint64_t> words(9, edge.rejected);
  words.insert(words.end(), {edge.accepted, 0, kOnes});
  ScriptedStream stream(kernel(), words);
  EXPECT_EQ(Slice<std::string>(stream, FreshText("012", 39), 0, 1)[0], digits + "22");
}

TEST_P(Tokens, FreshTextIsTheDigitsOfEachWordCutToLength) {
  // With 16 letters, a word gives its 15 highest hex digits.
  std::vector<uint64_t> words(10'000);
  SeededStream(kernel())->Fill({reinterpret_cast<uint8_t*>(words.data()), 8 * words.size()});
  std::string digits;
  for (const uint64_t word : words)
    absl::StrAppend(&digits, absl::Hex(word >> 4, absl::kZeroPad15));
  for (const uint64_t length : {1UL, 15UL, 32UL, 7681UL, kMaxTextLength}) {
    for (const uint64_t count : {0UL, 1UL, 2 * kMaxTextLength / length}) {
      const auto tokens = Seeded<std::string>(FreshText("0123456789abcdef", length), 0, count);
      EXPECT_TRUE(absl::StrJoin(tokens, "") == digits.substr(0, count * length));
      EXPECT_TRUE(std::ranges::all_of(tokens, [&](auto& token) { return token.size() == length; }));
    }
  }
  const std::string largest = AstralLetters(Alphabet::kMaxSize);
  ScriptedStream ones(kernel(), {kOnes});
  EXPECT_EQ(Slice<std::string>(ones, FreshText(largest, 1), 0, 1)[0],
            largest.substr(largest.size() - 4));
}

TEST_P(Tokens, AUuidIsSixteenBytesWithItsVersionAndVariant) {
  EXPECT_EQ(Scripted<std::string>(Uuids, {0, 0}), "00000000-0000-4000-8000-000000000000");
  EXPECT_EQ(Scripted<std::string>(Uuids, {kOnes, kOnes}), "ffffffff-ffff-4fff-bfff-ffffffffffff");
  EXPECT_EQ(Scripted<std::string>(Uuids, {0x7766554433221100, 0xffeeddccbbaa9988}),
            "00112233-4455-4677-8899-aabbccddeeff");
  const auto whole = Seeded<std::string>(Uuids, 0, 1000);
  EXPECT_TRUE(
      std::ranges::equal(Seeded<std::string>(Uuids, 239, 514), std::span(whole).subspan(239, 514)));
}

TEST_P(Tokens, RefuseLengthsAndOffsetsPastTheirLimits) {
  const auto stream = SeededStream(kernel());
  std::string one[1];
  EXPECT_THAT(Text("ab", 0)(*stream, 0, one), IsInvalid("text.length is 0"));
  EXPECT_THAT(Text("ab", kMaxTextLength + 1)(*stream, 0, one), IsInvalid("text.length is 65537"));
  EXPECT_THAT(FreshText("ab", 0)(*stream, 0, one), IsInvalid("text.length is 0"));
  EXPECT_EQ(Text("ab", 5)(*stream, kOnes / 5 - 1, one), absl::OkStatus());
  EXPECT_THAT(Text("ab", 5)(*stream, kOnes / 5, one), IsInvalid("the limit at this length"));
  EXPECT_EQ(Uuids(*stream, kOnes / 16 - 1, one), absl::OkStatus());
  EXPECT_THAT(Uuids(*stream, kOnes / 16, one), IsInvalid("the limit"));
}

TEST(Alphabet, RefusesWhatWouldBeBiasedOrBroken) {
  EXPECT_THAT(Alphabet::Parse(""), IsInvalid("has 0 code points"));
  EXPECT_THAT(Alphabet::Parse("🎲"), IsInvalid("has 1 code points"));
  EXPECT_THAT(Alphabet::Parse(AstralLetters(65537)), IsInvalid("has 65537 code points"));
  EXPECT_THAT(Alphabet::Parse("a\nb\n"), IsInvalid("duplicate, \"\\n\", at position 3"));
  EXPECT_THAT(Alphabet::Parse("éa€é"), IsInvalid("duplicate, \"é\", at position 3"));
  for (const char* broken : {"ab\xff", "ab\xc3", "ab\xc0\x80", "ab\xed\xa0\x80"}) {
    EXPECT_THAT(Alphabet::Parse(broken), IsInvalid("not UTF-8"));
  }
}

TEST(Alphabet, KnowsItsWidestLetter) {
  EXPECT_EQ(Alphabet::WidestLetter(""), 1U);
  EXPECT_EQ(Alphabet::WidestLetter("a\x7f"), 1U);
  EXPECT_EQ(Alphabet::WidestLetter("aé"), 2U);
  EXPECT_EQ(Alphabet::WidestLetter("€é"), 3U);
  EXPECT_EQ(Alphabet::WidestLetter("a🎲€"), 4U);
}

bool StandsAlone(int32_t code_point) {
  const utf8proc_property_t& property = *utf8proc_get_property(code_point);
  switch (property.category) {
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
    case UTF8PROC_CATEGORY_CF:
      return false;
    default:
      // Skin tones join any letter before them. Flags and Hangul's parts join their own kind.
      return !property.ignorable && utf8proc_grapheme_break('a', code_point) &&
             utf8proc_grapheme_break(code_point, 'a') &&
             utf8proc_grapheme_break(code_point, code_point);
  }
}

TEST(Unicode, AgreesWithUtf8proc) {
  std::string edges;
  bool agrees = true, last_stood_alone = true;
  for (int32_t code_point = 0x80; code_point <= 0x10ffff; ++code_point) {
    const bool stands_alone = StandsAlone(code_point);
    if (stands_alone != last_stood_alone)
      absl::StrAppend(&edges, "0x", absl::Hex(code_point), ", ");
    last_stood_alone = stands_alone;
    char text[4];
    const size_t size = utf8proc_encode_char(code_point, reinterpret_cast<uint8_t*>(text));
    const Letter letter = FirstLetter({text, sizeof text});
    agrees &= letter.bytes.size() == size && std::cmp_equal(letter.code_point, code_point) &&
              IsInvisibleOrJoins(code_point) != stands_alone;
  }
  EXPECT_TRUE(agrees) << "kEdges in unicode.cc should be " << edges;
}

}  // namespace
}  // namespace randen
