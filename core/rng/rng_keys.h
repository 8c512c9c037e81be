// Where an Rng's key comes from, and all that derives from it. docs/reference/rng.md specifies it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/engine/stream.h"
#include "core/keys/key_ring.h"
#include "core/keys/secret.h"
#include "core/session/session.h"

namespace randen {

// Decides all the values of one Rng, and opens its records.
using RngKey = Secret<struct RngKeyTag>;

// The session whose first 32 bytes are the key of `session`'s Rng.
inline Session SessionOfRngKey(const Session& session) { return session.Child("randen.rng"); }

// Works the key out in this process. FAILED_PRECONDITION if the ring lacks the session's key.
absl::StatusOr<RngKey> DeriveRngKey(const Session& session, const KeyRing& ring = {});

// Seeds for `count` sessions, back to back, from the seed of one that was just opened. With a seed
// of its own, one request's token leads to no other request, as a child's token would.
inline constexpr size_t kRngSeedSize = 32;
WipedVector<char> RngSeeds(std::string_view opened_seed, size_t count);

// 64 hex digits that bind their publisher to the key, and tell nothing about it.
std::string CommitmentOf(const RngKey& key);

// A record's tag covers its token and contents, and is also the nonce of their encryption. So the
// records of one Rng share a key stream only if they are the same.
inline constexpr size_t kTagBytes = 16;
void ComputeTag(const RngKey& key, std::string_view token, std::string_view contents, char* tag);
// Encrypts or decrypts in place.
void ApplyRecordCipher(const RngKey& key, const char* tag, std::span<char> contents);

// The secrets of one name: the Rng itself, or a child at any depth.
class NameKeys {
 public:
  explicit NameKeys(const RngKey& key);
  NameKeys(const NameKeys& parent, std::string_view name);
  NameKeys(const NameKeys&) = delete;
  NameKeys& operator=(const NameKeys&) = delete;
  ~NameKeys() { Wipe(this, sizeof *this); }

  // One term of the sum that stands for the draws which a record leaves out.
  uint64_t Term(uint64_t number, std::string_view call) const;

 private:
  friend class RngStream;

  std::span<const uint8_t> node() const { return std::span(bytes_).first(32); }
  const uint8_t* stream_key() const { return bytes_ + 32; }

  static constexpr size_t kBlockBytes = 64;
  // With vector instructions, four cipher blocks take hardly longer than one.
#if defined(__wasm__)
  static constexpr size_t kHeadBlocks = 1;
#else
  static constexpr size_t kHeadBlocks = 4;
#endif

  uint8_t bytes_[64];
  // The heads of some draws in a row, and where they start and end among all the heads' bytes.
  uint8_t heads_[kHeadBlocks * kBlockBytes];
  uint64_t heads_start_ = 0, heads_end_ = 0;
};

// The bytes of one draw of a name. Most draws need only its head, so four share one cipher block.
class RngStream final : public Stream {
 public:
  RngStream(NameKeys& keys, uint64_t number);
  ~RngStream() override;

  void Fill(std::span<uint8_t> out) override;
  void Seek(uint64_t part, uint64_t offset) override {
    position_ = part * kSegmentsPerPart * kSegmentBytes + offset;
  }
  size_t segment_bytes() const override { return kSegmentBytes; }

 private:
  static constexpr size_t kHeadBytes = 16;
  static constexpr size_t kSegmentBytes = 65536;

  NameKeys& keys_;
  const uint64_t number_;
  uint64_t position_ = 0;
  bool went_past_head_ = false;
};

}  // namespace randen
