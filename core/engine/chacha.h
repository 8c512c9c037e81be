#pragma once

#include <cstdint>
#include <span>

namespace randen {

// Writes ChaCha20's key stream from byte `position` on. `key` has 32 bytes, and the nonce and the
// block counter have 64 bits each. The caller wipes the stack.
void ChaChaBytes(const uint8_t* key, uint64_t nonce, uint64_t position, std::span<uint8_t> out);

}  // namespace randen
