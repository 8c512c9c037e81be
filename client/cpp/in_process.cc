#include <memory>
#include <utility>

#include "client/cpp/transport.h"
#include "core/engine/entropy.h"
#include "core/engine/randen_stream.h"
#include "core/engine/self_test.h"
#include "core/requests/drawer.h"
#include "core/requests/reply_buffer.h"
#include "core/requests/result_stream.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// With no cost for each message, a piece that stays in the CPU's cache is fastest. 0 leaves the
// size to the draw.
uint64_t PieceValues(const AnyRequest& request) {
  if (request.has_get_bytes()) return RandenStream::kSegmentBytes;
  // Each piece checks the symbols again, so many of them need the usual, larger pieces.
  return request.has_get_tokens() && request.get_tokens().text().symbols().empty() ? 2048 : 0;
}

class InProcessTransport final : public Transport {
 public:
  explicit InProcessTransport(KeyRing ring) : drawer_(Drawer::ForThisProcess(std::move(ring))) {}

  absl::Status Read(const AnyRequest& request, PieceSink sink) const override {
    const uint64_t piece_values = PieceValues(request);
    RANDEN_ASSIGN_OR_RETURN(auto stream, ResultStream::Open(*drawer_, request, piece_values));
    // Many pieces of bytes share one buffer, which is then wiped once rather than after each.
    const uint64_t shared_bytes = request.get_bytes().size() > piece_values ? piece_values : 0;
    RANDEN_ASSIGN_OR_RETURN(ReplyBuffer buffer, ReplyBuffer::Allocate(shared_bytes));
    for (AnyResult piece; !stream.done();) {
      RANDEN_RETURN_IF_ERROR(stream.PlanNext().status());
      RANDEN_RETURN_IF_ERROR(stream.Next(piece, Drawer::NeverCancelled, buffer.as<char>()));
      RANDEN_RETURN_IF_ERROR(sink(piece));
      // A reply of tokens that is only cleared keeps their memory for the next piece.
      piece.has_get_tokens() ? piece.mutable_get_tokens()->Clear() : piece.Clear();
    }
    return absl::OkStatus();
  }

  absl::Status Call(const v1::BatchRequest& in, v1::BatchResponse& out) const override {
    return drawer_->CheckAndAnswer(in, out);
  }
  absl::Status Call(const v1::OpenSessionRequest& in, v1::OpenSessionResponse& out) const override {
    return drawer_->CheckAndAnswer(in, out);
  }
  absl::Status Call(const v1::GetInfoRequest& in, v1::GetInfoResponse& out) const override {
    return drawer_->CheckAndAnswer(in, out);
  }

  absl::Status CheckHealth() const override {
    RANDEN_RETURN_IF_ERROR(SelfTest(BestKernel()));
    uint8_t probe[1];
    return OsEntropy(probe);
  }

 private:
  const std::unique_ptr<const Drawer> drawer_;
};

}  // namespace

std::shared_ptr<const Transport> MakeInProcessTransport(KeyRing ring) {
  return std::make_shared<InProcessTransport>(std::move(ring));
}

}  // namespace randen
