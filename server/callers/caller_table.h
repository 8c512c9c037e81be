#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "core/keys/key_ring.h"
#include "core/requests/drawer.h"
#include "server/callers/identity.h"

namespace randen {

// What the daemon's flags say about callers.
struct CallerOptions {
  // Empty if there is no callers file.
  std::string file;
  // Empty if no keys are mounted.
  std::string key_directory;
  // For a caller whose entry names no policy.
  SessionPolicy sessions = SessionPolicy::kAll;
  std::vector<std::string> socket_paths;
  bool mutual_tls = false;
};

// What one caller may do.
struct CallerGrant {
  // Fit for a metric's label and for the log.
  std::string name;
  SessionPolicy sessions = SessionPolicy::kAll;
  // 0 means no limit.
  uint32_t max_connections = 0;
  uint64_t work_per_second = 0;
  // Empty if the caller has no keys.
  std::string key_directory;
  // Never null. It is the same object for as long as the keys are the same.
  std::shared_ptr<const KeyRing> keys;
  // Whether the last read of the directory failed, so that `keys` are the last good ones, or none.
  bool keys_failing = false;
};

// Who may call, at one moment. Once it is shared it is immutable, so any thread may read it.
class CallerTable {
 public:
  static constexpr size_t kMaxFileBytes = 1 << 20;
  static constexpr size_t kMaxCallers = 5000;

  // A table that refuses everybody.
  CallerTable() = default;

  // The table of a daemon with no callers file: everybody is the caller `default`.
  static CallerTable ForEverybody(const CallerOptions& options);

  // Parses and checks a callers file's contents. It reads no keys.
  static absl::StatusOr<CallerTable> Parse(std::string_view json, const CallerOptions& options);

  std::span<const CallerGrant> grants() const { return grants_; }
  std::span<CallerGrant> grants() { return grants_; }

  // Both give UNAUTHENTICATED unless exactly one caller fits. The message names no caller, so a
  // client may see it. A grant lives as long as its table.
  //
  // The names are the subject alternative names of a certificate that has been verified.
  absl::StatusOr<const CallerGrant*> ForCertificate(std::span<const std::string> uris,
                                                    std::span<const std::string> dns_names) const;
  // `path` is one of CallerOptions::socket_paths.
  absl::StatusOr<const CallerGrant*> ForSocket(std::string_view path) const;

 private:
  // Gives the identity to the last of the grants.
  absl::Status AddIdentity(std::string_view text, const CallerOptions& options);

  std::vector<CallerGrant> grants_;
  // Positions in `grants_`.
  absl::flat_hash_map<Identity, size_t> owners_;
  bool admits_everybody_ = false;
};

}  // namespace randen
