// Uses the packaged library from outside the project. Prints the version, a session's first word,
// its shuffle of 52, the cause of an error and a fresh word, each on a line.
#include <array>
#include <cstdint>
#include <iostream>
#include <span>

#include "absl/strings/str_join.h"
#include "core/engine/fresh_engine.h"
#include "core/engine/session_engine.h"
#include "core/engine/substream.h"
#include "core/sampling/orders.h"
#include "core/version.h"

int main() {
  randen::Session session;
  session.seed = "deck";
  auto engine = randen::SessionEngine::Create(session);
  auto fresh = randen::FreshEngine::Create();
  const auto node = randen::ResolveNode(session, {});
  if (!engine.ok() || !fresh.ok() || !node.ok()) return 1;

  std::array<uint32_t, 52> deck = {};
  const auto stream = randen::Substream(randen::BestKernel(), *node).Open("shuffle", 0);
  if (!randen::DrawShuffle(*stream, deck.size(), 0, std::span<uint32_t>(deck)).ok()) return 1;

  std::cout << randen::kVersion << "\n"
            << (*engine)() << "\n"
            << absl::StrJoin(deck, " ") << "\n"
            << randen::SessionEngine::Create({}).status().ToString() << "\n"
            << (*fresh)() << "\n";
}
