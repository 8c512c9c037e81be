// The one export beyond the Rng's interface, with which the web page checks a raffle.
#include <algorithm>
#include <cstdint>

#include "core/draws/draws.h"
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
  // This is the local stream of docs/reference/cli.md.
  NodeKey local;
  const Substream substream(BestKernel(), *node, session->generator);
  BytesDraw::Fill(*substream.Open(BytesDraw().purpose().word, session->draw), 0, local.bytes);
  const auto stream = Substream(BestKernel(), local, session->generator).Open("reservoir", 0);
  Reservoir<uint32_t> reservoir(*stream, count);
  reservoir.Offer(lines, [](uint32_t line) { return line; });
  std::ranges::copy(reservoir.items(), winners);
  return RANDEN_OK;
}

}  // namespace randen
