#pragma once

#include <list>

#include "absl/status/statusor.h"
#include "core/requests/result_stream.h"
#include "grpcpp/support/byte_buffer.h"

namespace randen {

enum class StreamKind { kBytes, kDraw };

using Messages = std::list<grpc::ByteBuffer>;

// Draws the piece that the stream planned last, and encodes it. That gives one message, or several
// if it is a long array of a sample's indices.
absl::StatusOr<Messages> DrawMessages(ResultStream& stream, StreamKind kind,
                                      Drawer::Cancelled cancelled);

}  // namespace randen
