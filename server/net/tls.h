#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "server/metrics/metrics.h"
#include "server/net/openssl.h"

namespace randen {

// The paths that the --tls_* flags give, or what those files hold.
struct ServerTlsFiles {
  bool operator==(const ServerTlsFiles&) const = default;

  std::string certificate;
  std::string key;
  // Empty if clients need no certificate.
  std::string client_ca;
};

// The certificate that a client showed, after the handshake has verified it.
struct ClientCertificate {
  // Empty if the client was asked for none.
  static std::optional<ClientCertificate> Of(const SSL& session);

  std::vector<std::string> uris;
  std::vector<std::string> dns_names;
  // Whether it may sign certificates or revocation lists.
  bool can_sign;
  // Of the first in its chain to expire.
  absl::Time expiry;
  // The one in --tls_client_ca that its chain ends in.
  openssl::Certificate authority;
};

// The TLS material that new connections get. Thread-safe, but for Reload.
class Tls {
 public:
  explicit Tls(ServerTlsFiles paths) : paths_(std::move(paths)) {}

  // Returns whether the material changed. After an error the last good material stays. The rest may
  // be called once this has succeeded.
  absl::StatusOr<bool> Reload();

  // Null if there is no memory.
  openssl::Session NewSession(bool http2) const;

  // An error once no client could connect, since the certificate or every authority has expired.
  absl::Status CheckUsable(absl::Time now) const;

  // An error once the certificate has expired, or its authority has been removed.
  absl::Status CheckStillTrusted(const ClientCertificate& client, absl::Time now) const;

  void Export(Metrics& metrics) const;

 private:
  struct Material {
    openssl::Context context;
    std::vector<openssl::Certificate> authorities;
    absl::Time start;
    absl::Time expiry;
    // Of the last to expire.
    absl::Time authorities_start;
    absl::Time authorities_expiry = absl::InfiniteFuture();
  };

  absl::StatusOr<bool> ReloadWith(const std::string& client_ca);
  void Adopt(ServerTlsFiles pem, Material material);
  absl::StatusOr<Material> Load(const ServerTlsFiles& pem) const;
  absl::Status CheckUsable(const Material& material, absl::Time now) const;
  std::shared_ptr<const Material> material() const;

  const ServerTlsFiles paths_;
  std::optional<ServerTlsFiles> pem_;
  mutable absl::Mutex mutex_;
  std::shared_ptr<const Material> material_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace randen
