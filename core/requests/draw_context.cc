#include "core/requests/draw_context.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/requests/session_proto.h"
#include "core/status_macros.h"

namespace randen {

absl::StatusOr<Stream*> DrawContext::StreamFor(const Plan& plan, Purpose purpose) {
  session_ = plan.session;
  std::shared_ptr<Stream>* const kept = piece_.kept;
  const bool resumes = kept != nullptr && *kept != nullptr;
  if (session_ != nullptr) RANDEN_RETURN_IF_ERROR(Admit(resumes));
  if (resumes) return kept->get();

  std::unique_ptr<Stream> stream;
  if (session_ == nullptr) {
    const FreshStreams& streams = *drawer_.options().fresh;
    RANDEN_ASSIGN_OR_RETURN(stream, purpose.key_grade ? streams.OpenKeyGrade() : streams.Open());
  } else {
    RANDEN_RETURN_IF_ERROR(FindSubstream());
    if (kept == nullptr) return &substream_->Open(purpose.word, plan.draw, slot_);
    stream = substream_->Open(purpose.word, plan.draw);
  }
  if (kept == nullptr) return slot_.emplace<0>(std::move(stream)).get();
  *kept = std::move(stream);
  return kept->get();
}

absl::Status DrawContext::Admit(bool resumes) {
  const std::string& key_id = session_->key_id;
  RANDEN_RETURN_IF_ERROR(drawer_.CheckAllowed(!key_id.empty()));
  if (ring_ == nullptr) ring_ = drawer_.keys();
  if (resumes && !key_id.empty() && ring_->Find(key_id) == nullptr) {
    return absl::FailedPreconditionError(
        absl::StrCat("session.key_id is ", key_id, ", a key that has been retired"));
  }
  return absl::OkStatus();
}

absl::Status DrawContext::FindSubstream() {
  if (!substream_ || !SameSubstream(*session_, *substream_session_)) {
    RANDEN_ASSIGN_OR_RETURN(const NodeKey node, ResolveNode(*session_, *ring_));
    substream_.emplace(drawer_.options().fresh->kernel(), node, session_->generator);
  }
  substream_session_ = session_;
  return absl::OkStatus();
}

v1::Mode DrawContext::mode() const {
  return session_ == nullptr ? v1::MODE_FRESH : ModeOf(*session_);
}

absl::Status DrawContext::FillFresh(std::span<uint8_t> out) {
  session_ = nullptr;
  if (fresh_bytes_ == nullptr) {
    RANDEN_ASSIGN_OR_RETURN(fresh_bytes_, drawer_.options().fresh->Open());
  }
  fresh_bytes_->Fill(out);
  return absl::OkStatus();
}

absl::StatusOr<ReplyBuffer> DrawContext::Buffer(size_t size) const {
  if (!has_destination()) return ReplyBuffer::Allocate(size);
  if (size > piece_.destination.size()) {
    return absl::OutOfRangeError("the destination is too small for the piece");
  }
  return ReplyBuffer::Borrow(piece_.destination.first(size));
}

void DrawContext::Count(uint64_t bytes, uint64_t items) const {
  DrawObserver* const observer = drawer_.options().observer;
  if (observer == nullptr) return;
  observer->OnDraw(mode(), session_ != nullptr ? session_->key_id : std::string_view(), bytes,
                   items);
}

absl::Status DrawContext::CheckNotCancelled() const {
  return cancelled_() ? absl::CancelledError("the call was cancelled") : absl::OkStatus();
}

}  // namespace randen
