// The one export beyond the Rng's interface, with which the web page checks a raffle.
#include <algorithm>
#include <cstdint>

#include "core/engine/substream.h"
#include "core/randen/dispatch.h"
#include "core/rng/c_api.h"
#include "core/sampling/reservoir.h"
#include "core/session/token.h"

namespace randen {

// Writes the indices of the `count` lines that `randen sample` takes from `lines` of them. The
// session must have no key id.
extern "C" int32_t randen_raffle(const char* token, uint32_t token_size, uint32_t lines,
                                 uint32_t count, uint32_t* winners) {
  const absl::StatusOr<Session> session = ParseToken({token, token_size});
  if (!session.ok() || count > lines) return RANDEN_INVALID;
  const absl::StatusOr<NodeKey> node = ResolveNode(*session, {});
  if (!node.ok()) return RANDEN_NEEDS_KEY;
  const auto stream =
      Substream(BestKernel(), *node, session->generator).Open("reservoir", session->draw);
  Reservoir<uint32_t> reservoir(*stream, count);
  reservoir.Offer(lines, [](uint32_t line) { return line; });
  std::ranges::copy(reservoir.items(), winners);
  return RANDEN_OK;
}

}  // namespace randen
