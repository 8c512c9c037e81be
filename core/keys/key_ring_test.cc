#include "core/keys/key_ring.h"

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <string>
#include <thread>

#include "absl/strings/str_cat.h"
#include "core/testing/key_directory.h"
#include "core/testing/status.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

class KeyRings : public testing::Test {
 protected:
  absl::StatusOr<KeyRing> Load() const { return KeyRing::Load(directory_.path()); }

  static auto IsUnusable(const char* text) {
    return FailsWith(absl::StatusCode::kFailedPrecondition, text);
  }

  // As the kubelet does: fill a hidden directory, move the ..data link, delete the old one.
  // Version n holds key n as `current`, and key n + 1 as `next`.
  void PublishSecret(int version) const {
    const auto hidden = [](int n) { return fs::path(absl::StrCat("..version", n)); };
    directory_.Write(hidden(version) / "current", Hex(CountingKey(version)));
    directory_.Write(hidden(version) / "next", Hex(CountingKey(version + 1)));
    fs::create_directory_symlink(hidden(version), directory_.path() / "..data_tmp");
    fs::rename(directory_.path() / "..data_tmp", directory_.path() / "..data");
    fs::remove_all(directory_.path() / hidden(version - 1));
  }

  KeyDirectory directory_;
};

TEST_F(KeyRings, AnEmptyRingHoldsNothing) {
  const KeyRing ring;
  EXPECT_EQ(ring.current(), nullptr);
  EXPECT_EQ(ring.current_id(), "");
  EXPECT_EQ(ring.Find("5f2bdb8e06cda2dc"), nullptr);
}

TEST_F(KeyRings, HoldEachKeyOnceUnderItsId) {
  directory_.Write("current", Hex(CountingKey(0)));
  directory_.Write("2027", CountingKey(0).view());
  for (int n = 1; n < 5; ++n) directory_.Write(absl::StrCat("old-", n), Hex(CountingKey(n)));
  const KeyRing ring = Load().value();
  EXPECT_EQ(ring.current_id(), "5f2bdb8e06cda2dc");
  EXPECT_EQ(Hex(*ring.current()), Hex(CountingKey(0)));
  EXPECT_EQ(Hex(*ring.Find(KeyId(CountingKey(3)))), Hex(CountingKey(3)));
  EXPECT_EQ(ring.Find(KeyId(CountingKey(5))), nullptr);
  EXPECT_EQ(ring.Find(""), nullptr);
  EXPECT_EQ(ring.entries().size(), 5U);
  EXPECT_TRUE(std::ranges::is_sorted(ring.entries(), {}, &KeyRing::Entry::id));
  EXPECT_THAT(std::ranges::find(ring.entries(), ring.current_id(), &KeyRing::Entry::id)->files,
              ElementsAre("2027", "current"));
}

TEST_F(KeyRings, FollowLinksAndSkipHiddenFilesAndDirectories) {
  fs::create_symlink(directory_.Write("archive/a", Hex(CountingKey(1))),
                     directory_.path() / "current");
  directory_.Write("archive/b", Hex(CountingKey(2)));
  directory_.Write(".current.swp", "not a key");
  const KeyRing ring = Load().value();
  EXPECT_EQ(ring.current_id(), KeyId(CountingKey(1)));
  EXPECT_EQ(ring.entries().size(), 1U);
}

TEST_F(KeyRings, NeedADirectoryWithACurrentKey) {
  EXPECT_THAT(KeyRing::Load(directory_.path() / "absent"), IsUnusable("No such file"));
  EXPECT_THAT(Load(), IsUnusable("no file named `current`"));
  const fs::path file = directory_.Write("Current", Hex(CountingKey(1)));
  EXPECT_THAT(Load(), IsUnusable("no file named `current`"));
  EXPECT_THAT(KeyRing::Load(file), IsUnusable("Not a directory"));
}

TEST_F(KeyRings, AreWholeOrAbsent) {
  directory_.Write("current", Hex(CountingKey(1)));
  const fs::path other = directory_.Write("other", "abc");
  EXPECT_THAT(Load(), IsInvalid("other: it has 3 hex digits"));
  fs::remove(other);
  fs::create_symlink("absent", other);
  EXPECT_THAT(Load(), IsUnusable("other is not a file"));
  fs::remove(other);
  ASSERT_EQ(mkfifo(other.c_str(), 0600), 0);
  EXPECT_THAT(Load(), IsUnusable("other is not a file"));
}

TEST_F(KeyRings, TakeUpToTheLimitOfFiles) {
  for (size_t n = 0; n < KeyRing::kMaxFiles; ++n) {
    directory_.Write(n == 0 ? "current" : absl::StrCat(n), Hex(CountingKey(n)));
  }
  EXPECT_EQ(Load().value().entries().size(), KeyRing::kMaxFiles);
  directory_.Write("one more", Hex(CountingKey(0)));
  EXPECT_THAT(Load(), IsUnusable("more than 256 files"));
}

TEST_F(KeyRings, FollowASecretWhoseVisibleLinksLagBehind) {
  PublishSecret(1);
  fs::create_symlink("..data/current", directory_.path() / "current");
  fs::create_symlink("..data/removed", directory_.path() / "removed");
  const KeyRing before = Load().value();
  PublishSecret(2);
  const KeyRing after = Load().value();
  EXPECT_EQ(Hex(*before.current()), Hex(CountingKey(1)));
  EXPECT_EQ(Hex(*after.current()), Hex(CountingKey(2)));
  EXPECT_NE(after.Find(KeyId(CountingKey(3))), nullptr);
  EXPECT_EQ(after.Find(before.current_id()), nullptr);
}

TEST_F(KeyRings, NeverMixTwoVersionsOfASecret) {
  PublishSecret(1);
  std::atomic<bool> done = false;
  const std::jthread kubelet([&] {
    for (int version = 2; version < 250; ++version) PublishSecret(version);
    done = true;
  });
  do {
    if (const absl::StatusOr<KeyRing> ring = Load(); ring.ok()) {
      ASSERT_EQ(ring->entries().size(), 2U);
      ASSERT_NE(ring->Find(KeyId(CountingKey(ring->current()->bytes[0] + 1))), nullptr);
    } else {
      ASSERT_THAT(ring, IsUnusable("keeps changing"));
    }
  } while (!done);
}

}  // namespace
}  // namespace randen
