#include "server/grpc/gate.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <string>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "server/limits/memory_plan.h"
#include "server/limits/refusal.h"

namespace randen {
namespace {

using http2::Frame;
using http2::Type;
using testing::HasSubstr;

constexpr uint64_t kMaxRequest = 100'000;

std::string Headers(uint32_t stream) {
  return Frame(Type::kHeaders, http2::kEndHeaders, stream, "fields");
}

// The first bytes of a request.
std::string Announce(uint32_t stream, uint32_t size) {
  return Frame(Type::kData, 0, stream,
               std::string{0, static_cast<char>(size >> 24), static_cast<char>(size >> 16),
                           static_cast<char>(size >> 8), static_cast<char>(size)});
}

// As gRPC gets them.
std::string Tagged(uint32_t stream, std::string_view fields = "fields",
                   Type type = Type::kHeaders) {
  return Frame(type, 0, stream, fields) +
         Frame(Type::kContinuation, http2::kEndHeaders, stream,
               http2::Field(Gate::kStreamHeader, std::to_string(stream)));
}

std::string Data(uint32_t stream, size_t size, uint8_t flags = 0) {
  return Frame(Type::kData, flags, stream, std::string(size, 'x'));
}

std::string Cancel(uint32_t stream) { return http2::Reset(stream, http2::Error::kCancel); }

class GateTest : public testing::Test, public Gate::Host {
 protected:
  bool Hold(uint64_t bytes) override {
    if (bytes > std::max(room_, held_)) return false;
    held_ = bytes;
    return true;
  }
  uint64_t Room() const override { return std::max(room_, held_) - held_; }
  void OnCall() override {}
  void OnSignOfReading() override {}
  absl::Status RefuseMemory() override { return Refusal("full", "room", std::chrono::seconds(1)); }
  void OnTransportRefusal() override { ++transport_refusals_; }

  // Offers the bytes once, after those that were left over. Returns what gRPC gets.
  std::string Receive(const std::string& bytes) {
    input_ += bytes;
    std::string passed;
    input_.erase(0, gate_.Receive(input_, [&](std::string_view piece) { passed += piece; }));
    return passed;
  }

  // A byte in each piece, so that every header is split. Returns what the client gets.
  std::string Send(const std::string& frames) {
    Output pieces;
    for (const char& byte : frames) pieces.emplace_back(&byte, 1);
    const std::string sent = absl::StrJoin(gate_.Send(pieces), "");
    if (client_reads_) gate_.OnSent();
    return sent;
  }

  void Pass(int seconds, bool in_the_way = false, bool stuck = false) {
    while (seconds-- > 0) gate_.Tick(3, in_the_way, stuck);
  }
  bool IsOpen(uint32_t stream) const { return gate_.RequestBytesOf(stream).has_value(); }

