// The numbers and strings that a record is made of. docs/reference/rng.md specifies them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "core/keys/secret.h"

namespace randen {

inline std::span<const uint8_t> AsBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// Bytes that grow at the end, and are wiped.
class ByteWriter {
 public:
  static constexpr size_t kMaxVarintBytes = 10;

  std::string_view view() const { return {buffer_.data(), size_}; }
  size_t size() const { return size_; }
  void Truncate(size_t size) { size_ = size; }

  void Varint(uint64_t value) {
    char* next = Room(kMaxVarintBytes);
    for (; value >= 0x80; value >>= 7) *next++ = static_cast<char>(value | 0x80);
    *next = static_cast<char>(value);
    size_ = next + 1 - buffer_.data();
  }
  void Raw(std::string_view bytes) { size_ += bytes.copy(Room(bytes.size()), bytes.size()); }
  void U64(uint64_t value) { Raw({reinterpret_cast<const char*>(&value), sizeof value}); }
  void Blob(std::string_view bytes) {
    Varint(bytes.size());
    Raw(bytes);
  }

 private:
  char* Room(size_t size) {
    if (buffer_.size() - size_ < size) [[unlikely]]
      Grow(size);
    return buffer_.data() + size_;
  }
  [[gnu::noinline]] void Grow(size_t size) { buffer_.resize(2 * size_ + size + 128); }

  WipedVector<char> buffer_;
  size_t size_ = 0;
};

// Once a read has failed, ok() is false and all reads give zero or nothing.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  std::string_view rest() const { return rest_; }
  void Require(bool condition) {
    if (!condition) ok_ = false, rest_ = {};
  }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const uint64_t byte = static_cast<uint8_t>(Raw(1)[0]);
      value |= (byte & 0x7f) << shift;
      if (byte >= 0x80) continue;
      // Only the shortest form is right, so that equal calls have equal bytes.
      Require((byte != 0 || shift == 0) && value >> shift == byte);
      return ok_ ? value : 0;
    }
    Require(false);
    return 0;
  }
  std::string_view Raw(uint64_t size) {
    Require(size <= rest_.size());
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }
  uint64_t U64() {
    uint64_t value = 0;
    Raw(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  std::string_view Blob() { return Raw(Varint()); }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace randen
