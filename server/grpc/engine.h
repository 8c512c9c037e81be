#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "grpc/event_engine/event_engine.h"
#include "server/net/loop.h"

namespace randen {

// Runs all of gRPC's work on a fixed number of loops, in place of its own growing pool of threads.
// What a task gives to gRPC comes back on the same loop and to the same share. So a call stays on
// one thread, and each client's use of gRPC itself is on its own account. Thread-safe.
class Engine final : public grpc_event_engine::experimental::EventEngine {
 public:
  // Also starts gRPC, which keeps the engine until the process ends. Call it once. The loops must
  // last until the gRPC server has shut down.
  static void Start(std::vector<Loop*> loops);

  void Run(Closure* closure) override;
  void Run(Loop::Task task) override;
  TaskHandle RunAfter(Duration delay, Closure* closure) override;
  TaskHandle RunAfter(Duration delay, Loop::Task task) override;
  bool Cancel(TaskHandle handle) override;
  bool IsWorkerThread() override { return Loop::Current() != nullptr; }

  // The daemon accepts its own connections, and makes none. These all fail.
  absl::StatusOr<std::unique_ptr<Listener>> CreateListener(
      Listener::AcceptCallback, absl::AnyInvocable<void(absl::Status)>,
      const grpc_event_engine::experimental::EndpointConfig&,
      std::unique_ptr<grpc_event_engine::experimental::MemoryAllocatorFactory>) override;
  ConnectionHandle Connect(OnConnectCallback on_connect, const ResolvedAddress&,
                           const grpc_event_engine::experimental::EndpointConfig&,
                           grpc_event_engine::experimental::MemoryAllocator, Duration) override;
  bool CancelConnect(ConnectionHandle) override { return false; }
  absl::StatusOr<std::unique_ptr<DNSResolver>> GetDNSResolver(
      const DNSResolver::ResolverOptions&) override;

 private:
  // The position of this thread's loop, or 0 if it is none of them.
  size_t Here() const;

  std::vector<Loop*> loops_;
};

}  // namespace randen
