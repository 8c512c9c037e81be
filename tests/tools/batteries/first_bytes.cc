// Writes the first 32 bytes of one related stream after another, for a statistical battery. Most
// real draws read no further, and one long stream says nothing of how those relate.
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "core/engine/substream.h"
#include "core/randen/dispatch.h"
#include "core/session/key_tree.h"

namespace randen {
namespace {

bool WriteFirstBytes(const Substream& substream, uint64_t draw) {
  uint8_t bytes[32];
  substream.Open("bytes", draw)->Fill(bytes);
  return std::fwrite(bytes, sizeof bytes, 1, stdout) == 1;
}

// As `randen --seed SEED --draw N bytes 32`, for N from 0.
void WriteDraws(const NodeKey& root) {
  const Substream substream(BestKernel(), root);
  uint64_t draw = 0;
  while (WriteFirstBytes(substream, draw)) ++draw;
}

// As `randen --seed SEED --path N bytes 32`, for N from 0.
void WriteSiblings(const NodeKey& root) {
  uint64_t child = 0;
  while (WriteFirstBytes(Substream(BestKernel(), ChildNode(root, std::to_string(child))), 0)) {
    ++child;
  }
}

}  // namespace
}  // namespace randen

int main(int argc, char** argv) {
  const std::string_view mode = argc == 3 ? argv[1] : "";
  if (mode != "draws" && mode != "siblings") {
    std::fputs("usage: first_bytes draws|siblings SEED\n", stderr);
    return 2;
  }
  const randen::NodeKey root = randen::RootNode(nullptr, argv[2]);
  mode == "draws" ? randen::WriteDraws(root) : randen::WriteSiblings(root);
  std::perror("first_bytes");
  return 1;
}
