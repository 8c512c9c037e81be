#include "server/metrics/call_counters.h"

#include <algorithm>
#include <atomic>
#include <string>
#include <utility>

#include "google/protobuf/descriptor.h"

namespace randen {
namespace {

// As go-grpc-prometheus spells them, which is what dashboards expect.
constexpr const char* kCodeNames[] = {
    "OK",       "Canceled",       "Unknown",          "InvalidArgument",   "DeadlineExceeded",
    "NotFound", "AlreadyExists",  "PermissionDenied", "ResourceExhausted", "FailedPrecondition",
    "Aborted",  "OutOfRange",     "Unimplemented",    "Internal",          "Unavailable",
    "DataLoss", "Unauthenticated"};

constexpr std::pair<v1::Mode, const char*> kModes[] = {
    {v1::MODE_FRESH, "fresh"}, {v1::MODE_SEEDED, "seeded"}, {v1::MODE_KEYED, "keyed"}};

constexpr std::array kBucketSeconds = {1e-5,  2.5e-5, 1e-4, 2.5e-4, 1e-3, 2.5e-3, 0.01,
                                       0.025, 0.1,    0.25, 1.0,    2.5,  10.0};

}  // namespace

CallCounters::CallCounters(Metrics& metrics) {
  const std::vector<double> bounds(kBucketSeconds.begin(), kBucketSeconds.end());
  const google::protobuf::ServiceDescriptor& api = *v1::Session::descriptor()->file()->service(0);
  for (int i = 0; i < api.method_count(); ++i) {
    Metrics::Labels labels = {
        {"grpc_method", std::string(api.method(i)->name())},
        {"grpc_service", std::string(api.full_name())},
        {"grpc_type", api.method(i)->server_streaming() ? "server_stream" : "unary"}};
    MethodSeries& series = methods_.emplace_back();
    series.started = metrics.Counter("grpc_server_started_total", "Calls started.", labels);
    series.handling = metrics.Histogram("grpc_server_handling_seconds",
                                        "Time from a call's start to its status.", bounds, labels);
    for (int code = 0; code < kCodes; ++code) {
      labels["grpc_code"] = kCodeNames[code];
      series.handled[code] =
          metrics.Counter("grpc_server_handled_total", "Calls finished, by status.", labels);
    }
  }
  for (const auto& [mode, name] : kModes) {
    bytes_[mode] = metrics.Counter("randen_generated_bytes_total",
                                   "Bytes drawn by GetBytes and StreamBytes.", {{"mode", name}});
    items_[mode] = metrics.Counter("randen_generated_items_total",
                                   "Indices, items, numbers and tokens drawn.", {{"mode", name}});
  }
  queue_wait_ = metrics.Histogram("randen_queue_wait_seconds",
                                  "Time that costly work waited for a worker.", bounds);
  for (Shard& shard : shards_) {
    shard.methods.resize(methods_.size(), {.buckets = std::vector<double>(bounds.size() + 1)});
    metrics.BeforeScrape([this, &shard] { Flush(shard); });
  }
}

CallCounters::Shard& CallCounters::ShardOfThisThread() {
  static std::atomic<size_t> threads = 0;
  thread_local const size_t number = threads++;
  return shards_[number % shards_.size()];
}

void CallCounters::OnStart(int method) {
  Shard& shard = ShardOfThisThread();
  const absl::MutexLock lock(shard.mutex);
  ++shard.methods[method].started;
}

void CallCounters::OnFinish(int method, absl::StatusCode code, std::chrono::duration<double> took) {
  Shard& shard = ShardOfThisThread();
  const absl::MutexLock lock(shard.mutex);
  MethodCounts& counts = shard.methods[method];
  ++counts.handled[static_cast<int>(code)];
  ++counts.buckets[std::ranges::lower_bound(kBucketSeconds, took.count()) - kBucketSeconds.begin()];
  counts.seconds += took.count();
}

void CallCounters::OnDraw(v1::Mode mode, uint64_t bytes, uint64_t items) {
  Shard& shard = ShardOfThisThread();
  const absl::MutexLock lock(shard.mutex);
  shard.bytes[mode] += bytes;
  shard.items[mode] += items;
}

void CallCounters::Flush(Shard& shard) {
  const auto move = [](double& count, const CounterSeries& series) {
    if (count != 0) series->Increment(std::exchange(count, 0));
  };
  const absl::MutexLock lock(shard.mutex);
  for (size_t i = 0; i < methods_.size(); ++i) {
    MethodCounts& counts = shard.methods[i];
    move(counts.started, methods_[i].started);
    for (int code = 0; code < kCodes; ++code) move(counts.handled[code], methods_[i].handled[code]);
    methods_[i].handling->ObserveMultiple(counts.buckets, std::exchange(counts.seconds, 0));
    std::ranges::fill(counts.buckets, 0);
  }
  for (const auto& [mode, name] : kModes) {
    move(shard.bytes[mode], bytes_[mode]);
    move(shard.items[mode], items_[mode]);
  }
}

}  // namespace randen
