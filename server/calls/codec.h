#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "core/requests/plan.h"
#include "google/protobuf/message.h"

namespace randen {

// Turns bytes into a request and a response into bytes. Every error is INVALID_ARGUMENT.
// Thread-safe.
class Codec {
 public:
  using Message = google::protobuf::Message;

  static const Codec& Binary();
  static const Codec& Json();

  // Bounds the memory that the parsed request would take, without parsing it: two bytes on the wire
  // can become fifty. Refuses a request that holds more than the limits allow any.
  virtual absl::StatusOr<uint64_t> ParsedBytes(const absl::Cord& bytes,
                                               const google::protobuf::Descriptor& type) const = 0;
  virtual absl::Status Parse(const absl::Cord& bytes, Message& request) const = 0;

  // A plan's cost is that of a binary reply. This adds what the encoding takes beyond that.
  virtual Cost CostOf(const Cost& binary, const Message& response) const = 0;
  // Large Cords in the response are shared with the result, not copied.
  virtual absl::Cord Serialize(const Message& response) const = 0;

 protected:
  ~Codec() = default;
};

}  // namespace randen
