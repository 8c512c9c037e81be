#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <vector>

#include "absl/base/optimization.h"
#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "proto/randen/v1/random.pb.h"
#include "server/metrics/metrics.h"

namespace randen {

// The counters that every call touches. Each thread counts in a shard that it seldom shares, and a
// scrape moves the counts to the registry. Thread-safe.
class CallCounters {
 public:
  explicit CallCounters(Metrics& metrics);

  // `method` is a position in RandomService.
  void OnStart(int method);
  void OnFinish(int method, absl::StatusCode code, std::chrono::duration<double> took);
  void OnDraw(v1::Mode mode, uint64_t bytes, uint64_t items);
  // A worker has taken a job.
  void OnDequeue(std::chrono::duration<double> waited) { queue_wait_->Observe(waited.count()); }

 private:
  static constexpr int kCodes = 17;

  struct MethodCounts {
    double started = 0;
    std::array<double, kCodes> handled = {};
    std::vector<double> buckets;
    double seconds = 0;
  };
  struct alignas(ABSL_CACHELINE_SIZE) Shard {
    absl::Mutex mutex;
    std::vector<MethodCounts> methods ABSL_GUARDED_BY(mutex);
    std::array<double, v1::Mode_ARRAYSIZE> bytes ABSL_GUARDED_BY(mutex) = {};
    std::array<double, v1::Mode_ARRAYSIZE> items ABSL_GUARDED_BY(mutex) = {};
  };
  struct MethodSeries {
    CounterSeries started;
    std::array<CounterSeries, kCodes> handled;
    HistogramSeries handling;
  };

  Shard& ShardOfThisThread();
  // Also sets the shard's counts to zero.
  void Flush(Shard& shard);

  std::vector<Shard> shards_ = std::vector<Shard>(16);
  std::vector<MethodSeries> methods_;
  std::array<CounterSeries, v1::Mode_ARRAYSIZE> bytes_;
  std::array<CounterSeries, v1::Mode_ARRAYSIZE> items_;
  HistogramSeries queue_wait_;
};

}  // namespace randen
