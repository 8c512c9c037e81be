#include "server/callers/caller_metrics.h"

#include <ctime>
#include <utility>

namespace randen {
namespace {

CounterSeries Refusals(Metrics& metrics, const std::string& name, const char* reason) {
  return metrics.Counter("randen_caller_refusals_total",
                         "Calls refused for lack of memory or at a quota.",
                         {{"caller", name}, {"reason", reason}});
}

}  // namespace

CallerMetrics::CallerMetrics(Metrics& metrics, const std::string& name, bool labels_keys)
    : calls(metrics.Counter("randen_caller_calls_total", "Calls started.", {{"caller", name}})),
      work(metrics.Counter("randen_caller_work_total", "Units of work drawn.", {{"caller", name}})),
      overloads(Refusals(metrics, name, "overload")),
      past_work_quota(Refusals(metrics, name, "work_per_second")),
      past_connection_quota(Refusals(metrics, name, "max_connections")),
      connections(
          metrics.Gauge("randen_caller_connections", "Open connections.", {{"caller", name}})),
      keys_failing(metrics.Gauge("randen_caller_keys_failing",
                                 "1 while the caller's key directory is unusable.",
                                 {{"caller", name}})),
      metrics_(metrics),
      key_labels_(labels_keys ? Metrics::Labels{{"caller", name}} : Metrics::Labels()) {}

void CallerMetrics::SetKeys(const KeyRing& ring) {
  const absl::MutexLock lock(mutex_);
  std::erase_if(keys_, [&](const auto& key) { return !ring.Find(key.first); });
  for (const KeyRing::Entry& entry : ring.entries()) {
    Key& key = keys_[entry.id];
    const bool current = entry.id == ring.current_id();
    if (std::exchange(key.current, current) == current && key.info != nullptr) continue;
    Metrics::Labels labels = key_labels_;
    labels["key_id"] = entry.id;
    if (key.last_used == nullptr) {
      key.last_used = metrics_.Gauge(
          "randen_key_last_used_timestamp_seconds",
          "When a session last drew with the key; 0 if none has since it was loaded.", labels);
    }
    labels["current"] = current ? "true" : "false";
    key.info = metrics_.Gauge("randen_key_info", "1 for each key that this replica holds.", labels);
    key.info->Set(1);
  }
}

bool CallerMetrics::OnKeyUsed(std::string_view id) {
  const absl::MutexLock lock(mutex_);
  const auto key = keys_.find(id);
  if (key == keys_.end()) return false;
  const bool first = key->second.last_used->Value() == 0;
  key->second.last_used->Set(std::time(nullptr));
  return first;
}

}  // namespace randen
