#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/functional/any_invocable.h"
#include "grpc/event_engine/event_engine.h"
#include "grpcpp/server_builder.h"
#include "grpcpp/server_context.h"
#include "server/calls/call.h"
#include "server/grpc/gate.h"
#include "server/net/connections.h"

namespace randen {

// Carries one connection's bytes to and from gRPC, through a Gate.
class GrpcProtocol final : public Protocol, private Gate::Host {
 public:
  using Endpoint = grpc_event_engine::experimental::EventEngine::Endpoint;
  // Gives a connection to gRPC.
  using Serve = std::function<void(std::unique_ptr<Endpoint>)>;

  // `serve` must outlive it.
  GrpcProtocol(Resources& resources, Connection& connection, const Serve& serve);

  // The server that is given the connections must have these.
  static void SetLimits(grpc::ServerBuilder& builder, const MemoryPlan& plan);

  // The protocol of a call's connection, or null if that has closed. The result keeps the
  // connection alive. Thread-safe.
  static std::shared_ptr<GrpcProtocol> Of(const grpc::CallbackServerContext& call,
                                          const Connections& connections);

  // The status that the client got for a call for which Of returns null.
  static absl::StatusCode EndingOfUntraced(const grpc::CallbackServerContext& call);

  const Gate& gate() const { return gate_; }
  Client& client() { return client_; }
  // Stops a call that gRPC reports as cancelled, with the status that its client got. Thread-safe.
  void Cancel(const grpc::CallbackServerContext& context, std::shared_ptr<Call> call);

  // Runs `step` at once on the connection's loop, and posts it from another thread.
  template <class Step>
  void OnLoop(Step step) {
    Loop::Current() == &connection_.loop() ? step()
                                           : connection_.Post(client_.share(), std::move(step));
  }

 private:
  class GrpcEnd;
  using SliceBuffer = grpc_event_engine::experimental::SliceBuffer;
  using Callback = absl::AnyInvocable<void(absl::Status)>;

  bool CanReceive() const override;
  size_t Receive(std::string_view bytes) override;
  bool HasOutput() const override { return on_written_ != nullptr || gate_.own_bytes() > 0; }
  Output TakeOutput() override;
  void OnSent() override;
  bool IsActive() const override;
  void Tick() override;
  bool NeedsReader() const override { return gate_.has_calls(); }
  void Ping() override { gate_.Ping(); }
  void Drain() override;
  std::string Farewell(std::string_view reason) override;
  void OnClosed() override;

  bool Hold(uint64_t bytes) override;
  uint64_t Room() const override;
  absl::Status RefuseMemory() override;
  void OnTransportRefusal() override { client_.resources().transport_refusals->Increment(); }
  void OnCall() override { connection_.NoteCall(); }
  void OnSignOfReading() override { connection_.NoteSignOfReading(); }

  size_t ReceivePreface(std::string_view bytes);
  // These are gRPC's Endpoint::Read and Write, but they always finish through the callback.
  void Read(SliceBuffer& buffer, Callback done);
  void Write(SliceBuffer& frames, Callback done);
  // Gives gRPC what waits for it though the client is silent: the preface, or the gate's cancels.
  void Flush();
  void NoteUploads() { client_.SetUploading(draining_ && gate_.has_unanswered_calls()); }
  void FailCallbacks();

  Connection& connection_;
  const Serve& serve_;
  Client client_;
  Gate gate_;
  Budget::Lease memory_;
  Budget::Lease own_memory_;
  bool serving_ = false;
  bool preface_passed_ = false;
  bool draining_ = false;
  bool dismissed_ = false;
  bool closed_ = false;

  SliceBuffer* read_buffer_ = nullptr;
  Callback on_read_;
  // What gRPC has written and the connection has not yet taken, and who to tell when it is sent.
  Output written_;
  Callback on_written_;
  // What the connection is sending: gRPC's write if there was one, and then the gate's own frames.
  Callback on_sent_;
  std::string own_frames_;
};

}  // namespace randen
