#pragma once

#include <optional>
#include <utility>

#include "google/protobuf/arena.h"
#include "server/calls/call.h"

namespace randen {

// A call with one reply. A cheap one is drawn on the loop, and a costly one on a worker.
class UnaryCall final : public Call {
 public:
  explicit UnaryCall(Arrival arrival) : Call(std::move(arrival)) {}

  // Call it first, on any thread. Most calls are over when it returns their status, and need be
  // kept no longer. If it returns nothing, call Run.
  std::optional<absl::Status> AnswerIfSmall();

  // Once the call has ended well.
  const absl::Cord& reply() const { return reply_; }

 private:
  // The request and its plan.
  struct Parsed {
    Parsed() : arena(first_block, sizeof first_block) {}

    alignas(8) char first_block[384];
    google::protobuf::Arena arena;
    Codec::Message* request = nullptr;
    Plan plan;
    Cost cost;
  };

  void Begin() override;
  absl::StatusOr<Need> Attempt(Scratch::Use* scratch) override;
  absl::StatusOr<Need> PlanAndDraw(Scratch::Use* scratch);
  absl::Status Draw(Scratch::Use* scratch);
  void Deliver(const absl::Status& status) override;

  std::optional<Parsed> parsed_;
  Need first_need_ = Need::kNothing;
  absl::Cord reply_;
};

}  // namespace randen
