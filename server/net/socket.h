#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "core/descriptor.h"
#include "server/net/backlog.h"
#include "server/net/openssl.h"
#include "server/net/protocol.h"

namespace randen {

// A connected socket that never blocks, with or without TLS. The client's closing counts as an
// error, and after any error the socket is of no more use. Not thread-safe.
class Socket {
 public:
  Socket() = default;
  // `tls` is null for a plain socket. `memory` is for the kernel's buffers.
  Socket(Descriptor descriptor, openssl::Session tls, Budget& memory);

  const Descriptor& descriptor() const { return descriptor_; }
  const SSL* tls() const { return tls_.get(); }
  Backlog& backlog() { return backlog_; }

  // The numeric address of a TCP client, or empty if it has gone.
  std::string PeerHost() const;

  // Takes what epoll has reported. The next two stay true until a step finds otherwise.
  void NoteEvents(uint32_t events);
  bool may_have_input() const { return may_have_input_; }
  bool may_have_room() const { return may_have_room_; }
  // Whether the last step found no room to send.
  bool full() const { return full_; }
  // A client that has hung up sends no more, but may still read. If the socket is broken, it can't.
  bool hung_up() const { return hung_up_; }
  bool broken() const { return broken_; }

  // Returns whether the handshake is over. A plain socket only waits for a first byte.
  absl::StatusOr<bool> Handshake();
  // Whether a handshake that is not over has had the client's first message.
  bool answered_hello() const;

  // These return how many bytes they moved, and 0 if they must wait for the socket.
  absl::StatusOr<size_t> Read(std::span<char> buffer);
  // Removes from `data` what it has sent. The rest must be offered again.
  absl::StatusOr<size_t> Write(Output& data, Share share);

  // Has the kernel drop what is unsent when the socket is closed, rather than keep trying.
  void AbandonOutput();

  // Tells the client that nothing more will come, and forgets TLS.
  void EndOutput();

 private:
  using Pieces = std::span<const std::string_view>;

  absl::StatusOr<size_t> WritePlain(Pieces pieces, size_t most);
  absl::StatusOr<size_t> WriteRecord(Pieces pieces, size_t most);
  // Calls OpenSSL, and turns its result into a count of bytes.
  template <class Step>
  absl::StatusOr<size_t> TlsStep(Step step);

  Descriptor descriptor_;
  openssl::Session tls_;
  Backlog backlog_;
  bool may_have_input_ = true;
  bool may_have_room_ = true;
  bool hung_up_ = false;
  bool broken_ = false;
  bool full_ = false;
};

}  // namespace randen
