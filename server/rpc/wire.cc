#include "server/rpc/wire.h"

#include <algorithm>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "core/requests/error_detail.h"
#include "core/requests/limits.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"
#include "grpc/slice.h"
#include "grpcpp/support/proto_buffer_writer.h"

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

absl::Status TooManyEntries(const Census& census) {
  const auto& [field, count] = *std::ranges::max_element(census, {}, EntryBytes);
  return PassedLimitError(
      absl::StrCat("the number of ", field != nullptr ? field->name() : "unknown fields", " is ",
                   count, "; the limit is ", kMaxItems, " items or units in all, ", kMaxArms,
                   " arms and ", kMaxBatchDraws, " draws"),
      "max_items");
}

}  // namespace

absl::StatusOr<grpc::Slice> Flatten(const grpc::ByteBuffer& request) {
  grpc::Slice flat;
  if (request.TrySingleSlice(&flat).ok() || request.DumpToSingleSlice(&flat).ok()) return flat;
  return absl::InvalidArgumentError("the call has no request message");
}

absl::StatusOr<uint64_t> ParsedBytes(const grpc::Slice& request, const Descriptor& type) {
  CodedInputStream input(request.begin(), request.size());
  Census census;
  if (!TakeCensus(input, type, census)) return Unparsable(type);
  uint64_t bytes = 0;
  for (const auto& entry : census) bytes += EntryBytes(entry);
  if (bytes > kMaxEntryBytes) return TooManyEntries(census);
  return bytes + 2 * request.size();
}

absl::Status Parse(const grpc::Slice& request, google::protobuf::Message& message) {
  if (message.ParseFromArray(request.begin(), request.size())) return absl::OkStatus();
  return Unparsable(*message.GetDescriptor());
}

grpc::ByteBuffer Serialize(const google::protobuf::Message& message, const absl::Cord& encoded) {
  // gRPC's own choice, 1 MiB, would be allocated and wiped for the few bytes before a Cord.
  constexpr size_t kBlockBytes = 16 << 10;
  const size_t size = message.ByteSizeLong() + encoded.size();
  if (size <= kBlockBytes) {
    // An ordinary slice would hold a few bytes itself, and its copies are never wiped.
    const grpc::Slice slice(grpc_slice_malloc_large(size), grpc::Slice::STEAL_REF);
    uint8_t* next = message.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(slice.begin()));
    for (const std::string_view chunk : encoded.Chunks()) next = std::ranges::copy(chunk, next).out;
    return {&slice, 1};
  }
  grpc::ByteBuffer buffer;
  {
    grpc::ProtoBufferWriter writer(&buffer, kBlockBytes, size);
    google::protobuf::io::CodedOutputStream output(&writer);
    message.SerializeWithCachedSizes(&output);
    output.WriteCord(encoded);
    CHECK(!output.HadError());
  }
  return buffer;
}

}  // namespace randen
