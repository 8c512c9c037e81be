#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "grpcpp/security/server_credentials.h"
#include "server/memory_file.h"

namespace randen {

struct TlsFiles {
  std::string certificate;
  std::string key;
  // Empty if clients need no certificate.
  std::string client_ca;
};

// The TLS material that new connections get. gRPC's file watcher takes whatever it finds and
// reports nothing, so it is shown only copies that have been checked. (Its other way to reload, a
// config fetcher, can free a certificate under a handshake.) It must outlive the gRPC server.
class Tls {
 public:
  explicit Tls(TlsFiles files) : files_(std::move(files)) {}

  // Returns whether the material changed; gRPC follows within a second. After an error the last
  // good material stays. One thread at a time.
  absl::StatusOr<bool> Reload();

  // After a Reload has succeeded.
  std::shared_ptr<grpc::ServerCredentials> credentials() const;

  // Of the certificate in use, in Unix seconds. Thread-safe.
  int64_t expiry() const { return expiry_; }

 private:
  struct Pem {
    bool operator==(const Pem&) const = default;
    std::string certificate;
    std::string key;
    std::string client_ca;
  };

  const TlsFiles files_;
  std::optional<Pem> pem_;
  // The chain and its key share a file, so that they change together.
  MemoryFile identity_;
  MemoryFile client_ca_;
  std::atomic<int64_t> expiry_ = 0;
};

}  // namespace randen
