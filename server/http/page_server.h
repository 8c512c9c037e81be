#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/net/listener.h"

namespace randen {

// The metrics port. It has a loop and connections of its own, so that a full or busy daemon still
// answers. However many clients stall here, a newcomer gets in, since the oldest makes room.
class PageServer {
 public:
  // Each takes a descriptor.
  static constexpr size_t kMaxConnections = 128;

  // An error is served as 503, with its message.
  using Probe = std::function<absl::Status()>;

  // `probes` maps paths to probes. `metrics` is served at /metrics.
  PageServer(std::map<std::string, Probe> probes, Metrics& metrics);
  ~PageServer();

  // Listens, starts the thread, and returns the address. Call it once.
  absl::StatusOr<std::string> Start(const TcpAddress& address, Descriptor bound);

 private:
  class Visit;
  struct Page {
    size_t bytes = 0;
    std::vector<std::weak_ptr<Visit>> readers;
  };

  // Scrapes that wait together share one page, so that a burst of them can't hold up a probe.
  void AwaitScrape(const std::shared_ptr<Visit>& visit);
  void Scrape();

  const std::map<std::string, Probe> probes_;
  Metrics& metrics_;
  // This port's own connections are not on /metrics.
  Metrics unserved_;
  Memory memory_;
  std::unique_ptr<Loop> loop_;
  std::optional<Connections> connections_;
  std::optional<Listener> listener_;
  Page next_;
  Clock::time_point next_due_;
  // The latest pages, which may be unread.
  std::deque<Page> sent_;
  size_t sent_bytes_ = 0;
};

}  // namespace randen
