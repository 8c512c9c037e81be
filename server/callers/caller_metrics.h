#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "core/keys/key_ring.h"
#include "server/metrics/metrics.h"

namespace randen {

// The series that carry one caller's name. Thread-safe.
class CallerMetrics {
 public:
  // The keys of the one caller of a daemon without a callers file have no label for it.
  CallerMetrics(Metrics& metrics, const std::string& name, bool labels_keys);

  void SetKeys(const KeyRing& ring);
  // Returns whether this is the key's first use.
  bool OnKeyUsed(std::string_view id);

  const CounterSeries calls, work;
  const CounterSeries overloads, past_work_quota, past_connection_quota;
  const GaugeSeries connections, keys_failing;

 private:
  struct Key {
    GaugeSeries last_used;
    GaugeSeries info;
    bool current = false;
  };

  Metrics& metrics_;
  const Metrics::Labels key_labels_;
  absl::Mutex mutex_;
  std::map<std::string, Key, std::less<>> keys_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace randen
