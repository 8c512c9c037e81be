#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "core/draws/draws.h"
#include "core/engine/stream.h"
#include "core/engine/substream.h"
#include "core/keys/key_ring.h"
#include "core/requests/drawer.h"
#include "core/requests/plan.h"
#include "core/requests/reply_buffer.h"
#include "core/session/session.h"
#include "core/status_macros.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

// What the draws of one reply share: one view of the key ring, and the last substream's keys.
class DrawContext {
 public:
  // What the one who asks for a reply, or a piece of a ResultStream, may add to its request.
  struct Piece {
    // If not null, the stream that all pieces read. The first of them opens it.
    std::shared_ptr<Stream>* kept;
    // If not empty, where bytes or a packed array go.
    std::span<char> destination;
    // If not null, where a long repeated field may go in wire form. See Drawer::Answer.
    absl::Cord* encoded;
  };

  DrawContext(const Drawer& drawer, Drawer::Cancelled cancelled, Piece piece)
      : drawer_(drawer), cancelled_(cancelled), piece_(piece) {}

  const Drawer& drawer() const { return drawer_; }

  // Ends a draw's stream, which wipes it, unless later pieces will read it.
  struct Closer {
    void operator()(Stream*) const { slot->emplace<0>(); }
    Substream::Slot* slot;
  };
  using OpenStream = std::unique_ptr<Stream, Closer>;

  // Opens the planned draw's stream, and sets the reply's mode. Only one may be open at a time.
  template <class Response>
  absl::StatusOr<OpenStream> Open(const Plan& plan, Purpose purpose, Response& response) {
    RANDEN_ASSIGN_OR_RETURN(Stream* const stream, StreamFor(plan, purpose));
    response.set_mode(mode());
    return OpenStream(stream, {&slot_});
  }

  // The next bytes of one fresh stream, which the draws of a batch share.
  absl::Status FillFresh(std::span<uint8_t> out);

  // Memory for the reply's bytes or packed array.
  absl::StatusOr<ReplyBuffer> Buffer(size_t size) const;
  bool has_destination() const { return !piece_.destination.empty(); }

  absl::Cord* encoded() const { return piece_.encoded; }

  // Reports the result of the draw that was opened last.
  void Count(uint64_t bytes, uint64_t items) const;

  // Long work calls this between its steps.
  absl::Status CheckNotCancelled() const;

 private:
  absl::StatusOr<Stream*> StreamFor(const Plan& plan, Purpose purpose);
  // Checks that the caller may use `session_`. `resumes` tells that its stream is open already.
  absl::Status Admit(bool resumes);
  // Makes `substream_` that of `session_`.
  absl::Status FindSubstream();
  v1::Mode mode() const;

  const Drawer& drawer_;
  Drawer::Cancelled cancelled_;
  Piece piece_;
  std::shared_ptr<const KeyRing> ring_;
  // The session of the draw that was opened last, or null if that is fresh.
  std::shared_ptr<const Session> session_;
  // The draws of a batch often share a substream, so the last is kept, with a session of it.
  std::optional<Substream> substream_;
  std::shared_ptr<const Session> substream_session_;
  Substream::Slot slot_;
  std::unique_ptr<Stream> fresh_bytes_;
};

}  // namespace randen
