#pragma once

#include <list>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "core/requests/result_stream.h"

namespace randen {

enum class StreamKind { kBytes, kDraw };

using Messages = std::list<absl::Cord>;

// Draws the piece that the stream planned last, and encodes it. That gives one message, or several
// if it is a long array of a sample's indices.
absl::StatusOr<Messages> DrawMessages(ResultStream& stream, StreamKind kind,
                                      Drawer::Cancelled cancelled);

}  // namespace randen
