#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "core/session/session.h"

namespace randen {

// Upper bounds on what a reply takes, known before it is drawn.
struct Cost {
  uint64_t reply_bytes = 0;
  // One unit is a few nanoseconds: about one item of a shuffle.
  uint64_t work = 0;
  // The sampler's memory and the reply's before it is encoded, roughly.
  uint64_t scratch_bytes = 0;
};

// Which values of a request's result to plan for. The default is all of them, in one reply.
struct Window {
  uint64_t skip = 0;
  std::optional<uint64_t> most;
  // An earlier plan's session, which saves parsing this request's. That plan must be of the same
  // request, or of one whose session CanShare.
  std::shared_ptr<const Session> session;
};

// One reply to a request that has been checked.
struct Plan {
  Cost cost;
  // The reply holds `count` of the `total` values that the request asks for, after the first
  // `skip`.
  uint64_t total = 0;
  uint64_t skip = 0;
  uint64_t count = 0;
  // Where those values start in the sampler's sequence.
  uint64_t offset = 0;
  // Whether all pieces of the result must read one stream: those of a session or of an order.
  bool one_stream = false;
  // Whether the reply is one packed array, which a stream may send whole rather than repeat work.
  bool one_array = false;
  // How many values a piece that starts here should hold. Without it, every piece repeats work that
  // grows with the request, so pieces should be as large as the limits allow.
  std::optional<uint64_t> best_piece;
  // The request's session, parsed and checked, or null for fresh values. Draws of a batch may share
  // one, so the draw number that counts is the one here.
  std::shared_ptr<const Session> session;
  uint64_t draw = 0;
  // For a batch, the plan or the error of each draw.
  std::shared_ptr<const std::vector<absl::StatusOr<Plan>>> draws;
};

}  // namespace randen
