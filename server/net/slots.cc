#include "server/net/slots.h"

#include <algorithm>
#include <chrono>

namespace randen {
namespace {

// A client that has called more recently than this counts as active.
constexpr std::chrono::seconds kLeastIdle(1);
constexpr std::chrono::seconds kLongestPause(15);

}  // namespace

using enum Stage;

void Slots::Set(Share holder, Stage stage, Clock::time_point since) {
  Remove(holder.connection);
  holders_[holder.connection] = {holder.caller, stage, since};
  Queue(stage).insert({since, holder.connection});
  ++by_caller_[holder.caller];
}

void Slots::Remove(uint64_t connection) {
  const auto removed = holders_.extract(connection);
  if (removed.empty()) return;
  const Holder& holder = removed.mapped();
  Queue(holder.stage).erase({holder.since, connection});
  if (--by_caller_[holder.caller] == 0) by_caller_.erase(holder.caller);
}

bool Slots::IsNotable(Clock::duration pause) {
  return 2 * pause > kLeastIdle && pause < kLongestPause;
}

void Slots::NotePause(Clock::time_point now, Clock::duration pause) {
  if (2 * pause < LeastIdle(kCaller, now)) return;
  longest_pause_ = pause;
  pause_noted_ = now;
}

// A pause is forgotten gradually.
Clock::duration Slots::LeastIdle(Stage stage, Clock::time_point now) const {
  if (stage != kCaller) return kLeastIdle;
  return std::max<Clock::duration>(kLeastIdle, 2 * longest_pause_ - (now - pause_noted_) / 4);
}

std::optional<Slots::Entry> Slots::Idlest(Stage stage, Clock::time_point now,
                                          IdleSince idle_since) {
  while (Count(stage) > 0) {
    const auto [listed, id] = *Queue(stage).begin();
    if (now - listed < LeastIdle(stage, now)) break;
    const Clock::time_point since = idle_since(id);
    if (since <= listed) return Entry(listed, id);
    Set({holders_.at(id).caller, id}, stage, std::min(since, now));
  }
  return std::nullopt;
}

Slots::Choice Slots::Choose(Entry entry) {
  const auto [since, id] = entry;
  const Stage stage = holders_.at(id).stage;
  Set({Share::kStranger, id}, kEvicting, since);
  return {id, stage};
}

std::optional<Slots::Choice> Slots::ChooseIdleCaller(Clock::time_point now, IdleSince idle_since) {
  const std::optional<Entry> idlest = Idlest(kCaller, now, idle_since);
  return idlest ? std::optional(Choose(*idlest)) : std::nullopt;
}

std::optional<Slots::Choice> Slots::ChooseAny(Clock::time_point now, IdleSince idle_since) {
  // Whoever can reach the port could otherwise push out every caller that pauses.
  const bool spare_callers = Count(kSilent) + Count(kStranger) > taken() / 4;
  std::optional<Entry> idlest;
  for (const Stage stage : {kSilent, kStranger, kCaller}) {
    if (stage == kCaller && spare_callers) continue;
    const std::optional<Entry> first = Idlest(stage, now, idle_since);
    if (first && (!idlest || *first < *idlest)) idlest = first;
  }
  if (idlest) return Choose(*idlest);
  // In a flood none is a second old. A few handshakes are left alone, or newcomers that compete for
  // the last slots would only push one another out.
  if (Count(kSilent) > 0) return Choose(*Queue(kSilent).begin());
  if (Count(kStranger) > taken() / 32) return Choose(*Queue(kStranger).begin());
  return std::nullopt;
}

bool Slots::TakesTooMany(uint64_t caller, uint64_t cap) const {
  const auto held = by_caller_.find(caller);
  if (caller <= Share::kEverybody || held == by_caller_.end()) return false;
  const uint64_t free = cap - std::min<uint64_t>(cap, Count(kCaller));
  return free < std::min(cap / 16, held->second - 1);
}

}  // namespace randen
