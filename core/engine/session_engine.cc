#include "core/engine/session_engine.h"

#include <utility>

#include "core/keys/secret.h"
#include "core/status_macros.h"

namespace randen {

absl::StatusOr<SessionEngine> SessionEngine::Create(const Session& session, const KeyRing& ring,
                                                    const Kernel& kernel) {
  RANDEN_ASSIGN_OR_RETURN(const NodeKey node, ResolveNode(session, ring));
  return SessionEngine(std::make_shared<const Substream>(kernel, node, session.generator),
                       session.draw);
}

SessionEngine::SessionEngine(std::shared_ptr<const Substream> substream, uint64_t draw)
    : substream_(std::move(substream)), draw_(draw), stream_(substream_->Open("bytes", draw)) {}

SessionEngine::SessionEngine(const SessionEngine& other)
    : SessionEngine(other.substream_, other.draw_) {
  MoveTo(other.position());
}

SessionEngine& SessionEngine::operator=(const SessionEngine& other) {
  if (this == &other) return *this;
  substream_ = other.substream_;
  draw_ = other.draw_;
  stream_ = substream_->Open("bytes", draw_);
  MoveTo(other.position());
  return *this;
}

SessionEngine::~SessionEngine() { Wipe(buffer_, sizeof buffer_); }

void SessionEngine::discard(uint64_t count) {
  if (count > kBufferWords) return MoveTo(position() + count);
  while (count-- > 0) (*this)();
}

void SessionEngine::MoveTo(__uint128_t word) {
  const uint64_t part_bytes = Stream::kSegmentsPerPart * stream_->segment_bytes();
  const __uint128_t byte = word * sizeof(uint64_t);
  stream_->Seek(byte / part_bytes, byte % part_bytes);
  filled_ = word;
  next_ = end_;
}

const uint64_t* SessionEngine::Refill() {
  stream_->Fill(BytesOf(buffer_));
  filled_ += kBufferWords;
  return buffer_;
}

}  // namespace randen
