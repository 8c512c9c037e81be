#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "core/requests/plan.h"
#include "core/requests/rpcs.h"
#include "core/session/session.h"

namespace randen {

// Finds two draws of a batch that would read the same words.
class RepeatFinder {
 public:
  // INVALID_ARGUMENT if an earlier request has the same session and draw number.
  absl::Status Add(const AnyRequest& request, int position);
  // The same, for a request whose session is parsed already.
  absl::Status Add(const AnyRequest& request, int position, const Plan& plan);

 private:
  struct Use {
    bool operator==(const Use& other) const;
    template <class State>
    friend State AbslHashValue(State state, const Use& use) {
      return State::combine(std::move(state), use.substream_hash, use.draw);
    }

    std::shared_ptr<const Session> session;
    size_t substream_hash = 0;
    uint64_t draw = 0;
  };

  Use last_;
  absl::flat_hash_map<Use, int> first_use_;
};

}  // namespace randen
