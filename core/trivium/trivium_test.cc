#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "absl/strings/escaping.h"
#include "core/engine/substream.h"
#include "core/testing/kernels.h"
#include "core/testing/streams.h"
#include "core/trivium/sliced_trivium.h"
#include "core/trivium/trivium_stream.h"
#include "gtest/gtest.h"

namespace randen {
namespace {

constexpr size_t kSegment = TriviumStream::kSegmentBytes;

// Gathers one instance's bits, as eSTREAM prints them.
std::string HexOfInstance(std::span<const SlicedTrivium::Slice> slices, size_t instance) {
  std::string bytes(slices.size() / 8, 0);
  for (size_t i = 0; i < slices.size(); ++i) {
    bytes[i / 8] |= (slices[i].bytes[instance / 8] >> instance % 8 & 1) << i % 8;
  }
  return absl::BytesToHexString(bytes);
}

class Trivium : public KernelTest {
 protected:
  static std::unique_ptr<Stream> Open() {
    return Substream(kernel(), RootNode(nullptr, "0"), Generator::kTrivium).Open("bytes", 0);
  }

  static std::string HexAt(uint64_t part, uint64_t offset) {
    const std::unique_ptr<Stream> stream = Open();
    stream->Seek(part, offset);
    return absl::BytesToHexString(Read(*stream, 32));
  }
};

TEST_P(Trivium, EveryInstanceGivesTheEstreamValueOfItsOwnKey) {
  const auto has_bit_set = [](size_t instance) { return instance % 3 == 0; };
  SlicedTrivium::Seeds seeds = {};
  for (size_t i = 0; i < SlicedTrivium::kInstances; ++i) {
    seeds.key[7].bytes[i / 8] |= has_bit_set(i) << i % 8;
  }
  SlicedTrivium cipher;
  cipher.Load(seeds);
  cipher.Run(kernel(), nullptr, 1152 / SlicedTrivium::kRoundsPerStep);
  SlicedTrivium::Slice slices[128];
  cipher.Run(kernel(), BytesOf(slices).data(), sizeof slices / SlicedTrivium::kBytesPerStep);
  for (size_t i = 0; i < SlicedTrivium::kInstances; ++i) {
    EXPECT_EQ(HexOfInstance(slices, i), has_bit_set(i) ? "38eb86ff730d7a9caf8df13a4420540d"
                                                       : "fbe0bf265859051b517a2e4e239fc97f")
        << "instance " << i;
  }
}

TEST_P(Trivium, StreamIsThePythonModels) {
  EXPECT_EQ(HexAt(0, 0), "15d10e2ef7f4419d2e7478e14fb510aed9e10eae064772e3e70111f4574c3eaa");
  EXPECT_EQ(HexAt(0, kSegment - 16),
            "cbf6d56e824f05a1a05cbabd4a863a7543575e0cc55e9988534d7a3b3efcd2f8");
  EXPECT_EQ(HexAt(uint64_t{1} << 40, 5),
            "e86351090f4428ab78196ad09883e41deb92c054778cdee055d0649da142a912");
}

TEST_P(Trivium, PiecesOfAnySizeJoinUp) {
  const std::string whole = Read(*Open(), 2 * kSegment + 1000);
  for (const size_t piece : {31, 511, 512, 513, 3840, 1 << 20}) {
    const std::unique_ptr<Stream> stream = Open();
    std::string joined;
    while (joined.size() < whole.size()) joined += Read(*stream, piece);
    EXPECT_TRUE(joined.starts_with(whole)) << "pieces of " << piece;
  }
}

TEST_P(Trivium, SeekingGivesWhatReadingUpToThereDoes) {
  const std::unique_ptr<Stream> stream = Open();
  const std::string whole = Read(*stream, kSegment + 2000);
  for (const size_t boundary : {size_t{1}, size_t{512}, kSegment, size_t{4096}}) {
    for (const size_t offset : {boundary - 1, boundary, boundary + 1}) {
      stream->Seek(0, offset);
      EXPECT_TRUE(Read(*stream, 1100) == whole.substr(offset, 1100)) << "offset " << offset;
    }
  }
  EXPECT_EQ(HexAt(3, 7), HexAt(0, 3 * Stream::kSegmentsPerPart * kSegment + 7));
}

RANDEN_ON_EVERY_KERNEL(Trivium);

}  // namespace
}  // namespace randen
