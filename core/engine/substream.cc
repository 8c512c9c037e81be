#include "core/engine/substream.h"

#include "core/engine/randen_stream.h"
#include "core/keys/secret.h"

namespace randen {

Substream::Substream(const Kernel& kernel, const NodeKey& node, Generator generator)
    : node_(node), kernel_(kernel), generator_(generator) {
  DeriveRoundKeys(node, round_keys_);
}

Substream::~Substream() { Wipe(&round_keys_, sizeof round_keys_); }

std::unique_ptr<Stream> Substream::Open(std::string_view purpose, uint64_t draw) const {
  return std::make_unique<RandenStream>(kernel_, round_keys_, DeriveDrawKey(node_, purpose, draw));
}

}  // namespace randen
