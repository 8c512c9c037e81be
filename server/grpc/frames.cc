#include "server/grpc/frames.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "server/limits/refusal.h"

namespace randen::http2 {
namespace {

std::string Number(uint32_t number, int bytes = 4) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> (8 * bytes));
  return text;
}

// An integer of HPACK (RFC 7541, 5.1) that starts in the low `bits` of the byte `first`.
std::string Integer(size_t number, int bits, uint8_t first = 0) {
  const size_t most = (1 << bits) - 1;
  std::string bytes = Number(first | std::min(number, most), 1);
  if (number < most) return bytes;
  for (number -= most; number > 127; number >>= 7) bytes += Number(number | 0x80, 1);
  return bytes + Number(number, 1);
}

// A string literal (5.2), with no Huffman code.
std::string Literal(std::string_view text) { return absl::StrCat(Integer(text.size(), 7), text); }

void Skip(std::string_view& bytes, uint64_t count) {
  bytes.remove_prefix(std::min<uint64_t>(count, bytes.size()));
}

// Takes an integer of HPACK (5.1) that starts in the low `bits` of the first byte.
uint64_t TakeInteger(std::string_view& bytes, int bits) {
  const auto take = [&]() -> uint64_t {
    const uint8_t byte = bytes.empty() ? 0 : bytes.front();
    Skip(bytes, 1);
    return byte;
  };
  const uint64_t most = (1 << bits) - 1;
  uint64_t number = take() & most;
  for (int shift = 0, more = number == most; more != 0; shift = std::min(shift + 7, 32)) {
    const uint64_t byte = take();
    number += (byte & 0x7f) << shift;
    more = byte >= 0x80;
  }
  return number;
}

// Takes a field (6.1 and 6.2) or a change of the table's size (6.3).
void SkipField(std::string_view& bytes) {
  const uint8_t first = bytes.front();
  const int bits = first >= 0x80 ? 7 : first >= 0x40 ? 6 : first >= 0x20 ? 5 : 4;
  const bool has_name = TakeInteger(bytes, bits) == 0;
  if (bits == 7 || bits == 5) return;
  if (has_name) Skip(bytes, TakeInteger(bytes, 7));
  Skip(bytes, TakeInteger(bytes, 7));
}

}  // namespace

uint32_t ReadNumber(std::string_view bytes) {
  uint32_t number = 0;
  for (const uint8_t byte : bytes) number = number << 8 | byte;
  return number;
}

Header Header::Parse(std::string_view bytes) {
  return {.length = ReadNumber(bytes.substr(0, 3)),
          .type = static_cast<Type>(bytes[3]),
          .flags = static_cast<uint8_t>(bytes[4]),
          .stream = ReadNumber(bytes.substr(5, 4)) & kLastStream};
}

// A field takes at least one byte, so each byte that can't be read counts as one.
size_t MostFields(const Header& frame, std::string_view payload) {
  if (frame.type != Type::kHeaders) return frame.length;
  payload = payload.substr(0, frame.length);
  size_t fields = frame.length - payload.size();
  Skip(payload, frame.has(kHasPriority) ? 5 : 0);
  for (; !payload.empty(); ++fields) SkipField(payload);
  return fields;
}

uint32_t TableSizeAfter(std::string_view settings, uint32_t size) {
  for (; settings.size() >= 6; settings.remove_prefix(6)) {
    if (ReadNumber(settings.substr(0, 2)) == 1) size = ReadNumber(settings.substr(2, 4));
  }
  return size;
}

std::string Frame(Type type, uint8_t flags, uint32_t stream, std::string_view payload) {
  return absl::StrCat(Number(payload.size(), 3), Number(static_cast<uint8_t>(type), 1),
                      Number(flags, 1), Number(stream), payload);
}

std::string Field(std::string_view name, std::string_view value) {
  return absl::StrCat(Number(0, 1), Literal(name), Literal(value));
}

// Every call takes this, so it builds no strings.
char* WriteStreamField(std::string_view name, uint32_t stream, char* out) {
  const absl::AlphaNum value(stream);
  const size_t size = 3 + name.size() + value.size();
  for (const size_t byte : std::initializer_list<size_t>{
           0, 0, size, static_cast<size_t>(Type::kContinuation), kEndHeaders, stream >> 24,
           stream >> 16, stream >> 8, stream, 0, name.size()}) {
    *out++ = static_cast<char>(byte);
  }
  out = std::ranges::copy(name, out).out;
  *out++ = static_cast<char>(value.size());
  return std::ranges::copy(value.Piece(), out).out;
}

std::string Reset(uint32_t stream, Error error) {
  return Frame(Type::kReset, 0, stream, Number(static_cast<uint8_t>(error)));
}

std::string Ping() { return Frame(Type::kPing, 0, 0, "reading?"); }

std::string WindowUpdate(uint32_t stream, uint32_t bytes) {
  return Frame(Type::kWindowUpdate, 0, stream, Number(bytes));
}

std::string GoAway(uint32_t last_stream, Error error, std::string_view reason) {
  return Frame(Type::kGoAway, 0, 0,
               absl::StrCat(Number(last_stream), Number(static_cast<uint8_t>(error)), reason));
}

std::string StatusResponse(uint32_t stream, const absl::Status& status, uint32_t table_size) {
  // After a client has shrunk its table, the next block must say so (RFC 9113, 4.3.1). gRPC's next
  // block then says it again, which does no harm.
  const std::string update = table_size < kDefaultTableSize ? Integer(table_size, 5, 0x20) : "";
  std::string fields =
      absl::StrCat(update, Field(":status", "200"), Field("content-type", "application/grpc"),
                   Field("grpc-status", absl::StrCat(status.raw_code())),
                   Field("grpc-message", absl::StrReplaceAll(status.message(), {{"%", "%25"}})));
  if (const std::optional<std::string> wait = PushbackOf(status)) {
    fields += Field(kPushbackTrailer, *wait);
  }
  return Frame(Type::kHeaders, kEndStream | kEndHeaders, stream, fields);
}

}  // namespace randen::http2
