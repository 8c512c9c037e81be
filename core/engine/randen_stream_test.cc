#include "core/engine/randen_stream.h"

#include <sodium.h>

#include <cstring>
#include <fstream>
#include <iterator>
#include <new>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "core/engine/self_test.h"
#include "core/engine/substream.h"
#include "core/keys/key_file.h"
#include "core/testing/kernels.h"
#include "core/testing/own_stack.h"
#include "core/testing/status.h"
#include "core/testing/streams.h"
#include "gmock/gmock.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"

namespace randen {
namespace {

using absl::BytesToHexString;
using google::protobuf::Struct;

constexpr size_t kSegment = RandenStream::kSegmentBytes;

Struct ReadVectors() {
  std::ifstream file("tests/vectors/stream_v1.json");
  const std::string json(std::istreambuf_iterator<char>(file), {});
  Struct vectors;
  CHECK_OK(google::protobuf::util::JsonStringToMessage(json, &vectors));
  return vectors;
}

std::string Text(const Struct& object, const char* name) {
  return object.fields().at(name).string_value();
}

NodeKey NodeOf(const Struct& vector) {
  NodeKey node = RootNode(nullptr, Text(vector, "seed"));
  if (vector.fields().contains("key")) {
    const Key key = ParseKey(Text(vector, "key")).value();
    EXPECT_EQ(KeyId(key), Text(vector, "key_id"));
    node = RootNode(&key, Text(vector, "seed"));
  }
  for (const auto& part : vector.fields().at("path").list_value().values()) {
    node = ChildNode(node, part.string_value());
  }
  return node;
}

// The first two segments and a little more, read at once.
const std::string& Whole() {
  static const std::string whole = Read(*SeededStream(BestKernel()), 2 * kSegment + 5000);
  return whole;
}

using Streams = KernelTest;
RANDEN_ON_EVERY_KERNEL(Streams);

TEST_P(Streams, MatchTheVectorsAtEveryStepFromTheSeed) {
  const Struct vectors = ReadVectors();
  const std::string purpose = Text(vectors, "purpose");
  const auto& cases = vectors.fields().at("cases").list_value().values();
  ASSERT_GE(cases.size(), 10);
  for (const auto& each : cases) {
    const Struct& vector = each.struct_value();
    const NodeKey node = NodeOf(vector);
    const uint64_t draw = std::stoull(Text(vector, "draw"));
    RoundKeys keys;
    DeriveRoundKeys(node, keys);
    EXPECT_EQ(BytesToHexString(node.view()), Text(vector, "node_key"));
    EXPECT_EQ(BytesToHexString({reinterpret_cast<const char*>(&keys), kBlockBytes}),
              Text(vector, "first_round_key"));
    EXPECT_EQ(BytesToHexString(DeriveDrawKey(node, purpose, draw).view()),
              Text(vector, "draw_key"));
    const auto stream = Substream(kernel(), node).Open(purpose, draw);
    stream->Seek(0, std::stoull(Text(vector, "offset")));
    EXPECT_EQ(BytesToHexString(Read(*stream, Text(vector, "bytes").size() / 2)),
              Text(vector, "bytes"));
  }
}

TEST_P(Streams, MatchTheDigestOfTheFirstMillionBytes) {
  std::vector<uint8_t> bytes(1'000'000);
  SeededStream(kernel())->Fill(bytes);
  Key digest;
  crypto_hash_sha256(digest.bytes, bytes.data(), bytes.size());
  EXPECT_EQ(BytesToHexString(digest.view()),
            Text(ReadVectors(), "sha256_of_first_million_bytes_of_seed_0"));
}

TEST_P(Streams, SeekAndReadOnAroundEveryBoundary) {
  const auto stream = SeededStream(kernel());
  for (const size_t boundary : {1UL, 16UL, 64UL, kStepBytes, kSegment - kStepBytes, kSegment}) {
    for (const size_t offset : {boundary - 1, boundary, boundary + 1}) {
      for (const size_t size : {0UL, 1UL, kStepBytes - 1, kStepBytes, 2 * kStepBytes + 1}) {
        stream->Seek(0, offset);
        ASSERT_TRUE(Read(*stream, size) == Whole().substr(offset, size)) << size << "@" << offset;
        ASSERT_EQ(Read(*stream, 2), Whole().substr(offset + size, 2)) << size << "@" << offset;
      }
    }
  }
}

TEST_P(Streams, GiveTheSameBytesInChunksOfAnySize) {
  for (const size_t chunk : {7UL, kStepBytes, kStepBytes + 1, kSegment - 1, kSegment + 1}) {
    const auto stream = SeededStream(kernel());
    std::string joined;
    while (joined.size() < kSegment + 2) joined += Read(*stream, chunk);
    EXPECT_TRUE(Whole().starts_with(joined)) << "chunks of " << chunk;
  }
}

TEST_P(Streams, AreARowOfParts) {
  const auto read_at = [](uint64_t part, uint64_t offset, size_t size) {
    const auto stream = SeededStream(kernel());
    stream->Seek(part, offset);
    return Read(*stream, size);
  };
  constexpr uint64_t kPart = Stream::kSegmentsPerPart * kSegment, kLast = ~uint64_t{0};
  EXPECT_EQ(read_at(0, kPart - 8, 40).substr(8), read_at(1, 0, 32));
  EXPECT_EQ(read_at(2, 3 * kPart + 5, 32), read_at(5, 5, 32));
  EXPECT_EQ(read_at(0, kLast, 32), read_at(kLast / kPart, kLast % kPart, 32));
  // A segment's number has more than 32 bits.
  EXPECT_NE(read_at(0, kSegment << 32, 32), read_at(0, 0, 32));
}

// Runs a stream on a stack of our own, and counts the blocks of its last step that remain there.
size_t BlocksLeftOnTheStack(const Kernel& kernel, bool destroy) {
  uint8_t out[kStepBytes] = {};
  std::string stack(4 << 20, '\0');
  RunOnStack(stack, [&] {
    alignas(RandenStream) volatile char place[sizeof(RandenStream)];
    // It owns nothing, as the stream may never be destroyed.
    static const RoundKeys kKeys = {};
    const std::shared_ptr<const RoundKeys> keys(std::shared_ptr<void>(), &kKeys);
    auto* stream = new (const_cast<char*>(place)) RandenStream(kernel, keys, {});
    stream->Fill(out);
    if (destroy) stream->~RandenStream();
  });
  size_t left = 0;
  for (size_t i = 0; i < kStepBytes; i += kBlockBytes) {
    left += memmem(stack.data(), stack.size(), out + i, kBlockBytes) != nullptr;
  }
  return left;
}

TEST_P(Streams, WipeTheirLanesAndWhatTheKernelSpilled) {
#if __has_feature(address_sanitizer)
  GTEST_SKIP() << "this sanitizer moves the stack";
#endif
  ASSERT_GT(BlocksLeftOnTheStack(kernel(), false), 0U) << "the search can't find what is there";
  EXPECT_EQ(BlocksLeftOnTheStack(kernel(), true), 0U);
}

TEST_P(Streams, PassTheSelfTestUnlessTheKernelIsOneBitWrong) {
  EXPECT_EQ(SelfTest(kernel()), absl::OkStatus());
  Kernel bad_state = kernel(), bad_cipher = kernel();
  bad_state.generate = [](const RoundKeys& keys, Lanes& lanes, uint8_t* out, size_t steps) {
    kernel().generate(keys, lanes, out, steps);
    lanes.block[0][3][15] ^= 1;
  };
  bad_cipher.encipher = [](const FeistelKeys& keys, int bits, uint64_t* values, size_t groups) {
    kernel().encipher(keys, bits, values, groups);
    values[kFeistelGroup - 1] ^= 1;
  };
  EXPECT_THAT(SelfTest(bad_state), FailsWith(absl::StatusCode::kInternal, kernel().name));
  EXPECT_THAT(SelfTest(bad_cipher), FailsWith(absl::StatusCode::kInternal, kernel().name));
}

}  // namespace
}  // namespace randen
