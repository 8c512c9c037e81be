#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "core/engine/stream.h"
#include "core/requests/drawer.h"
#include "core/requests/plan.h"
#include "core/requests/rpcs.h"

namespace randen {

// A result of any size, in pieces that each keep the limits of one reply and that join up to what
// slices give. Any thread may ask for the next, one at a time.
class ResultStream {
 public:
  // The drawer and the request must outlive the stream. A piece holds at most `piece_values`,
  // unless that is 0.
  static absl::StatusOr<ResultStream> Open(const Drawer& drawer, const AnyRequest& request,
                                           uint64_t piece_values = 0);

  // Takes an equal request in place of the last, which then need not outlive the stream.
  void Rebind(const AnyRequest& request) { request_ = &request; }

  // Values in the whole result.
  uint64_t total() const { return plan_.total; }

  // Even an empty result has one piece.
  bool done() const { return started_ && taken_ == total(); }

  // Plans the next piece. It keeps within `reply_bytes`, unless one value is larger or small pieces
  // would multiply the work: the cost tells. Each piece of a sample repeats the steps before it, so
  // one that is only a packed array may pass the limit of a reply, up to `array_bytes`.
  absl::StatusOr<Plan> PlanNext(uint64_t reply_bytes = kMaxReplyBytes, uint64_t array_bytes = 0);

  // Draws the piece that was planned last. FAILED_PRECONDITION once the session's key is retired.
  // If there is a `destination`, the piece's bytes or packed array are written to its start, with
  // indices 8 bytes wide, and `piece` refers to it. `encoded` is as for Drawer::Answer.
  absl::Status Next(AnyResult& piece, Drawer::Cancelled cancelled = Drawer::NeverCancelled,
                    std::span<char> destination = {}, absl::Cord* encoded = nullptr);

  // Skips the piece that was planned last, and returns a stream whose Next draws it, on any thread.
  // Returns nothing if the generator can't be read in two places, as before the first piece.
  std::optional<ResultStream> SplitOff();

 private:
  ResultStream(const Drawer& drawer, const AnyRequest& request, uint64_t piece_values)
      : drawer_(&drawer), request_(&request), piece_values_(piece_values) {}

  absl::Status PlanFor(uint64_t values);

  const Drawer* drawer_;
  const AnyRequest* request_;
  uint64_t piece_values_;
  Plan plan_;
  uint64_t taken_ = 0;
  bool started_ = false;
  // Null for fresh values that don't depend on each other: then each piece is a draw of its own,
  // and no state lingers between pieces.
  std::shared_ptr<Stream> stream_;
};

// The draw whose pieces are the chunks of a StreamBytes call.
absl::StatusOr<AnyRequest> DrawOf(const v1::StreamBytesRequest& request);

}  // namespace randen
