#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"

namespace randen {

// Bytes to send, which their protocol owns.
using Output = absl::InlinedVector<std::string_view, 8>;

// What is spoken on one connection. The connection calls these on its loop, and they may call it
// back. When the answer of CanReceive or HasOutput changes at any other time, call its Wake.
class Protocol {
 public:
  // Given this many bytes, Receive must take some or end the connection.
  static constexpr size_t kLookahead = 8 << 10;

  virtual ~Protocol() = default;

  virtual bool CanReceive() const = 0;
  // Returns how many bytes it took. The rest are offered again.
  virtual size_t Receive(std::string_view bytes) = 0;

  virtual bool HasOutput() const = 0;
  // The bytes must stay in place until OnSent or OnClosed.
  virtual Output TakeOutput() = 0;
  virtual void OnSent() = 0;

  // Whether it has a call that a newcomer must not interrupt.
  virtual bool IsActive() const = 0;
  // Runs each second.
  virtual void Tick() = 0;
  // Whether the client must show that it still reads, and a way to make it. See NoteSignOfReading.
  virtual bool NeedsReader() const { return false; }
  virtual void Ping() {}

  // Asks the client to take its new calls elsewhere. Those that still come are served.
  virtual void Drain() = 0;
  // The last bytes to send when the daemon ends the connection.
  virtual std::string Farewell(std::string_view /*reason*/) { return ""; }
  // None of the others is called after this.
  virtual void OnClosed() = 0;
};

}  // namespace randen
