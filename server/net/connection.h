#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "server/limits/budget.h"
#include "server/net/loop.h"
#include "server/net/protocol.h"
#include "server/net/slots.h"
#include "server/net/socket.h"
#include "server/net/tls.h"

namespace randen {

class Connection;
class Connections;

// What a listener gives its clients.
struct Port {
  // That of a Unix socket, or empty.
  std::string path;
  // Null for plain sockets.
  const Tls* tls = nullptr;
  bool http2 = false;
  // Runs after the handshake. If the client may call, it tells the connection's SetCaller.
  std::function<std::unique_ptr<Protocol>(Connection&)> open;
};

// Makes one client's TLS handshake, carries bytes between its socket and a Protocol, and ends when
// the client stops reading. It is used on its loop alone, unless a comment says otherwise.
class Connection final : public std::enable_shared_from_this<Connection>, private Loop::Watcher {
 public:
  Connection(Connections& owner, const Port& port, Loop& loop, uint64_t id, Socket socket,
             Budget::Lease memory);

  // These seven are thread-safe. The share and the protocol don't change after the handshake.
  Loop& loop() const { return loop_; }
  Share share() const { return share_; }
  Protocol& protocol() const { return *protocol_; }
  // When its last call ended. While a caller has a call open, this is in the future.
  Clock::time_point idle_since() const { return idle_since_; }
  // Runs a task on the loop, and keeps the connection until then.
  void Post(Share share, Loop::Task task);
  // Ends the connection. Clients see its open calls as UNAVAILABLE.
  void Dismiss(std::string reason);
  // Ends it too, unless it has come further than `stage` or has started a call.
  void EvictIfIdle(Stage stage);

  // These three are for its owner, which must keep it from Start until it has closed.
  void Start();
  // Call it each second.
  void Tick();
  void Drain();

  const Port& port() const { return port_; }
  const Socket& socket() const { return socket_; }
  const std::string& caller_name() const { return caller_name_; }
  void SetCaller(uint64_t id, std::string name);
  // Received and sent, since the handshake.
  uint64_t bytes_moved() const { return bytes_moved_; }

  // Asks the protocol again soon whether it can send or receive.
  void Wake();
  void NoteCall();
  void NoteSignOfReading() { silent_seconds_ = 0; }
  // Ends the connection. It sends these bytes first, unless earlier output is still unsent.
  void Leave(std::string_view last_bytes);

 private:
  enum class State { kHandshaking, kOpen, kLingering, kClosed };

  void OnReady(uint32_t events) override;
  // Moves what can be moved, for one turn.
  void Pump();
  absl::Status Handshake();
  absl::Status Exchange();
  absl::Status Send();
  absl::Status Receive();
  bool CanSend() const;
  bool CanReceive() const;
  bool IsDeserted() const;
  bool HasWork() const { return CanSend() || CanReceive() || IsDeserted(); }
  absl::Status WatchSocket(bool for_room);
  bool IsActive() const;
  void NoteActivity();
  void CheckForStall();
  void Linger(Clock::time_point deadline);
  void CloseProtocol();
  void Close();

  Connections& owner_;
  const Port& port_;
  Loop& loop_;
  Share share_;
  std::string caller_name_;
  std::atomic<Clock::time_point> idle_since_;
  State state_ = State::kHandshaking;
  Stage stage_ = Stage::kSilent;
  Socket socket_;
  Budget::Lease memory_;
  std::unique_ptr<Protocol> protocol_;

  // What the protocol has not yet taken, and whether it has said that this is too little.
  std::string input_;
  bool needs_input_ = true;
  Output output_;
  uint64_t bytes_moved_ = 0;
  bool pump_posted_ = false;
  bool watching_for_room_ = false;
  // For how long the handshake has lasted, or the client has shown no sign of reading.
  int silent_seconds_ = 0;
};

}  // namespace randen
