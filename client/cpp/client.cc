#include "client/cpp/client.h"

#include <algorithm>
#include <limits>

#include "core/rng/record.h"
#include "core/status_macros.h"

namespace randen {

Client Client::InProcess(KeyRing keys) { return Client(MakeInProcessTransport(std::move(keys))); }

absl::StatusOr<Session> Client::OpenSession(bool seed_only) const {
  v1::OpenSessionRequest request;
  request.set_seed_only(seed_only);
  v1::OpenSessionResponse response;
  RANDEN_RETURN_IF_ERROR(transport_->Call(request, response));
  return SessionFromProto(response.session());
}

absl::StatusOr<RngKey> Client::RngKeyOf(const Session& session) const {
  RANDEN_ASSIGN_OR_RETURN(const NodeKey bytes, With(SessionOfRngKey(session)).LocalNode());
  RngKey key;
  std::ranges::copy(bytes.bytes, key.bytes);
  return key;
}

absl::StatusOr<Rng> Client::rng(const Session& session) const {
  RANDEN_ASSIGN_OR_RETURN(const RngKey key, RngKeyOf(session));
  return Rng::Open(session, &key);
}

absl::StatusOr<std::string> Client::ExportRecord(std::string_view record) const {
  RANDEN_ASSIGN_OR_RETURN(SealedRecord sealed, SealedRecord::Parse(record));
  if (!sealed.key && !sealed.session.key_id.empty()) {
    RANDEN_ASSIGN_OR_RETURN(sealed.key, RngKeyOf(sealed.session));
  }
  RANDEN_ASSIGN_OR_RETURN(const OpenRecord open,
                          OpenRecord::Open(record, sealed.key ? &*sealed.key : nullptr));
  return open.Export();
}

absl::StatusOr<v1::GetInfoResponse> Client::GetInfo() const {
  v1::GetInfoResponse response;
  RANDEN_RETURN_IF_ERROR(transport_->Call(v1::GetInfoRequest(), response));
  return response;
}

absl::StatusOr<Draw> Cursor::Next() {
  if (getpid() != process_) {
    return absl::FailedPreconditionError(
        "this cursor was made before a fork, and would repeat the parent's draws: give each "
        "process a child session");
  }
  uint64_t number = next_;
  do {
    if (number == std::numeric_limits<uint64_t>::max()) {
      return absl::OutOfRangeError("this cursor has no draws left");
    }
  } while (!next_.compare_exchange_weak(number, number + 1));
  return client_.With(session_.At(number));
}

absl::StatusOr<Session> Cursor::NextChild() {
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, Next());
  return draw.session()->ChildOfDraw();
}

}  // namespace randen
