#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <utility>

#include "absl/container/node_hash_map.h"
#include "server/limits/share.h"

namespace randen {

// Lanes that take turns: next is the one that has been served for the least time. This is
// start-time fair queuing, so a lane that was empty has saved up nothing.
template <class Lane>
class FairLanes {
 public:
  Lane& operator[](uint64_t key) { return EntryOf(key).lane; }

  // The key of the lane whose turn it is. An empty lane is remembered until its turn comes, so that
  // it still pays for the time that it has had.
  std::optional<uint64_t> Next() {
    for (auto first = order_.begin(); first != order_.end(); first = order_.erase(first)) {
      const auto entry = entries_.find(first->key);
      if (!entry->second.lane.empty()) {
        level_ = std::max(level_, first->served);
        return first->key;
      }
      entries_.erase(entry);
    }
    return std::nullopt;
  }

  bool empty() { return !Next(); }

  // Adds to the time that the lane has been served for, and returns the lane.
  Lane& Charge(uint64_t key, Clock::duration time) {
    Entry& entry = EntryOf(key);
    auto node = order_.extract(entry.rank);
    node.value() = {node.value().served + time, ++arrivals_, key};
    entry.rank = order_.insert(std::move(node)).position;
    // Raise the level too, or a run of new lanes would each start ahead of those that wait.
    level_ += time / std::ssize(order_);
    return entry.lane;
  }

 private:
  struct Rank {
    auto operator<=>(const Rank&) const = default;
    Clock::duration served;
    uint64_t arrival;
    uint64_t key;
  };
  struct Entry {
    std::set<Rank>::iterator rank;
    Lane lane;
  };

  Entry& EntryOf(uint64_t key) {
    const auto [entry, is_new] = entries_.try_emplace(key);
    if (is_new) entry->second.rank = order_.insert({level_, ++arrivals_, key}).first;
    return entry->second;
  }

  absl::node_hash_map<uint64_t, Entry> entries_;
  std::set<Rank> order_;
  // A new lane starts as if it had been served for this long.
  Clock::duration level_{};
  uint64_t arrivals_ = 0;
};

// Items that wait for a thread. Callers get equal time, and so do the connections of one caller. A
// connection's items keep their order. Not thread-safe.
template <class Item>
class FairQueue {
 public:
  void Push(Share share, Item item) { LaneOf(share).push_back(std::move(item)); }

  // Whose turn it is, unless nothing waits.
  std::optional<Share> Next() {
    const std::optional<uint64_t> caller = callers_.Next();
    if (!caller) return std::nullopt;
    return Share{*caller, *callers_[*caller].Next()};
  }

  std::optional<Item> Pop(Share share) {
    std::deque<Item>& lane = LaneOf(share);
    if (lane.empty()) return std::nullopt;
    std::optional<Item> item(std::move(lane.front()));
    lane.pop_front();
    return item;
  }

  // Reports how long the share's items took.
  void Charge(Share share, Clock::duration time) {
    callers_.Charge(share.caller, time).Charge(share.connection, time);
  }

 private:
  std::deque<Item>& LaneOf(Share share) { return callers_[share.caller][share.connection]; }

  FairLanes<FairLanes<std::deque<Item>>> callers_;
};

}  // namespace randen
