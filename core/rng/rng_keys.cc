#include "core/rng/rng_keys.h"

#include <sodium.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/escaping.h"
#include "core/draws/draws.h"
#include "core/engine/chacha.h"
#include "core/engine/substream.h"
#include "core/keys/hash.h"
#include "core/randen/dispatch.h"
#include "core/rng/encoding.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// Wipes what one hash or cipher block left on the stack, in a sixth of WipeStack's time.
void WipeShallowStack() { sodium_stackzero(2048); }

// The specification's G. BLAKE2b is as safe with its key in front as in its keyed mode, which takes
// twice as long for a short message. Only the last part may lack a length.
[[gnu::noinline]] void HashUnwiped(std::span<const uint8_t> key, std::string_view label,
                                   std::string_view first, std::string_view last,
                                   std::span<uint8_t> out) {
  Hash({}, out.size()).Bytes(key).Field(label).Field(first).Bytes(AsBytes(last)).Finish(out.data());
}

void Derive(std::span<const uint8_t> key, std::string_view label, std::span<uint8_t> out,
            std::string_view first = "", std::string_view last = "") {
  HashUnwiped(key, label, first, last, out);
  WipeShallowStack();
}

}  // namespace

absl::StatusOr<RngKey> DeriveRngKey(const Session& session, const KeyRing& ring) {
  RANDEN_ASSIGN_OR_RETURN(const NodeKey node, ResolveNode(SessionOfRngKey(session), ring));
  const Substream substream(BestKernel(), node, session.generator);
  RngKey key;
  BytesDraw::Fill(*substream.Open(BytesDraw().purpose().word, 0), 0, key.bytes);
  return key;
}

WipedVector<char> RngSeeds(std::string_view opened_seed, size_t count) {
  static constexpr char kLetters[] =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  Key key;
  Derive({}, "seeds", key.bytes, opened_seed);
  WipedVector<char> seeds(count * kRngSeedSize);
  ChaChaBytes(key.bytes, 0, 0, {reinterpret_cast<uint8_t*>(seeds.data()), seeds.size()});
  for (char& letter : seeds) letter = kLetters[letter & 63];
  WipeStack();
  return seeds;
}

std::string CommitmentOf(const RngKey& key) {
  Key digest;
  Derive(key.bytes, "commitment", digest.bytes);
  return absl::BytesToHexString(digest.view());
}

void ComputeTag(const RngKey& key, std::string_view token, std::string_view contents, char* tag) {
  Derive(key.bytes, "tag", {reinterpret_cast<uint8_t*>(tag), kTagBytes}, token, contents);
}

void ApplyRecordCipher(const RngKey& key, const char* tag, std::span<char> contents) {
  Key cipher_key;
  HashUnwiped(key.bytes, "cipher", {tag, kTagBytes}, "", cipher_key.bytes);
  const uint8_t nonce[crypto_stream_chacha20_NONCEBYTES] = {};
  auto* const bytes = reinterpret_cast<uint8_t*>(contents.data());
  crypto_stream_chacha20_xor(bytes, bytes, contents.size(), nonce, cipher_key.bytes);
  WipeShallowStack();
}

NameKeys::NameKeys(const RngKey& key) { Derive(key.bytes, "root", bytes_); }

NameKeys::NameKeys(const NameKeys& parent, std::string_view name) {
  Derive(parent.node(), "child", bytes_, name);
}

uint64_t NameKeys::Term(uint64_t number, std::string_view call) const {
  uint64_t key[2], term;
  std::memcpy(key, bytes_, sizeof key);
  key[0] ^= number;
  crypto_shorthash_siphash24(BytesOf(term).data(), AsBytes(call).data(), call.size(),
                             BytesOf(key).data());
  Wipe(key, sizeof key);
  return term;
}

RngStream::RngStream(NameKeys& keys, uint64_t number)
    : Stream(BestKernel(), kHeadBytes), keys_(keys), number_(number) {}

RngStream::~RngStream() {
  if (went_past_head_) WipeStack();
}

void RngStream::Fill(std::span<uint8_t> out) {
  if (position_ < kHeadBytes) {
    const uint64_t head = number_ * kHeadBytes;
    if (head < keys_.heads_start_ || head >= keys_.heads_end_) {
      // Most children draw only once or twice.
      const size_t size = head == 0 ? NameKeys::kBlockBytes : sizeof keys_.heads_;
      keys_.heads_start_ = head - head % NameKeys::kBlockBytes;
      keys_.heads_end_ = keys_.heads_start_ + size;
      ChaChaBytes(keys_.stream_key(), 0, keys_.heads_start_, {keys_.heads_, size});
      WipeShallowStack();
    }
    const size_t size = std::min<size_t>(out.size(), kHeadBytes - position_);
    std::copy_n(keys_.heads_ + (head - keys_.heads_start_) + position_, size, out.begin());
    out = out.subspan(size);
    position_ += size;
  }
  if (out.empty()) return;
  ChaChaBytes(keys_.stream_key(), number_ + 1, position_ - kHeadBytes, out);
  position_ += out.size();
  went_past_head_ = true;
}

}  // namespace randen
