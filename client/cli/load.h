// Keeps a daemon busy with one request, at as little cost to this process as gRPC allows: the
// request is encoded once, replies are not parsed, and one thread drives every call.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/cpp/channel.h"

namespace randen::cli {

// Keeps any number of times in constant memory, to within 1%.
class Latencies {
 public:
  void Add(double seconds);
  // The time that this fraction of them doesn't exceed. 0 if there are none.
  double Quantile(double fraction) const;

 private:
  std::vector<uint64_t> counts_;
  uint64_t total_ = 0;
};

struct Load {
  // Of RandomService, such as "GetBytes".
  std::string method;
  std::string request;
  bool streaming = false;
  uint64_t in_flight = 1;
  // No call starts past either limit.
  absl::Duration duration;
  uint64_t most_calls = 0;
  // The longest wait for any reply.
  absl::Duration timeout;
};

struct LoadResult {
  uint64_t calls = 0;
  // Calls that got RESOURCE_EXHAUSTED. They count nowhere else.
  uint64_t refused = 0;
  uint64_t reply_bytes = 0;
  double seconds = 0;
  double cpu_seconds = 0;
  Latencies latencies;
};

// Any other error of a call ends the run, and is returned.
absl::StatusOr<LoadResult> RunLoad(const std::shared_ptr<grpc::Channel>& channel, const Load& load);

}  // namespace randen::cli
