// The daemon's parts on a fake clock, with no threads, for unit tests and fuzzers.
#pragma once

#include <sys/socket.h>

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "server/calls/resources.h"

namespace randen {

class TestServer {
 public:
  static constexpr int kStallSeconds = 9;

  explicit TestServer(uint64_t max_connections = 100, uint64_t work_per_second = 0)
      : connections({.loops = {loop.get()},
                     .memory = resources.memory,
                     .max_connections = max_connections,
                     .remedy = "",
                     .stall_seconds = kStallSeconds},
                    metrics) {
    auto table = std::make_shared<CallerTable>(CallerTable::ForEverybody({}));
    table->grants().front().keys = std::make_shared<const KeyRing>();
    table->grants().front().work_per_second = work_per_second;
    roster.Apply(table);
  }

  ~TestServer() {
    connections.ForEach([](Connection& connection) { connection.Dismiss(""); });
    Pass(kStallSeconds + 1);
    loop.reset();
  }

  // Returns the client's end. The daemon takes a connection as open once it has sent a byte.
  Descriptor Connect(const Port& port) {
    int ends[2] = {};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends);
    connections.Add(Descriptor(ends[0]), port);
    return Descriptor(ends[1]);
  }

  // Runs the loop and the workers until neither has anything to do.
  void Settle() {
    do {
      loop->RunUntilIdle();
    } while (resources.workers.RunOneHere());
  }

  void Pass(int seconds) {
    for (Settle(); seconds > 0; --seconds) {
      now += std::chrono::seconds(1);
      connections.Tick();
      Settle();
    }
  }

  // It stops early if the daemon reads no more.
  void Send(const Descriptor& client, std::string_view bytes) {
    for (ssize_t sent = 1; sent > 0 && !bytes.empty(); Settle()) {
      sent = send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent > 0) bytes.remove_prefix(sent);
    }
  }

  // What has come, up to `most` bytes. If the daemon has closed, it ends with kClosed.
  std::string Receive(const Descriptor& client, size_t most = SIZE_MAX) {
    std::string bytes;
    for (char buffer[16 << 10]; Settle(), bytes.size() < most;) {
      const ssize_t got =
          recv(client.get(), buffer, std::min(sizeof buffer, most - bytes.size()), 0);
      if (got <= 0) return got < 0 && errno == EAGAIN ? bytes : bytes + kClosed;
      bytes.append(buffer, got);
    }
    return bytes;
  }
  static constexpr char kClosed[] = "<closed>";

  Clock::time_point now = Clock::time_point() + std::chrono::hours(1);
  std::unique_ptr<Loop> loop = Loop::Make([this] { return now; }).value();
  Metrics metrics;
  CallCounters counters{metrics};
  Roster roster{{}, false, metrics, counters};
  Resources resources{
      MemoryPlan::For(256 * kMiB).value(), 150'000, kStallSeconds, metrics, counters, roster};
  Connections connections;
};

}  // namespace randen
