#include "server/calls/client.h"

#include <utility>

#include "absl/time/clock.h"
#include "core/status_macros.h"

namespace randen {

Client::Client(Resources& resources, Connection& connection)
    : resources_(resources), connection_(connection), peer_{.socket = connection.port().path} {
  if (const SSL* session = connection.socket().tls())
    certificate_ = ClientCertificate::Of(*session);
  if (certificate_) {
    peer_.uris = std::move(certificate_->uris);
    peer_.dns_names = std::move(certificate_->dns_names);
    peer_.can_sign = certificate_->can_sign;
    // The handshake used the authorities of the moment when the connection was accepted.
    denial_ = connection.port().tls->CheckStillTrusted(*certificate_, absl::Now());
    if (!denial_.ok()) return;
  }
  absl::StatusOr<std::shared_ptr<Caller>> caller = resources.roster.Identify(peer_);
  denial_ = caller.status();
  if (!caller.ok()) return;
  caller_ = *std::move(caller);
  slot_ = caller_->TakeSlot();
  admitted_ = slot_ != nullptr;
  if (admitted_) connection.SetCaller(caller_->id(), caller_->name());
}

absl::Status Client::Admit() {
  if (admitted_) return absl::OkStatus();
  const bool first = !has_refused_.exchange(true);
  if (caller_) return caller_->RefuseConnection();
  resources_.access_refusals->Increment();
  if (first) {
    resources_.audit.Warning("access refused",
                             {{"identity", peer_.Describe()}, {"cause", denial_.message()}});
  }
  return denial_;
}

absl::Status Client::Refuse(Budget& budget) {
  RANDEN_RETURN_IF_ERROR(Admit());
  caller_->metrics().overloads->Increment();
  return budget.Refuse();
}

void Client::WaitFor(Budget& budget, uint64_t amount, Budget::Grant grant) {
  ++waits_;
  auto post = [this, connection = connection_.shared_from_this(),
               grant = std::move(grant)](Budget::Lease lease) mutable {
    connection->Post(share(), [this, grant = std::move(grant), lease = std::move(lease)]() mutable {
      --waits_;
      grant(std::move(lease));
    });
  };
  closed_ ? post(nullptr) : budget.Wait(share(), amount, std::move(post));
}

void Client::EndWaits() {
  if (waits_ == 0) return;
  resources_.memory.requests.EndWaits(share());
  resources_.memory.replies.EndWaits(share());
}

absl::Status Client::Tick() {
  const bool moved = bytes_moved_ != connection_.bytes_moved();
  bytes_moved_ = connection_.bytes_moved();
  still_seconds_ = moved || jobs > 0 ? 0 : still_seconds_ + 1;
  if (stuck()) EndWaits();
  RANDEN_RETURN_IF_ERROR(CheckStillAdmitted());
  // A refused client is closed, since a new connection may be admitted: with a new certificate, or
  // when its caller has room. A second's delay lets it read the refusal.
  if (std::exchange(refusal_seen_, has_refused_)) return absl::UnavailableError("access refused");
  return absl::OkStatus();
}

absl::Status Client::CheckStillAdmitted() const {
  absl::Status status;
  if (certificate_) status = connection_.port().tls->CheckStillTrusted(*certificate_, absl::Now());
  if (status.ok()) {
    const absl::StatusOr<std::shared_ptr<Caller>> caller = resources_.roster.Identify(peer_);
    if (caller.value_or(nullptr) == caller_) return absl::OkStatus();
    status = caller.ok() ? absl::UnavailableError("the callers file has changed") : caller.status();
  }
  if (caller_) {
    resources_.revoked->Increment();
    resources_.audit.Warning(
        "access ended",
        {{"caller", caller_->name()}, {"identity", peer_.Describe()}, {"cause", status.message()}});
  }
  return status;
}

void Client::SetUploading(bool uploading) {
  if (closed_ || std::exchange(uploading_, uploading) == uploading) return;
  resources_.finite_calls += uploading ? 1 : -1;
}

void Client::OnClosed() {
  SetUploading(false);
  closed_ = true;
  slot_.reset();
  EndWaits();
}

}  // namespace randen
