#include "server/calls/codec.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/requests/error_detail.h"
#include "core/requests/limits.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/json/json.h"
#include "google/protobuf/wire_format_lite.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

// The memory of one parsed entry beyond its text, with its place in a list.
constexpr uint64_t kStringBytes = 48;
constexpr uint64_t kMessageBytes = 128;
// Room for kMaxItems strings, in a full batch.
constexpr uint64_t kMaxEntryBytes = 56 << 20;

// How often each field occurs in a message and those within it. Null stands for unknown fields.
using Census = absl::flat_hash_map<const FieldDescriptor*, uint64_t>;

absl::Status Unparsable(const Descriptor& type) {
  return absl::InvalidArgumentError(absl::StrCat("the request doesn't parse as ", type.full_name(),
                                                 ", or a string in it is not UTF-8"));
}

// No request's type contains itself, so the recursion is shallow.
bool TakeCensus(CodedInputStream& input, const Descriptor& type, Census& census) {
  for (uint32_t tag = input.ReadTag(); tag != 0;) {
    const WireFormatLite::WireType wire_type = WireFormatLite::GetTagWireType(tag);
    // A group could hide any number of fields, and proto3 has none.
    if (wire_type == WireFormatLite::WIRETYPE_START_GROUP) return false;
    const FieldDescriptor* field = type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    const Descriptor* inner = field != nullptr ? field->message_type() : nullptr;
    const bool nested = inner != nullptr && wire_type == WireFormatLite::WIRETYPE_LENGTH_DELIMITED;
    const bool lone_weight =
        field != nullptr && field->is_packable() && wire_type == WireFormatLite::WIRETYPE_FIXED64;
    uint64_t run = 0;
    for (const uint32_t same = tag; tag == same; tag = input.ReadTag(), ++run) {
      if (!nested) {
        if (!WireFormatLite::SkipField(&input, tag)) return false;
        continue;
      }
      const CodedInputStream::Limit outer = input.ReadLengthAndPushLimit();
      if (!TakeCensus(input, *inner, census)) return false;
      input.PopLimit(outer);
    }
    if (!lone_weight) census[field] += run;
  }
  return input.ConsumedEntireMessage();
}

uint64_t EntryBytes(const Census::value_type& entry) {
  const auto& [field, count] = entry;
  return count * (field != nullptr && field->message_type() ? kMessageBytes : kStringBytes);
}

absl::Status TooManyEntries(std::string_view what, uint64_t count) {
  return PassedLimitError(
      absl::StrCat("the number of ", what, " is ", count, "; the limit is ", kMaxItems,
                   " items or units in all, ", kMaxArms, " arms and ", kMaxBatchDraws, " draws"),
      "max_items");
}

class BinaryCodec final : public Codec {
  absl::StatusOr<uint64_t> ParsedBytes(const absl::Cord& bytes,
                                       const Descriptor& type) const override {
    google::protobuf::io::CordInputStream stream(&bytes);
    CodedInputStream input(&stream);
    Census census;
    if (!TakeCensus(input, type, census)) return Unparsable(type);
    uint64_t entries = 0;
    for (const auto& entry : census) entries += EntryBytes(entry);
    if (entries <= kMaxEntryBytes) return entries + 2 * bytes.size();
    const auto& [field, count] = *std::ranges::max_element(census, {}, EntryBytes);
    return TooManyEntries(field != nullptr ? field->name() : "unknown fields", count);
  }

  absl::Status Parse(const absl::Cord& bytes, Message& request) const override {
    return request.ParseFromString(bytes) ? absl::OkStatus() : Unparsable(*request.GetDescriptor());
  }

  Cost CostOf(const Cost& binary, const Message&) const override { return binary; }
  absl::Cord Serialize(const Message& response) const override {
    return response.SerializeAsCord();
  }
};

class JsonCodec final : public Codec {
  // Outside a string, each comma ends an entry and each brace begins a message.
  absl::StatusOr<uint64_t> ParsedBytes(const absl::Cord& bytes, const Descriptor&) const override {
    uint64_t commas = 0, braces = 0;
    bool quoted = false, escaped = false;
    for (const std::string_view chunk : bytes.Chunks()) {
      for (const char c : chunk) {
        if (std::exchange(escaped, false)) continue;
        escaped = c == '\\';
        quoted ^= c == '"';
        commas += c == ',' && !quoted;
        braces += c == '{' && !quoted;
      }
    }
    const uint64_t entries = commas * kStringBytes + braces * kMessageBytes;
    if (entries > kMaxEntryBytes) return TooManyEntries("values", std::max(commas + 1, braces));
    return entries + 3 * bytes.size();
  }

  absl::Status Parse(const absl::Cord& bytes, Message& request) const override {
    const std::string text(bytes);
    if (text.empty())
      return absl::InvalidArgumentError("the body is empty; an empty request is {}");
    // The legacy forms include strings in single quotes, which would hide commas from ParsedBytes.
    google::protobuf::json::ParseOptions strict;
    strict.allow_legacy_nonconformant_behavior = false;
    const absl::Status status = google::protobuf::json::JsonStringToMessage(
        absl::StripPrefix(text, "\uFEFF"), &request, strict);
    if (status.ok()) return status;
    // The message has runs of spaces, and quotes an unknown name at any length.
    std::string message(status.message().substr(0, 1000));
    absl::RemoveExtraAsciiWhitespace(&message);
    return absl::InvalidArgumentError(message);
  }

  // Bytes become Base64, which is quick. Anything else takes up to four times its binary size, and
  // each number some hundred nanoseconds.
  Cost CostOf(const Cost& binary, const Message& response) const override {
    const bool is_bytes = response.GetDescriptor() == v1::GetBytesResponse::descriptor();
    const uint64_t text = binary.reply_bytes * (is_bytes ? 2 : 4);
    return {.reply_bytes = text,
            .work = binary.work + binary.reply_bytes * (is_bytes ? 1 : 12),
            .scratch_bytes = binary.scratch_bytes + 2 * binary.reply_bytes + text};
  }

  absl::Cord Serialize(const Message& response) const override {
    google::protobuf::io::CordOutputStream text;
    CHECK_OK(google::protobuf::json::MessageToJsonStream(response, &text));
    return text.Consume();
  }
};

}  // namespace

const Codec& Codec::Binary() {
  static constexpr BinaryCodec kCodec;
  return kCodec;
}

const Codec& Codec::Json() {
  static constexpr JsonCodec kCodec;
  return kCodec;
}

}  // namespace randen
