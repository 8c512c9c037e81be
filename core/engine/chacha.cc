#include "core/engine/chacha.h"

#include <sodium.h>

#include <algorithm>
#include <cstddef>

#include "core/keys/secret.h"

namespace randen {

void ChaChaBytes(const uint8_t* key, uint64_t nonce, uint64_t position, std::span<uint8_t> out) {
  constexpr size_t kCipherBlock = 64;
  const auto from_block_start = [&](std::span<uint8_t> bytes) {
    std::ranges::fill(bytes, 0);
    crypto_stream_chacha20_xor_ic(bytes.data(), bytes.data(), bytes.size(), BytesOf(nonce).data(),
                                  position / kCipherBlock, key);
  };
  if (const size_t used = position % kCipherBlock; used != 0) {
    uint8_t block[kCipherBlock];
    from_block_start(block);
    const size_t size = std::min(out.size(), kCipherBlock - used);
    std::copy_n(block + used, size, out.begin());
    Wipe(block, sizeof block);
    out = out.subspan(size);
    position += size;
  }
  if (!out.empty()) from_block_start(out);
}

}  // namespace randen
