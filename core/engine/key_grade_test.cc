#include "core/engine/key_grade.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <iostream>
#include <set>
#include <string>
#include <vector>

#include "core/engine/entropy.h"
#include "core/testing/status.h"
#include "core/testing/streams.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

absl::Status StuckEntropy(std::span<uint8_t> out) {
  std::ranges::fill(out, 7);
  return absl::OkStatus();
}

// Half of a megabyte's bits are set, give or take seven standard deviations.
void ExpectFillsAMegabyte(const Entropy& fill) {
  std::vector<uint8_t> bytes(1 << 20);
  ASSERT_EQ(fill(bytes), absl::OkStatus());
  int ones = 0;
  for (const uint8_t byte : bytes) ones += std::popcount(byte);
  EXPECT_NEAR(ones, 1 << 22, 7 * 1448);
}

// Has getrandom fail in this process from now on, as a strict container would.
void ForbidGetrandom() {
  sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getrandom, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const sock_fprog program = {std::size(filter), filter};
  PCHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

TEST(OsEntropy, FillsTheWholeBuffer) { ExpectFillsAMegabyte(OsEntropy); }

TEST(OsEntropyDeathTest, HasNoFallback) {
  const auto read_when_forbidden = [] {
    ForbidGetrandom();
    uint8_t bytes[32];
    std::cerr << OsEntropy(bytes);
    _exit(0);
  };
  EXPECT_EXIT(read_when_forbidden(), testing::ExitedWithCode(0),
              "UNAVAILABLE: no entropy: getrandom failed: Function not implemented");
}

TEST(KeyGrade, FillsTheWholeBuffer) {
  ExpectFillsAMegabyte([](std::span<uint8_t> out) { return KeyGradeGenerator().Fill(out); });
}

TEST(KeyGrade, NeverRepeatsEvenIfEntropyIsStuck) {
  std::set<std::string> keys;
  for (int i = 0; i < 10; ++i) {
    KeyGradeGenerator generator(StuckEntropy);
    generator.Mix(Key().bytes);
    for (int j = 0; j < 100; ++j) keys.emplace(generator.NewKey().value().view());
  }
  EXPECT_EQ(keys.size(), 1000U);
}

TEST(KeyGrade, ReadsEntropyOnEveryCallAndGivesNothingWithoutIt) {
  absl::Status health;
  size_t bytes_read = 0;
  KeyGradeGenerator generator([&](std::span<uint8_t> out) {
    bytes_read += out.size();
    return health.ok() ? OsEntropy(out) : health;
  });
  for (size_t calls = 1; calls <= 3; ++calls) {
    ASSERT_TRUE(generator.NewKey().ok());
    EXPECT_EQ(bytes_read, 32 * calls);
  }
  health = absl::UnavailableError("no entropy");
  uint8_t out[32] = {};
  EXPECT_EQ(generator.Fill(out), health);
  EXPECT_THAT(out, testing::Each(0));
  EXPECT_EQ(generator.NewKey().status(), health);
  EXPECT_EQ(generator.Open().status(), health);
  health = absl::OkStatus();
  EXPECT_TRUE(generator.NewKey().ok());
}

TEST(KeyGrade, AStreamIsTheSameInAnyPiecesAndItsPartsDiffer) {
  const auto stream = KeyGradeGenerator().Open().value();
  const std::string whole = Read(*stream, 1000);
  for (const size_t offset : {0, 1, 63, 64, 65}) {
    for (const size_t size : {0, 1, 62, 63, 64, 65, 200}) {
      stream->Seek(0, offset);
      ASSERT_EQ(Read(*stream, size), whole.substr(offset, size)) << size << " at " << offset;
      ASSERT_EQ(Read(*stream, 70), whole.substr(offset + size, 70)) << size << " at " << offset;
    }
  }
  // Part 1,024 is where a block counter of 32 bits would start again.
  std::set<std::string> starts;
  for (uint64_t part = 0; part <= 1024; ++part) {
    stream->Seek(part, 0);
    starts.insert(Read(*stream, 16));
  }
  EXPECT_EQ(starts.size(), 1025U);
}

}  // namespace
}  // namespace randen
