#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "grpc/credentials.h"
#include "grpcpp/security/server_credentials.h"

namespace randen {

struct TlsFiles {
  std::string certificate;
  std::string key;
  // Empty if clients need no certificate.
  std::string client_ca;
};

// The TLS material that new connections get. Unlike gRPC's file watcher, it hands out only what it
// has checked, and tells when the files are bad. Thread-safe. It must outlive the gRPC server.
class Tls {
 public:
  explicit Tls(TlsFiles files) : files_(std::move(files)) {}

  // Returns whether the material changed. After an error the last good material stays.
  absl::StatusOr<bool> Reload();

  // For one listening address, after a Reload has succeeded.
  std::shared_ptr<grpc::ServerCredentials> NewCredentials();

  // Of the certificate in use, in Unix seconds.
  int64_t expiry() const;

 private:
  struct Pem {
    bool operator==(const Pem&) const = default;
    std::string certificate;
    std::string key;
    std::string client_ca;
  };

  struct Listener {
    const Tls* tls;
    uint64_t version_seen;
  };

  static grpc_ssl_certificate_config_reload_status OnHandshake(
      void* listener, grpc_ssl_server_certificate_config** config);

  const TlsFiles files_;
  mutable absl::Mutex mutex_;
  Pem pem_ ABSL_GUARDED_BY(mutex_);
  int64_t expiry_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t version_ ABSL_GUARDED_BY(mutex_) = 0;
  std::deque<Listener> listeners_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace randen
