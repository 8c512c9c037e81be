#include "client/cpp/channel.h"

#include <grpcpp/grpcpp.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// gRPC reports a wrong file only as a connection that fails.
absl::StatusOr<std::string> ReadPem(const std::filesystem::path& path, std::string_view label) {
  if (path.empty()) return "";
  const std::string name = absl::StrCat("TLS file ", absl::Utf8SafeCHexEscape(path.native()));
  const std::ifstream file(path);
  if (!file) return absl::ErrnoToStatus(errno, name);
  std::ostringstream text;
  text << file.rdbuf();
  if (!absl::StrContains(text.view(), absl::StrCat(label, "-----"))) {
    return absl::InvalidArgumentError(absl::StrCat(name, " holds no ", label, " in PEM form"));
  }
  return std::move(text).str();
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Credentials(
    const std::optional<TlsFiles>& tls) {
  if (!tls) return grpc::InsecureChannelCredentials();
  if (tls->cert.empty() != tls->key.empty()) {
    return absl::InvalidArgumentError("mutual TLS takes both a certificate and its key");
  }
  grpc::SslCredentialsOptions options;
  RANDEN_ASSIGN_OR_RETURN(options.pem_root_certs, ReadPem(tls->ca, "CERTIFICATE"));
  RANDEN_ASSIGN_OR_RETURN(options.pem_cert_chain, ReadPem(tls->cert, "CERTIFICATE"));
  RANDEN_ASSIGN_OR_RETURN(options.pem_private_key, ReadPem(tls->key, "PRIVATE KEY"));
  return grpc::SslCredentials(options);
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(std::string_view address,
                                                           const std::optional<TlsFiles>& tls) {
  // gRPC would look a socket's bare path up in the DNS, and take a bare host to mean port 443.
  if (!absl::StrContains(address, ':')) {
    return absl::InvalidArgumentError(absl::StrCat("the address \"",
                                                   absl::Utf8SafeCHexEscape(address),
                                                   "\" is neither unix:PATH nor HOST:PORT"));
  }
  RANDEN_ASSIGN_OR_RETURN(const auto credentials, Credentials(tls));
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // The client retries by itself, and gRPC's own layer costs time on every call.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  return grpc::CreateCustomChannel(std::string(address), credentials, arguments);
}

}  // namespace randen
