#include "server/metrics/counters.h"

#include <algorithm>
#include <atomic>
#include <ctime>
#include <functional>
#include <utility>

#include "absl/log/check.h"
#include "google/protobuf/descriptor.h"

namespace randen {
namespace {

// As go-grpc-prometheus spells them, which is what dashboards expect.
constexpr std::string_view kCodeNames[] = {
    "OK",       "Canceled",       "Unknown",          "InvalidArgument",   "DeadlineExceeded",
    "NotFound", "AlreadyExists",  "PermissionDenied", "ResourceExhausted", "FailedPrecondition",
    "Aborted",  "OutOfRange",     "Unimplemented",    "Internal",          "Unavailable",
    "DataLoss", "Unauthenticated"};

constexpr std::pair<v1::Mode, const char*> kModes[] = {
    {v1::MODE_FRESH, "fresh"}, {v1::MODE_SEEDED, "seeded"}, {v1::MODE_KEYED, "keyed"}};

template <class Array>
void AddEach(const Array& from, Array& to) {
  std::ranges::transform(from, to, to.begin(), std::plus());
}

}  // namespace

Counters::Shard& Counters::ShardOfThisThread() {
  static std::atomic<size_t> threads = 0;
  thread_local const size_t number = threads++;
  return shards_[number % shards_.size()];
}

Counters::Call Counters::OnStart(int method) {
  CHECK_LT(method, kMethods);
  Shard& shard = ShardOfThisThread();
  const absl::MutexLock lock(shard.mutex);
  ++shard.counts.methods[method].started;
  return {method, std::chrono::steady_clock::now()};
}

void Counters::OnFinish(const Call& call, absl::StatusCode code) {
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - call.start;
  Shard& shard = ShardOfThisThread();
  const absl::MutexLock lock(shard.mutex);
  MethodCounts& counts = shard.counts.methods[call.method];
  ++counts.handled[static_cast<int>(code)];
  ++counts.buckets[std::ranges::lower_bound(kBucketSeconds, took.count()) - kBucketSeconds.begin()];
  counts.seconds += took.count();
}

void Counters::OnRefusal(SharedLimit limit) {
  Shard& shard = ShardOfThisThread();
  const absl::MutexLock lock(shard.mutex);
  ++shard.counts.refusals[static_cast<int>(limit)];
}

void Counters::OnDraw(v1::Mode mode, std::string_view key_id, uint64_t bytes, uint64_t items) {
  Shard& shard = ShardOfThisThread();
  const absl::MutexLock lock(shard.mutex);
  shard.counts.bytes[mode] += bytes;
  shard.counts.items[mode] += items;
  if (!key_id.empty()) shard.counts.last_used[key_id] = std::time(nullptr);
}

void Counters::OnNewKeys(const KeyRing& ring) {
  for (Shard& shard : shards_) {
    const absl::MutexLock lock(shard.mutex);
    absl::erase_if(shard.counts.last_used,
                   [&](const auto& use) { return ring.Find(use.first) == nullptr; });
  }
}

void Counters::Counts::Add(const Counts& other) {
  for (int i = 0; i < kMethods; ++i) {
    methods[i].started += other.methods[i].started;
    methods[i].seconds += other.methods[i].seconds;
    AddEach(other.methods[i].handled, methods[i].handled);
    AddEach(other.methods[i].buckets, methods[i].buckets);
  }
  AddEach(other.bytes, bytes);
  AddEach(other.items, items);
  AddEach(other.refusals, refusals);
  for (const auto& [id, time] : other.last_used) last_used[id] = std::max(last_used[id], time);
}

void Counters::ExportMethod(int method, const MethodCounts& counts, Exposition& page) {
  const google::protobuf::ServiceDescriptor& service =
      *v1::Session::descriptor()->file()->service(0);
  const google::protobuf::MethodDescriptor& rpc = *service.method(method);
  Exposition::Labels labels = {{"grpc_method", std::string(rpc.name())},
                               {"grpc_service", std::string(service.full_name())},
                               {"grpc_type", rpc.server_streaming() ? "server_stream" : "unary"}};
  page.Counter("grpc_server_started_total", "Calls started.", counts.started, labels);
  page.Histogram("grpc_server_handling_seconds", "Time from a call's start to its status.",
                 kBucketSeconds, counts.buckets, counts.seconds, labels);
  labels.insert(labels.begin(), {"grpc_code", ""});
  for (int code = 0; code < kCodes; ++code) {
    labels.front().value = kCodeNames[code];
    page.Counter("grpc_server_handled_total", "Calls finished, by status.", counts.handled[code],
                 labels);
  }
}

void Counters::Export(const KeyRing& ring, Exposition& page) const {
  Counts total;
  for (const Shard& shard : shards_) {
    const absl::MutexLock lock(shard.mutex);
    total.Add(shard.counts);
  }
  for (int method = 0; method < kMethods; ++method) {
    ExportMethod(method, total.methods[method], page);
  }
  for (const auto& [mode, name] : kModes) {
    page.Counter("randen_generated_bytes_total", "Bytes drawn by GetBytes and StreamBytes.",
                 total.bytes[mode], {{"mode", name}});
    page.Counter("randen_generated_items_total", "Indices, items, numbers and tokens drawn.",
                 total.items[mode], {{"mode", name}});
  }
  for (size_t limit = 0; limit < kSharedLimitNames.size(); ++limit) {
    page.Counter("randen_overload_refusals_total", "Calls refused at a shared limit.",
                 total.refusals[limit], {{"limit", std::string(kSharedLimitNames[limit])}});
  }
  for (const KeyRing::Entry& key : ring.entries()) {
    page.Gauge("randen_key_info", "1 for each key that this replica holds.", 1,
               {{"key_id", key.id}, {"current", key.id == ring.current_id() ? "true" : "false"}});
    page.Gauge("randen_key_last_used_timestamp_seconds",
               "When a session last drew with the key; 0 if none has since it was loaded.",
               total.last_used[key.id], {{"key_id", key.id}});
  }
}

}  // namespace randen
