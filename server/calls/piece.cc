#include "server/calls/piece.h"

#include <cstddef>
#include <utility>

#include "absl/strings/cord.h"
#include "core/requests/delimited.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// At this size a client copies one message out of its cache while the next is on its way.
constexpr size_t kCutBytes = 1 << 20;

// The StreamDrawResponse of a result whose draw has put one field in `encoded`.
absl::Cord SerializeWith(const AnyResult& result, const absl::Cord& encoded) {
  const int field = result.response_case();
  const auto* const kind = AnyResult::descriptor()->FindFieldByNumber(field);
  absl::Cord response = AnyResult::GetReflection()->GetMessage(result, kind).SerializeAsCord();
  response.Append(encoded);
  return Delimited(v1::StreamDrawResponse::kResultFieldNumber,
                   Delimited(field, std::move(response)));
}

}  // namespace

absl::StatusOr<Messages> DrawMessages(ResultStream& stream, StreamKind kind,
                                      Drawer::Cancelled cancelled) {
  google::protobuf::Arena arena;
  auto& response = *google::protobuf::Arena::Create<v1::StreamDrawResponse>(&arena);
  AnyResult& result = *response.mutable_result();
  absl::Cord encoded;
  RANDEN_RETURN_IF_ERROR(stream.Next(result, cancelled, {}, &encoded));
  if (!encoded.empty()) return Messages{SerializeWith(result, encoded)};
  // On the wire, a GetBytesResponse is a StreamBytesResponse.
  if (kind == StreamKind::kBytes) return Messages{result.get_bytes().SerializeAsCord()};

  const absl::Cord array = result.sample().packed().data();
  if (array.size() <= kCutBytes || !result.sample().items().empty()) {
    return Messages{response.SerializeAsCord()};
  }
  Messages messages;
  for (size_t at = 0; at < array.size(); at += kCutBytes) {
    result.mutable_sample()->mutable_packed()->set_data(array.Subcord(at, kCutBytes));
    messages.push_back(response.SerializeAsCord());
  }
  return messages;
}

}  // namespace randen
