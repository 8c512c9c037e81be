#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/grpc/frames.h"
#include "server/net/protocol.h"

namespace randen {

// Stands between one client and gRPC, which would hold any request whole before it asked anybody.
// The gate follows the frames that pass, so it knows the open calls and the sizes of their
// requests.
//
// - It ends the connection at any frame that it doesn't model, before gRPC sees that frame.
// - It refuses a call by answering the client itself, and telling gRPC that the client cancelled.
// - It makes a large request wait for memory by holding back gRPC's WINDOW_UPDATE frames.
//
// Not thread-safe.
class Gate {
 public:
  class Host {
   public:
    // Sets the memory that the open calls take. Only more than before may be refused.
    virtual bool Hold(uint64_t bytes) = 0;
    // How much more Hold would grant.
    virtual uint64_t Room() const = 0;
    // The status for a call whose memory was refused.
    virtual absl::Status RefuseMemory() = 0;
    // A call or the connection was ended for breaking a limit of the transport.
    virtual void OnTransportRefusal() = 0;
    virtual void OnCall() = 0;
    virtual void OnSignOfReading() = 0;

   protected:
    ~Host() = default;
  };
  // Gets the next bytes for gRPC.
  using Sink = absl::FunctionRef<void(std::string_view)>;

  // The gate adds this header to each request, so that a handler can ask EndingOf about its stream.
  static constexpr char kStreamHeader[] = "x-id";

  Gate(Host& host, uint64_t max_request_bytes)
      : host_(host), max_request_bytes_(max_request_bytes) {}

  // Takes the bytes that follow the preface, and returns how many it took. It stops early if too
  // little of a frame has come, if it has started several calls, or at a violation.
  size_t Receive(std::string_view bytes, Sink grpc);
  // Whether Receive has bytes for gRPC even if it is given none.
  bool has_cancels() const { return !cancels_.empty() && AtFrameBoundary(); }
  // Whether the client has broken the protocol. The connection must then end, with Farewell.
  bool violated() const { return violation_.has_value(); }
  // Whether Receive must not be called before OnSent. gRPC keeps a refused call until its write has
  // finished, and no budget counts that call.
  bool must_wait() const { return must_wait_; }

  // Takes whole frames from gRPC, and returns the parts to send.
  Output Send(const Output& frames);
  // They have gone to the socket. gRPC keeps the calls that it ended until now.
  void OnSent();

  // The gate's own frames, which may be sent after any whole frame. None precede gRPC's first.
  size_t own_bytes() const { return greeted_ ? own_frames_.size() : 0; }
  std::string TakeOwnFrames() { return std::exchange(own_frames_, {}); }
  void Ping() { own_frames_ += http2::Ping(); }
  // Asks the client to start no more calls, and goes on taking those that are on their way.
  void Drain();
  // The own frames, and a last GOAWAY.
  std::string Farewell(std::string_view reason);

  // Call it each second. It ends requests that have made no progress for `stall_seconds`. It also
  // ends replies that have been paused for that long, if the connection is `in_the_way` of a client
  // that waits for memory. If the client is `stuck`, it refuses the requests that wait for memory.
  void Tick(int stall_seconds, bool in_the_way, bool stuck);

  // The status that the client got, if the gate has lately ended the call.
  std::optional<absl::StatusCode> EndingOf(uint32_t stream) const;

  // The bytes of the call's request that gRPC has been given, or nothing if it is not open.
  std::optional<uint64_t> RequestBytesOf(uint32_t stream) const;
  bool AtFrameBoundary() const { return frame_left_ == 0 && header_block_ == 0; }
  bool has_calls() const { return !calls_.empty() || !AtFrameBoundary(); }
  // Whether it has one whose response has not begun.
  bool has_unanswered_calls() const { return unanswered_ > 0; }

 private:
  struct Call {
    bool in_message() const { return prefix_bytes != 0 || message_left != 0; }

    // The memory that its frames take, and what is set aside for a large request.
    uint64_t used = 0;
    uint64_t reserved = 0;
    // What a large request that waits wants set aside, and the window that it is owed.
    uint64_t wanted = 0;
    uint32_t withheld = 0;
    uint64_t request_bytes = 0;
    // A gRPC message starts with a flag and its length. This much of those has come.
    uint64_t prefix = 0;
    int prefix_bytes = 0;
    uint64_t message_left = 0;
    // How much had arrived when it last made progress, and how long ago that was.
    uint64_t progress = 0;
    int idle_seconds = 0;
    bool has_message = false;
    bool half_closed = false;
    bool answered = false;
  };
  struct Violation {
    http2::Error error;
    std::string_view reason;
  };

  std::optional<Violation> Check(const http2::Header& frame) const;
  // These two return false if the frame must wait. `payload` is what has come after its header.
  bool Enter(const http2::Header& frame, std::string_view payload, int& started);
  bool StartCall(const http2::Header& frame, std::string_view payload, int& started);
  void Pass(std::string_view piece, size_t header_bytes, Sink grpc);
  void Grow(uint32_t stream, uint64_t bytes);
  void ReadMessages(uint32_t stream, std::string_view data);
  absl::Status StartMessage(Call& call);
  void StartUploads();
  void StopWaiting(uint32_t stream, Call& call);
  // Returns whether to send the frame. The words are the first 8 bytes of a control frame's
  // payload.
  bool NoteSent(const http2::Header& frame, uint32_t first_word, uint32_t second_word);
  void Refuse(uint32_t stream, const absl::Status& status);
  void Remember(uint32_t stream, absl::StatusCode code);
  void SendCancels(Sink grpc);
  void EndCall(uint32_t stream);

  Host& host_;
  const uint64_t max_request_bytes_;
  absl::btree_map<uint32_t, Call> calls_;
  size_t unanswered_ = 0;
  size_t waiting_ = 0;
  // The memory that the host holds. Part of it is set aside for large requests, and part belongs to
  // ended calls that gRPC still keeps.
  uint64_t memory_ = 0;
  uint64_t reserved_ = 0;
  uint64_t ended_ = 0;
  // The SETTINGS and PING frames that have come since gRPC last wrote.
  int acks_owed_ = 0;
  uint32_t table_size_ = http2::kDefaultTableSize;
  uint32_t last_stream_ = 0;
  // gRPC ignores the streams after the one that its GOAWAY names.
  uint32_t last_served_ = http2::kLastStream;

  // The frame that is being received, and how much of it is still to come.
  http2::Header frame_ = {};
  size_t frame_left_ = 0;
  // The bytes so far of a header block that is not over. Nothing may come between its frames.
  size_t header_block_ = 0;
  std::optional<Violation> violation_;

  // The refused streams that gRPC has yet to hear of.
  std::vector<uint32_t> cancels_;
  std::vector<std::pair<uint32_t, absl::StatusCode>> endings_;
  std::string own_frames_;
  bool greeted_ = false;
  bool writing_ = false;
  bool must_wait_ = false;
};

}  // namespace randen
