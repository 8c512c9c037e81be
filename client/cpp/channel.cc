#include "client/cpp/channel.h"

#include <grpcpp/grpcpp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <string>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/keys/printable.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// gRPC reports a wrong file only as a connection that fails.
absl::Status CheckPem(const std::filesystem::path& path, std::string_view label) {
  if (path.empty()) return absl::OkStatus();
  const std::string name = absl::StrCat("TLS file ", Printable(path.native()));
  const std::ifstream file(path);
  if (!file) return absl::ErrnoToStatus(errno, name);
  if (std::error_code unused; !std::filesystem::is_regular_file(path, unused)) {
    return absl::InvalidArgumentError(absl::StrCat(name, " is not a regular file"));
  }
  std::ostringstream text;
  text << file.rdbuf();
  if (absl::StrContains(text.view(), absl::StrCat(label, "-----"))) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(name, " holds no ", label, " in PEM form"));
}

absl::Status CheckKeyFitsCertificate(const TlsFiles& tls) {
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_client_method()),
                                                             SSL_CTX_free);
  // Without this callback, OpenSSL would ask for a password on the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
  const bool fits =
      SSL_CTX_use_certificate_chain_file(context.get(), tls.cert.c_str()) == 1 &&
      SSL_CTX_use_PrivateKey_file(context.get(), tls.key.c_str(), SSL_FILETYPE_PEM) == 1 &&
      SSL_CTX_check_private_key(context.get()) == 1;
  ERR_clear_error();
  if (fits) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("TLS file ", Printable(tls.key.native()),
                                                 " has a password, or is not the key of ",
                                                 Printable(tls.cert.native())));
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Credentials(
    const std::optional<TlsFiles>& tls) {
  if (!tls) return grpc::InsecureChannelCredentials();
  if (tls->cert.empty() != tls->key.empty()) {
    return absl::InvalidArgumentError("mutual TLS takes both a certificate and its key");
  }
  RANDEN_RETURN_IF_ERROR(CheckPem(tls->ca, "CERTIFICATE"));
  RANDEN_RETURN_IF_ERROR(CheckPem(tls->cert, "CERTIFICATE"));
  RANDEN_RETURN_IF_ERROR(CheckPem(tls->key, "PRIVATE KEY"));
  if (!tls->cert.empty()) RANDEN_RETURN_IF_ERROR(CheckKeyFitsCertificate(*tls));
  if (tls->ca.empty() && tls->cert.empty()) return grpc::SslCredentials({});
  grpc::experimental::TlsChannelCredentialsOptions options;
  // The gRPC of the Arm packages lacks the calls that replace these.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
  options.set_certificate_provider(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          tls->key, tls->cert, tls->ca, /*refresh_interval_sec=*/1));
  if (!tls->ca.empty()) options.watch_root_certs();
  if (!tls->cert.empty()) options.watch_identity_key_cert_pairs();
#pragma clang diagnostic pop
  return grpc::experimental::TlsCredentials(options);
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(std::string_view address,
                                                           const ConnectOptions& options) {
  // gRPC would look a URL or a socket's bare path up in the DNS, and take a bare host to mean port
  // 443.
  if (!absl::StrContains(address, ':') || address.starts_with("http://") ||
      address.starts_with("https://")) {
    return absl::InvalidArgumentError(absl::StrCat("the address \"", Printable(address),
                                                   "\" is neither unix:PATH nor HOST:PORT"));
  }
  RANDEN_ASSIGN_OR_RETURN(const auto credentials, Credentials(options.tls));
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // The client retries by itself, and gRPC's own layer costs time on every call.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A server whose machine has died sends no reset, and TCP would wait a quarter of an hour.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  // While another kind of ping is in flight, gRPC sends no keepalive and uses this timeout.
  arguments.SetInt("grpc.http2.ping_timeout_ms", 10'000);
  if (options.round_robin) {
    arguments.SetServiceConfigJSON(
        R"({"loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": ""}})");
  }
  return grpc::CreateCustomChannel(std::string(address), credentials, arguments);
}

}  // namespace randen