  bool client_reads_ = true;
  uint64_t room_ = 10 * kMiB;
  uint64_t held_ = 0;
  int transport_refusals_ = 0;
  std::string input_;
  Gate gate_{*this, kMaxRequest};
};

TEST(MostFields, CountsEachKindOfFieldAndEachUnreadByte) {
  using std::string_literals::operator""s;
  // An index, a long index, a new name, a known name with a long value, and a table's size.
  const std::string fields =
      "\x82\xff\x81\x01\x40\x01n\x01v\x0f\x10\x7f\x49"s + std::string(200, '\x82') + "\x3f\x01";
  const auto count = [](const std::string& frame, size_t missing = 0) {
    const std::string payload = frame.substr(http2::kHeaderBytes);
    return http2::MostFields(http2::Header::Parse(frame),
                             payload.substr(0, payload.size() - missing));
  };
  EXPECT_EQ(count(Frame(Type::kHeaders, 0, 1, fields) + Headers(3)), 5);
  EXPECT_EQ(count(Frame(Type::kHeaders, http2::kHasPriority, 1, "\0\0\0\0\x0f"s + fields)), 5);
  EXPECT_EQ(count(Frame(Type::kHeaders, 0, 1, fields), 100), 104);
  EXPECT_EQ(count(Frame(Type::kContinuation, 0, 1, fields)), fields.size());
  EXPECT_EQ(count(Frame(Type::kHeaders, 0, 1, "\x40" + std::string(100, '\xff'))), 1);
}

TEST_F(GateTest, CountsTheMemoryOfManySmallFields) {
  const std::string many(220, '\xbe');
  Receive(Frame(Type::kHeaders, 0, 1, many));
  EXPECT_GT(held_, kCallBytes + 30'000);
  Receive(Frame(Type::kContinuation, http2::kEndHeaders, 1, many));
  EXPECT_GT(held_, kCallBytes + 60'000);
  Receive(Cancel(1));
  EXPECT_EQ(held_, 0);
}

TEST_F(GateTest, CountsCancelledCallsAndRefusesOnlyOneWhileAWriteWaits) {
  room_ = 2 * kCallBytes + 100;
  client_reads_ = false;
  Send(http2::Ping());
  Receive(Headers(1) + Cancel(1) + Headers(3) + Cancel(3));
  EXPECT_GT(held_, 2 * kCallBytes);
  EXPECT_FALSE(gate_.must_wait());
  Receive(Headers(5) + Headers(7));
  EXPECT_TRUE(gate_.must_wait());
  EXPECT_EQ(input_, Headers(7));
  gate_.OnSent();
  EXPECT_FALSE(gate_.must_wait());
  EXPECT_EQ(held_, 0);
}

TEST_F(GateTest, PassesFramesOnHoweverTheyAreCut) {
  std::string bytes, expected, passed;
  for (uint32_t stream = 1; stream < 200; stream += 2) {
    const std::string request = Announce(stream, stream) + Data(stream, stream, http2::kEndStream);
    bytes += Headers(stream) + Frame(static_cast<Type>(200), 0, 0, "unknown") + request;
    expected += Tagged(stream) + request;
  }
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (size_t at = 0, size = 0; at < bytes.size(); at += size) {
    size = 1 + random() % 40;
    passed += Receive(bytes.substr(at, size));
  }
  EXPECT_EQ(passed, expected);
  EXPECT_EQ(gate_.RequestBytesOf(199), 204);
  EXPECT_EQ(gate_.TakeOwnFrames().size(), 0);
}

TEST_F(GateTest, AFrameThatArrivesInTinyPiecesReachesGrpcInAFew) {
  Receive(Headers(1) + Announce(1, 60'000));
  const std::string frame = Data(1, http2::kMaxFrameBytes);
  std::string passed;
  int pieces = 0;
  for (size_t at = 0; at < frame.size(); at += 24) {
    const std::string piece = Receive(frame.substr(at, 24));
    pieces += !piece.empty();
    passed += piece;
  }
  EXPECT_EQ(passed, frame);
  EXPECT_LE(pieces, 6);
}

TEST_F(GateTest, AcknowledgementsCantPileUpInGrpc) {
  const std::string both = http2::Ping() + Frame(Type::kSettings, 0, 0, "");
  for (int i = 0; i < 1000; ++i) {
    Receive(both);
    Send(Frame(Type::kSettings, http2::kAck, 0, ""));
  }
  for (int i = 0; i < 64; ++i) Receive(both);
  EXPECT_FALSE(gate_.violated());
  EXPECT_EQ(Receive(both), "");
  EXPECT_THAT(gate_.Farewell(""), HasSubstr("too many SETTINGS and PING frames"));
}

TEST_F(GateTest, ACallEndsWithItsStatusOrAResetFromEitherSide) {
  Receive(Headers(1) + Headers(3) + Headers(5));
  Send(Headers(1) + Frame(Type::kData, 0, 1, "reply"));
  EXPECT_TRUE(IsOpen(1) && gate_.has_unanswered_calls());
  Send(Frame(Type::kHeaders, http2::kEndStream | http2::kEndHeaders, 1, "status") +
       http2::Reset(3, http2::Error::kRefusedStream));
  Receive(Cancel(5));
  EXPECT_FALSE(gate_.has_calls());
  EXPECT_EQ(held_, 0);
  EXPECT_EQ(transport_refusals_, 1);
}

TEST_F(GateTest, ACallIsHeldUntilItsEndIsWritten) {
  client_reads_ = false;
  Receive(Headers(1));
  Send(Frame(Type::kHeaders, http2::kEndStream | http2::kEndHeaders, 1, "status"));
  EXPECT_GE(held_, kCallBytes);
  gate_.OnSent();
  EXPECT_EQ(held_, 0);
}

TEST_F(GateTest, AnUploadTakesItsMemoryAtOnceAndCanThenFinish) {
  Receive(Headers(1) + Announce(1, kMaxRequest));
  room_ = 0;
  for (int i = 0; i < 10; ++i) Receive(Frame(Type::kData, 0, 1, std::string(10'000, 'x')));
  EXPECT_EQ(gate_.TakeOwnFrames().size(), 0);
  EXPECT_GT(held_, kMaxRequest);
}

TEST_F(GateTest, OnlyAStalledRequestIsEndedAndDrippingIsNoProgress) {
  Receive(Headers(1) + Announce(1, 90'000) + Headers(3) + Announce(3, 90'000) + Headers(5) +
          Announce(5, 0));
  Pass(3);
  Receive(Data(1, 1000));
  for (int i = 0; i < 7; ++i) Receive(Data(3, 10'000));
  Pass(1);
  EXPECT_TRUE(!IsOpen(1) && IsOpen(3) && IsOpen(5));
  EXPECT_EQ(gate_.EndingOf(1), absl::StatusCode::kDeadlineExceeded);
  EXPECT_EQ(Receive(""), Cancel(1));
}

TEST_F(GateTest, ALaterMessageThatStallsIsEndedThoughTheCallIsAnswered) {
  Receive(Headers(1) + Announce(1, 0) + Announce(1, 90'000));
  for (int second = 0; second < 4; ++second, Pass(1)) Send(Data(1, 1));
  EXPECT_FALSE(IsOpen(1));
}

TEST_F(GateTest, AResetOfACallThatWasNeverSentOpensAndSkipsNothing) {
  EXPECT_EQ(Receive(Cancel(3) + Headers(1)), Cancel(3) + Tagged(1));
  EXPECT_TRUE(IsOpen(1));
}

TEST_F(GateTest, APausedReplyIsEndedOnlyIfItIsInTheWay) {
  Receive(Headers(1) + Headers(3));
  Send(Headers(1) + Headers(3));
  Pass(100);
  Send(Data(3, 10));
  Pass(1, true);
  EXPECT_TRUE(!IsOpen(1) && IsOpen(3));
  EXPECT_EQ(gate_.TakeOwnFrames(), http2::Reset(1, http2::Error::kEnhanceYourCalm));
}

TEST_F(GateTest, AnUploadWithoutRoomGetsNoWindowUntilThereIsRoom) {
  room_ = 2 * kMaxRequest;
  Receive(Headers(1) + Announce(1, kMaxRequest) + Headers(3) + Announce(3, kMaxRequest));
  EXPECT_EQ(Send(http2::WindowUpdate(1, 7) + http2::WindowUpdate(3, 8) + http2::WindowUpdate(0, 9)),
            http2::WindowUpdate(1, 7) + http2::WindowUpdate(0, 9));
  for (int i = 0; i < 10; ++i) Receive(Data(1, 10'000));
  Pass(100);
  Send(Cancel(1));
  EXPECT_EQ(gate_.TakeOwnFrames(), http2::WindowUpdate(3, 8));
}

TEST_F(GateTest, AnUploadThatIsStuckIsRefused) {
  room_ = kMaxRequest / 2;
  Receive(Headers(1) + Announce(1, kMaxRequest));
  Pass(1, false, true);
  EXPECT_EQ(gate_.own_bytes(), 0) << "gRPC's settings must come first";
  EXPECT_GT(held_, 0) << "gRPC still holds the call";
  EXPECT_EQ(Receive(""), Cancel(1));
  EXPECT_THAT(gate_.TakeOwnFrames(), HasSubstr("grpc-retry-pushback-ms\0041000"));
  EXPECT_EQ(held_, 0);
}

TEST_F(GateTest, CallsAfterThoseThatGrpcsGoAwayNamesAreNotOpen) {
  Receive(Headers(1) + Headers(3));
  Send(http2::GoAway(1, http2::Error::kNone, "old"));
  Receive(Headers(5));
  EXPECT_TRUE(IsOpen(1) && !IsOpen(3) && !IsOpen(5));
}

class ViolationTest : public GateTest, public testing::WithParamInterface<std::string> {};

TEST_P(ViolationTest, GrpcNeverSeesTheFrame) {
  Receive(Headers(3) + Headers(5) + Data(5, 0, http2::kEndStream));
  EXPECT_EQ(Receive(GetParam() + Headers(99)), "");
  EXPECT_TRUE(gate_.violated());
}

INSTANTIATE_TEST_SUITE_P(
    Frames, ViolationTest,
    testing::Values(Headers(0), Headers(1), Headers(3), Headers(6), Cancel(4), Data(4, 1),
                    Data(5, 1), Data(7, 1), Data(3, 1, http2::kPadded),
                    Data(3, http2::kMaxFrameBytes + 1), http2::WindowUpdate(7, 1),
                    Frame(Type::kContinuation, 0, 3, ""), Frame(Type::kPushPromise, 0, 3, ""),
                    Frame(Type::kReset, 0, 3, "x"), Frame(Type::kPing, 0, 3, "12345678")));

TEST_F(GateTest, ARequestIsLimitedWhateverItAnnounces) {
  Receive(Headers(1) + Announce(1, kMaxRequest + 1));
  Receive(Headers(3) + Announce(3, 1) + Data(3, 1) + Announce(3, kMaxRequest - 1));
  EXPECT_EQ(transport_refusals_, 2);
  EXPECT_FALSE(gate_.has_calls());
}

TEST_F(GateTest, CallsWithoutRoomWaitForThoseBeforeThem) {
  room_ = kCallBytes * 3 / 2;
  EXPECT_EQ(Receive(Headers(1) + Headers(3) + Headers(5)), Tagged(1));
  Send(Cancel(1));
  EXPECT_EQ(Receive(""), Tagged(3));
  EXPECT_EQ(Receive(""), Tagged(5) + Cancel(5));
}

TEST_F(GateTest, NothingComesBetweenTheFramesOfAHeaderBlock) {
  room_ = 0;
  const std::string block =
      Frame(Type::kHeaders, 0, 1, "fie") + Frame(Type::kContinuation, http2::kEndHeaders, 1, "lds");
  EXPECT_EQ(Receive(block),
            Frame(Type::kHeaders, 0, 1, "fie") + Tagged(1, "lds", Type::kContinuation) + Cancel(1));
}

// 1,337 is 127 + 58 + 9 * 128.
TEST(FramesTest, ALongMessageHasItsLengthInSeveralBytes) {
  EXPECT_THAT(http2::StatusResponse(1, absl::InternalError(std::string(1337, 'm'))),
              HasSubstr("grpc-message\x7f\xba\x09mmm"));
}

}  // namespace
}  // namespace randen
