// The little of HTTP/2 (RFC 9113) that the daemon reads and writes itself: frame headers, the
// number of header fields, and a few frames that need no table for header compression.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace randen::http2 {

// What a client sends before its first frame.
inline constexpr std::string_view kPreface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
inline constexpr size_t kHeaderBytes = 9;
// The protocol's defaults, which the daemon keeps.
inline constexpr uint32_t kMaxFrameBytes = 16 << 10;
inline constexpr uint32_t kInitialWindow = 65'535;
inline constexpr uint32_t kDefaultTableSize = 4096;
inline constexpr uint32_t kLastStream = 0x7fff'ffff;

enum class Type : uint8_t {
  kData = 0,
  kHeaders = 1,
  kPriority = 2,
  kReset = 3,
  kSettings = 4,
  kPushPromise = 5,
  kPing = 6,
  kGoAway = 7,
  kWindowUpdate = 8,
  kContinuation = 9,
};

inline constexpr uint8_t kEndStream = 1;
inline constexpr uint8_t kAck = 1;
inline constexpr uint8_t kEndHeaders = 4;
inline constexpr uint8_t kPadded = 8;
inline constexpr uint8_t kHasPriority = 32;

enum class Error : uint8_t {
  kNone = 0,
  kProtocol = 1,
  kStreamClosed = 5,
  kFrameSize = 6,
  kRefusedStream = 7,
  kCancel = 8,
  kEnhanceYourCalm = 11
};

struct Header {
  // `bytes` has at least kHeaderBytes.
  static Header Parse(std::string_view bytes);

  bool has(uint8_t flag) const { return (flags & flag) != 0; }
  bool ends_stream() const {
    return (type == Type::kHeaders || type == Type::kData) && has(kEndStream);
  }

  uint32_t length;
  Type type;
  uint8_t flags;
  uint32_t stream;
};

// Big-endian, of up to four bytes.
uint32_t ReadNumber(std::string_view bytes);

// The most header fields that a HEADERS or CONTINUATION frame can hold. It is exact for a whole
// HEADERS frame. `payload` is what has come after the frame's header.
size_t MostFields(const Header& frame, std::string_view payload);

// The size of the client's table for header compression, after the payload of a SETTINGS frame.
uint32_t TableSizeAfter(std::string_view settings, uint32_t size);

std::string Frame(Type type, uint8_t flags, uint32_t stream, std::string_view payload);

// A header field "without indexing" (RFC 7541, 6.2.2), which no table remembers.
std::string Field(std::string_view name, std::string_view value);

// Writes a CONTINUATION frame that ends a block with one field, whose value is the stream's number.
// The name is short. Returns the end, which is within 32 bytes.
char* WriteStreamField(std::string_view name, uint32_t stream, char* out);

std::string Reset(uint32_t stream, Error error);
std::string Ping();
std::string WindowUpdate(uint32_t stream, uint32_t bytes);
// Streams above `last_stream` were not served, so the client may send them elsewhere.
std::string GoAway(uint32_t last_stream, Error error, std::string_view reason);
// A whole gRPC response that holds only the status, and a refusal's time to wait.
std::string StatusResponse(uint32_t stream, const absl::Status& status,
                           uint32_t table_size = kDefaultTableSize);

}  // namespace randen::http2
