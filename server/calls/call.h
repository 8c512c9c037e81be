#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/functional/any_invocable.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "server/calls/client.h"
#include "server/calls/codec.h"
#include "server/calls/methods.h"

namespace randen {

// One call, from its request's bytes to its status, for any protocol. It makes each reply or piece
// in an Attempt, which says what it lacks if it can't be made yet. The call then waits for that,
// holding no thread, and attempts again. Apart from its jobs on workers, it runs on its client's
// loop. Its owner must keep it until the reply is sent, since it holds the reply's memory.
class Call : public std::enable_shared_from_this<Call> {
 public:
  struct Arrival {
    Client& client;
    const Method& method;
    const Codec& codec;
    absl::Cord request;
  };

  virtual ~Call();

  // Goes on until the call ends, and then calls `done`, once.
  void Run(absl::AnyInvocable<void(const absl::Status&)> done);
  // Stops its work. `code` is the status that the client has seen, or is to see.
  void Cancel(absl::StatusCode code);
  // Counts the status of a call that is refused or answered without Run.
  void Conclude(const absl::Status& status) const;

 protected:
  enum class Need { kNothing, kWorker, kReplyMemory, kQuota };

  explicit Call(Arrival arrival);

  // Whether its client is a caller that may start work now.
  absl::Status Admit() const;
  virtual void Begin() = 0;
  // `scratch` is null on the loop.
  virtual absl::StatusOr<Need> Attempt(Scratch::Use* scratch) = 0;
  // Runs after the attempt that needed nothing, or failed.
  virtual void Deliver(const absl::Status& status) = 0;
  // Whether the call should wait on, when it has had no reply memory in time.
  virtual bool IsPatient() const { return false; }

  // Attempts on this thread.
  absl::StatusOr<Need> AttemptHere();
  // Waits for what the last attempt lacked and attempts again, until it can call Deliver.
  void Follow(const absl::StatusOr<Need>& need);
  // Runs `job` on a worker unless the call is over by then, and gives `then` its status.
  void RunOnWorker(absl::AnyInvocable<absl::Status(Scratch::Use&)> job,
                   absl::AnyInvocable<void(const absl::Status&)> then);
  void End(const absl::Status& status);
  // From now on a shutdown waits for the call.
  void MarkFinite();

  // For Attempt. It bounds the memory of the parsed request. On a worker it blocks until there is
  // that much scratch memory.
  absl::Status Parse(Codec::Message& request, Scratch::Use* scratch);
  // Returns whether there is room to keep the request parsed while the call waits. If so, it drops
  // the request's bytes. If not, the next attempt must parse them again.
  bool KeepParsed(uint64_t bytes);
  bool has_small_request() const { return request_bytes_ <= kSmallRequestBytes; }
  bool FitsOnLoop(const Cost& cost) const { return cost.work <= resources().inline_work; }
  // Returns false if the attempt must end with kReplyMemory.
  bool TakeReplyMemory(const Cost& cost);
  bool has_waited() const { return is_long_; }
  bool cancelled() const { return cancelled_ != absl::StatusCode::kOk; }

  Resources& resources() const { return client_->resources(); }
  Caller& caller() const { return *client_->caller(); }
  Share share() const { return client_->share(); }
  Clock::time_point Now() const { return client_->connection().loop().Now(); }

  // This pointer keeps the connection alive.
  const std::shared_ptr<Client> client_;
  const Method& method_;
  const Codec& codec_;
  absl::Cord request_;
  const Clock::time_point start_;
  uint64_t parsed_bytes_ = 0;
  Budget::Lease parsed_memory_;
  // Held until the reply or the piece is sent.
  Budget::Lease reply_memory_;

 private:
  // Runs a step that draws, unless the call is over, and wipes what it leaves on the stack.
  absl::Status Guard(absl::FunctionRef<absl::Status()> step) const;
  void WaitForReplyMemory();
  void WaitForQuota();

  const uint64_t request_bytes_;
  absl::AnyInvocable<void(const absl::Status&)> done_;
  // What the caller has yet to pay for the parsing of a large request, which no plan counts.
  uint64_t reading_work_ = 0;
  uint64_t reply_claim_ = 0;
  Need need_ = Need::kNothing;
  bool is_long_ = false;
  bool finite_ = false;
  std::atomic<absl::StatusCode> cancelled_ = absl::StatusCode::kOk;
  Budget::Lease abandoned_request_;
};

// The memory of a reply, which is 0 for one that is part of kCallBytes.
uint64_t ReplyMemoryOf(const Cost& cost);

}  // namespace randen
