#include "server/callers/caller.h"

#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/limits/refusal.h"

namespace randen {
namespace {

Drawer::Options OptionsFor(const CallerGrant& grant, DrawObserver* observer,
                           Drawer::Options options) {
  options.caller = grant.name;
  options.sessions = grant.sessions;
  options.observer = observer;
  return options;
}

}  // namespace

Caller::Caller(uint64_t id, const CallerGrant& grant, Drawer::Options options,
               std::shared_ptr<CallerMetrics> metrics, CallCounters& counters, RationedLog& audit)
    : id_(id),
      key_directory_(grant.key_directory),
      metrics_(std::move(metrics)),
      counters_(counters),
      audit_(audit),
      drawer_(OptionsFor(grant, this, std::move(options))) {}

bool Caller::CanTake(const CallerGrant& grant) const {
  return grant.sessions == drawer_.options().sessions && grant.key_directory == key_directory_;
}

void Caller::Update(const CallerGrant& grant) {
  quota_.SetRate(grant.work_per_second);
  max_connections_ = grant.max_connections;
  metrics_->keys_failing->Set(grant.keys_failing);
  metrics_->SetKeys(*grant.keys);
  drawer_.SetKeys(grant.keys);
}

absl::Status Caller::CheckNotRetired() const {
  if (!retired_) return absl::OkStatus();
  // UNAVAILABLE makes the client try again, and its next connection may be admitted.
  return absl::UnavailableError(absl::StrCat("the caller ", name(), " was removed or changed"));
}

void Caller::SlotReturner::operator()(Caller* caller) const {
  --caller->connections_;
  caller->metrics_->connections->Decrement();
}

Caller::Slot Caller::TakeSlot() {
  metrics_->connections->Increment();
  const uint32_t most = max_connections_;
  const bool fits = ++connections_ <= most || most == 0;
  Slot slot(this);
  return fits ? std::move(slot) : nullptr;
}

absl::Status Caller::RefuseConnection() {
  metrics_->past_connection_quota->Increment();
  return Refusal(absl::StrCat("the caller ", name(), " has all of its ", max_connections_.load(),
                              " connections open"),
                 "max_connections", std::chrono::seconds(1));
}

absl::Status Caller::CheckQuota(Clock::time_point now) {
  const Clock::duration debt = quota_.Debt(now);
  if (debt == Clock::duration::zero()) return absl::OkStatus();
  metrics_->past_work_quota->Increment();
  return Refusal(absl::StrCat("the caller ", name(), " has used its ", quota_.rate(),
                              " units of work a second"),
                 "work_per_second", debt);
}

void Caller::Spend(uint64_t work, Clock::time_point now) {
  metrics_->work->Increment(work);
  quota_.Spend(work, now);
}

void Caller::OnDraw(v1::Mode mode, std::string_view key_id, uint64_t bytes, uint64_t items) {
  counters_.OnDraw(mode, bytes, items);
  if (key_id.empty() || !metrics_->OnKeyUsed(key_id) || id_ == Share::kEverybody) return;
  audit_.Info("first use of a key", {{"caller", name()}, {"key_id", key_id}});
}

}  // namespace randen
