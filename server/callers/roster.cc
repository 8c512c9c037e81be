#include "server/callers/roster.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// What the X.509-SVID standard requires of a certificate that holds a SPIFFE ID.
absl::Status CheckSvid(const Peer& peer) {
  const auto is_spiffe = [](const std::string& uri) {
    return absl::StartsWithIgnoreCase(uri, "spiffe:");
  };
  if (std::ranges::none_of(peer.uris, is_spiffe)) return absl::OkStatus();
  if (peer.uris.size() == 1 && !peer.can_sign) return absl::OkStatus();
  return absl::UnauthenticatedError(
      absl::StrCat("a certificate with a SPIFFE ID must ",
                   peer.can_sign ? "not be able to sign others (CA:TRUE)" : "have no other URI"));
}

}  // namespace

std::string Peer::Describe() const {
  if (!socket.empty()) return absl::StrCat("socket:", socket);
  std::vector<std::string> names = uris;
  for (const std::string& name : dns_names) names.push_back(absl::StrCat("dns:", name));
  return absl::StrJoin(names, " ");
}

Roster::Roster(Drawer::Options options, bool has_file, Metrics& metrics, CallCounters& counters)
    : options_(std::move(options)),
      has_file_(has_file),
      metrics_(metrics),
      counters_(counters),
      keys_failing_(
          metrics.Gauge("randen_key_reload_failing", "1 while a key directory is unusable.")) {}

std::shared_ptr<const Roster::State> Roster::state() const {
  const absl::MutexLock lock(mutex_);
  return state_;
}

std::shared_ptr<Caller> Roster::NewCaller(const CallerGrant& grant) {
  const uint64_t id = has_file_ ? ++last_id_ : Share::kEverybody;
  std::shared_ptr<CallerMetrics>& series = series_[grant.name];
  if (series == nullptr) series = std::make_shared<CallerMetrics>(metrics_, grant.name, has_file_);
  return std::make_shared<Caller>(id, grant, options_, series, counters_, first_uses_);
}

void Roster::Apply(std::shared_ptr<const CallerTable> table) {
  auto gone = state()->callers;
  auto next = std::make_shared<State>(std::move(table));
  for (const CallerGrant& grant : next->table->grants()) {
    const auto old = gone.find(grant.name);
    const bool stays = old != gone.end() && old->second->CanTake(grant);
    std::shared_ptr<Caller> caller = stays ? gone.extract(old).mapped() : NewCaller(grant);
    caller->Update(grant);
    next->callers[grant.name] = std::move(caller);
  }
  keys_failing_->Set(std::ranges::any_of(next->table->grants(), &CallerGrant::keys_failing));
  {
    const absl::MutexLock lock(mutex_);
    state_ = std::move(next);
  }
  for (const auto& [name, caller] : gone) caller->Retire();
}

absl::StatusOr<std::shared_ptr<Caller>> Roster::Identify(const Peer& peer) const {
  RANDEN_RETURN_IF_ERROR(CheckSvid(peer));
  const std::shared_ptr<const State> now = state();
  RANDEN_ASSIGN_OR_RETURN(const CallerGrant* grant,
                          peer.socket.empty()
                              ? now->table->ForCertificate(peer.uris, peer.dns_names)
                              : now->table->ForSocket(peer.socket));
  return now->callers.at(grant->name);
}

void Roster::ForgetDeparted() {
  std::erase_if(series_, [](const auto& named) { return named.second.use_count() == 1; });
}

}  // namespace randen
