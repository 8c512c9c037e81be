#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "core/requests/plan.h"
#include "google/protobuf/descriptor.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "server/admission/admission.h"
#include "server/connections/connections.h"
#include "server/metrics/counters.h"

namespace randen {

// What all calls share. Thread-safe. It must outlive the gRPC server.
struct Resources {
  Admission& admission;
  const Connections& connections;
  Counters& counters;
  // The most work to do on a loop, where it holds up other calls.
  const uint64_t inline_work;
  // The calls that a shutdown waits for.
  std::atomic<int> finite_calls = 0;
};

// A call as it arrives, and who made it.
class Arrival {
 public:
  // `method` is its position in RandomService.
  Arrival(Resources& resources, int method, grpc::CallbackServerContext& context);

  // Whether its client is a caller that may start work now. The rest needs this to have been OK.
  absl::Status Admit() const;

  Resources& resources() const { return resources_; }
  Clock::time_point time() const { return counted_.start; }
  bool has_connection() const { return connection_ != nullptr; }
  Connection& connection() const { return *connection_; }
  Caller& caller() const { return *connection_->caller(); }

  // Counts the call's end, and returns the status to end it with. It may be called without Admit.
  grpc::Status Conclude(const absl::Status& status) const;

 private:
  Resources& resources_;
  grpc::CallbackServerContext& context_;
  Counters::Call counted_;
  std::shared_ptr<Connection> connection_;
};

// A call that may have to wait. It makes each reply or piece in one Attempt, which says what it
// lacks if it can't be made yet. The call then waits for that, with its request unparsed and
// holding no thread, and attempts again.
class Call {
 protected:
  enum class Need { kNothing, kWorker, kReplyMemory, kQuota };

  // It takes the request over, which gRPC would keep for as long as the call lasts.
  Call(Arrival arrival, const grpc::ByteBuffer& request);
  virtual ~Call();

  // `scratch` is null on the loop.
  virtual absl::StatusOr<Need> Attempt(Scratch::Use* scratch) = 0;
  // Runs on the loop before each wait. An error ends the call.
  virtual absl::Status BeforeWait() { return absl::OkStatus(); }
  // Whether the call should wait on, when it has had no reply memory in time.
  virtual bool IsPatient() const { return false; }
  // Runs on the loop after the attempt that needed nothing, or failed.
  virtual void Deliver(const absl::Status& status) = 0;

  // Attempts until Deliver. Call it on the loop.
  void Advance();
  // For the reactor's OnCancel.
  void Cancel();
  bool cancelled() const { return cancelled_; }
  // From now on a shutdown waits for the call.
  void MarkFinite();

  // For Attempt. Returns the request in one piece, and a bound on its memory once parsed. On a
  // worker it blocks until there is that much scratch memory.
  absl::StatusOr<std::pair<grpc::Slice, uint64_t>> Unwrap(const google::protobuf::Descriptor& type,
                                                          Scratch::Use* scratch);
  bool has_small_request() const { return request_bytes_ <= kSmallRequestBytes; }
  void DropRequest() { request_.Clear(); }
  bool FitsOnLoop(const Cost& cost) const;
  // Returns false if the attempt must end with kReplyMemory.
  bool TakeReplyMemory(const Cost& cost);

  Admission& admission() const { return arrival_.resources().admission; }
  Share share() const { return arrival_.connection().share(); }

  const Arrival arrival_;
  // Held until the reply or the piece is sent.
  Budget::Lease reply_memory_;

 private:
  absl::StatusOr<Need> CheckAndAttempt(Scratch::Use* scratch);
  void Follow(const absl::StatusOr<Need>& need);
  void RunOnWorker();
  void WaitForReplyMemory();
  void WaitForQuota();
  void Post(Loop::Task task) const { arrival_.connection().loop().Post(share(), std::move(task)); }

  grpc::ByteBuffer request_;
  const uint64_t request_bytes_;
  // What the caller has yet to pay for the parsing of a large request, which no plan counts.
  uint64_t reading_work_ = 0;
  uint64_t reply_claim_ = 0;
  bool finite_ = false;
  std::atomic<bool> cancelled_ = false;
  Budget::Lease abandoned_request_;
};

// The memory of a reply, which is 0 for one that no budget counts.
uint64_t ReplyMemoryOf(const Cost& cost);

// It also gives the call a refusal's trailer.
grpc::Status ToGrpc(const absl::Status& status, grpc::CallbackServerContext& context);

}  // namespace randen
