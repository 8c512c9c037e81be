#pragma once

#include <sodium.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/keys/secret.h"

namespace randen {

// The stream format's H: BLAKE2b, keyed unless the key is empty. Its state is wiped at the end.
class Hash {
 public:
  explicit Hash(std::span<const uint8_t> key, size_t size = 32) : size_(size) {
    InitSodium();
    crypto_generichash_blake2b_init(&state_, key.data(), key.size(), size);
  }
  Hash(const Hash&) = delete;
  Hash& operator=(const Hash&) = delete;
  ~Hash() { Wipe(&state_, sizeof state_); }

  Hash& Bytes(std::span<const uint8_t> bytes) {
    crypto_generichash_blake2b_update(&state_, bytes.data(), bytes.size());
    return *this;
  }
  Hash& U64(uint64_t value) { return Bytes(BytesOf(value)); }
  // The length comes first, so that "ab", "c" differs from "a", "bc".
  Hash& Field(std::string_view text) {
    return U64(text.size()).Bytes({reinterpret_cast<const uint8_t*>(text.data()), text.size()});
  }

  // `digest` takes the size given at construction.
  void Finish(uint8_t* digest) { crypto_generichash_blake2b_final(&state_, digest, size_); }

  template <class SecretType>
  SecretType Finish() {
    SecretType secret;
    Finish(secret.bytes);
    return secret;
  }

 private:
  crypto_generichash_blake2b_state state_;
  size_t size_;
};

}  // namespace randen
