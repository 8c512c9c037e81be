#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "server/callers/caller_loader.h"
#include "server/calls/resources.h"
#include "server/condition.h"
#include "server/config.h"
#include "server/grpc/grpc_server.h"
#include "server/http/page_server.h"
#include "server/net/listener.h"
#include "server/process.h"

namespace randen {

// Joins the parts, and keeps callers, keys, certificates and health up to date while they serve.
class Daemon {
 public:
  explicit Daemon(const Config& config);
  ~Daemon();

  // Checks all that can be checked, and only then listens. It starts every thread that the daemon
  // will have.
  absl::Status Start();

  // Turns the readiness checks red for good. Calls are still served.
  void BecomeUnready();

  // Stops listening, and lets the calls finish. If this object isn't destroyed within
  // --shutdown_timeout, it ends the process.
  void Stop();

 private:
  absl::Status StartServing();
  absl::StatusOr<Loop*> StartLoop(const char* name);
  // Returns the addresses.
  absl::StatusOr<std::vector<std::string>> Listen();
  void CloseListeners();
  void LogStart(const std::vector<std::string>& addresses) const;
  void ExportState();

  absl::Status ReadEntropy(std::span<uint8_t> out);
  void ApplyCallers();
  // Each of these runs every second. Files are read on a loop of their own, since that may block.
  void Refresh();
  void Tend();
  absl::Status Readiness() const;

  const Config& config_;
  Condition entropy_{"serving no fresh results", "entropy is back"};
  Condition tls_files_{"keeping the last good TLS files", "the TLS files are good again"};
  Condition tls_dates_{"unready, since no TLS client can connect", "TLS clients can connect again"};
  Condition sockets_{"unready, since a socket's file is lost", "the sockets are in place again"};
  std::atomic<bool> leaving_ = false;
  // Whether the listeners are closed. It is the acceptor's alone.
  bool stopped_ = false;
  HeapTrimmer trimmer_;

  // Each of these uses those above it.
  Metrics metrics_;
  CallCounters counters_{metrics_};
  const std::shared_ptr<FreshStreams> fresh_;
  CallerLoader loader_;
  Roster roster_;
  std::optional<Tls> tls_;
  Resources resources_;
  Budget::Lease callers_memory_;
  std::vector<std::unique_ptr<Loop>> loops_;
  Loop* acceptor_ = nullptr;
  Loop* refresher_ = nullptr;
  std::optional<Connections> connections_;
  std::optional<GrpcServer> grpc_;
  std::list<Listener> listeners_;
  std::optional<PageServer> pages_;
};

}  // namespace randen
