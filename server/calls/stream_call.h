#pragma once

#include <list>
#include <optional>

#include "core/requests/result_stream.h"
#include "google/protobuf/arena.h"
#include "server/calls/call.h"

namespace randen {

// A call of StreamBytes or StreamDraw. It draws each piece once the one before it is sent, or
// costly ones ahead of that.
class StreamCall final : public Call {
 public:
  using Messages = std::list<absl::Cord>;

  // `send` gets one message at a time, each after OnSent for the last.
  StreamCall(Arrival arrival, absl::AnyInvocable<void(const absl::Cord&)> send);

  void OnSent(bool ok);

 private:
  struct Piece {
    Budget::Lease memory;
    // Empty until it is drawn.
    Messages messages;
  };

  void Begin() override;
  absl::StatusOr<Need> Attempt(Scratch::Use* scratch) override;
  void Deliver(const absl::Status& status) override;
  // A stream that has begun is not refused memory, since a fresh shuffle can't be resumed.
  bool IsPatient() const override { return has_sent_; }

  absl::Status ReadRequest(Scratch::Use* scratch);
  uint64_t RoomForPiece() const;
  absl::StatusOr<Need> DrawPiece(Scratch::Use* scratch);
  bool DrawAhead();
  // Runs whenever a piece has been drawn or a message sent.
  void Continue();
  void Stop(const absl::Status& status);

  // Whether the method is StreamBytes.
  const bool is_bytes_;
  absl::AnyInvocable<void(const absl::Cord&)> send_;
  Budget::Lease generator_memory_;
  // It holds the parsed request.
  std::optional<google::protobuf::Arena> arena_;
  std::optional<ResultStream> stream_;
  // In the order of the result. Attempt runs only while there are none.
  std::list<Piece> pieces_;
  // How many of them workers have not handed back.
  int jobs_ = 0;
  bool draws_ahead_ = false;
  bool is_sending_ = false;
  bool has_sent_ = false;
  absl::Status failure_;
};

}  // namespace randen
