#include "core/trivium/trivium_stream.h"

#include <sodium.h>

#include "core/keys/hash.h"
#include "core/keys/secret.h"

namespace randen {

TriviumStream::~TriviumStream() {
  Wipe(&cipher_, sizeof cipher_);
  Wipe(step_, sizeof step_);
  WipeStack();
}

void TriviumStream::Start(uint64_t segment, size_t steps_to_skip) {
  // Uniform bits are as uniform when read as slices, so the keys and IVs need no transposing.
  const auto key = Hash(draw_key_.bytes).Field("segment").U64(segment).Finish<Key>();
  const uint8_t nonce[crypto_stream_chacha20_ietf_NONCEBYTES] = {};
  SlicedTrivium::Seeds seeds;
  crypto_stream_chacha20_ietf(BytesOf(seeds).data(), sizeof seeds, nonce, key.bytes);
  cipher_.Load(seeds);
  Wipe(&seeds, sizeof seeds);

  constexpr size_t kWarmUpSteps = SlicedTrivium::kWarmUpRounds / SlicedTrivium::kRoundsPerStep;
  WriteSteps(nullptr, kWarmUpSteps + steps_to_skip);
}

}  // namespace randen
