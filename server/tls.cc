#include "server/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <cerrno>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/keys/printable.h"
#include "core/status_macros.h"

namespace randen {
namespace {

template <class T, auto Free>
using Owned = std::unique_ptr<T, decltype([](T* object) { Free(object); })>;
using Certificate = Owned<X509, X509_free>;
using PrivateKey = Owned<EVP_PKEY, EVP_PKEY_free>;
using Bio = Owned<BIO, BIO_free>;

// A file, and the flag that named it.
struct Source {
  template <class... Cause>
  absl::Status Error(const Cause&... cause) const {
    ERR_clear_error();
    return absl::FailedPreconditionError(
        absl::StrCat("--", flag, "=", Printable(path), ": ", cause...));
  }

  std::string_view flag;
  const std::string& path;
};

absl::StatusOr<std::string> Read(const Source& source) {
  if (source.path.empty()) return "";
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(source.path, error);
  if (error) return source.Error(error.message());
  if (size > 1 << 20) return source.Error("it is larger than 1 MiB");
  std::ifstream file(source.path, std::ios::binary);
  if (!file) return source.Error(std::generic_category().message(errno));
  std::string text(size, '\0');
  text.resize(file.read(text.data(), size).gcount());
  return text;
}

// Without this, OpenSSL would ask on the terminal.
int NoPassword(char*, int, int, void*) { return -1; }

// gRPC takes the authorities up to the first NUL, so that is what is checked.
Bio Open(const std::string& pem) { return Bio(BIO_new_mem_buf(pem.c_str(), -1)); }

absl::StatusOr<std::vector<Certificate>> ParseCertificates(const Source& source,
                                                           const std::string& pem) {
  const Bio input = Open(pem);
  std::vector<Certificate> certificates;
  while (X509* next = PEM_read_bio_X509(input.get(), nullptr, NoPassword, nullptr)) {
    certificates.emplace_back(next);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return source.Error("certificate ", certificates.size() + 1, " is damaged or cut short");
  }
  if (certificates.empty()) return source.Error("it holds no PEM certificate");
  ERR_clear_error();
  return certificates;
}

absl::Time ToTime(const ASN1_TIME* time) {
  std::tm parts = {};
  ASN1_TIME_to_tm(time, &parts);
  return absl::FromTM(parts, absl::UTCTimeZone());
}

struct Identity {
  // The chain and the key as they were checked, without whatever else their files hold.
  std::string pem;
  absl::Time expiry;
};

std::string ToPem(const std::vector<Certificate>& chain, const PrivateKey& key) {
  const Bio out(BIO_new(BIO_s_mem()));
  for (const Certificate& one : chain) PEM_write_bio_X509(out.get(), one.get());
  PEM_write_bio_PrivateKey(out.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(out.get(), &text);
  return {text, size};
}

absl::StatusOr<Identity> CheckIdentity(const Source& certificate, const std::string& chain_pem,
                                       const Source& key, const std::string& key_pem) {
  RANDEN_ASSIGN_OR_RETURN(const auto chain, ParseCertificates(certificate, chain_pem));
  X509* const leaf = chain.front().get();
  const PrivateKey secret(
      PEM_read_bio_PrivateKey(Open(key_pem).get(), nullptr, NoPassword, nullptr));
  if (secret == nullptr) return key.Error("it holds no PEM private key, or one with a password");
  if (X509_check_private_key(leaf, secret.get()) != 1) {
    return key.Error("it is not the key of the first certificate in --tls_cert");
  }
  const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_server_method()));
  bool usable = SSL_CTX_use_certificate(context.get(), leaf) == 1;
  for (size_t i = 1; usable && i < chain.size(); ++i) {
    usable = SSL_CTX_add1_chain_cert(context.get(), chain[i].get()) == 1;
  }
  if (!usable) {
    return certificate.Error(absl::NullSafeStringView(ERR_reason_error_string(ERR_get_error())));
  }
  const absl::Time first = ToTime(X509_get0_notBefore(leaf));
  const absl::Time last = ToTime(X509_get0_notAfter(leaf));
  const absl::Time now = absl::Now();
  if (now > last) return certificate.Error("it expired at ", last);
  if (now < first) return certificate.Error("it is not valid before ", first);
  return Identity{ToPem(chain, secret), last};
}

}  // namespace

absl::StatusOr<bool> Tls::Reload() {
  const Source certificate = {"tls_cert", files_.certificate}, key = {"tls_key", files_.key},
               client_ca = {"tls_client_ca", files_.client_ca};
  Pem pem;
  RANDEN_ASSIGN_OR_RETURN(pem.certificate, Read(certificate));
  RANDEN_ASSIGN_OR_RETURN(pem.key, Read(key));
  RANDEN_ASSIGN_OR_RETURN(pem.client_ca, Read(client_ca));
  if (pem == pem_) return false;

  RANDEN_ASSIGN_OR_RETURN(const Identity identity,
                          CheckIdentity(certificate, pem.certificate, key, pem.key));
  if (!files_.client_ca.empty()) {
    RANDEN_RETURN_IF_ERROR(ParseCertificates(client_ca, pem.client_ca).status());
  }
  RANDEN_RETURN_IF_ERROR(identity_.Replace(identity.pem));
  RANDEN_RETURN_IF_ERROR(client_ca_.Replace(pem.client_ca));
  pem_ = std::move(pem);
  expiry_ = absl::ToUnixSeconds(identity.expiry);
  return true;
}

std::shared_ptr<grpc::ServerCredentials> Tls::credentials() const {
  const bool mutual = !files_.client_ca.empty();
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          identity_.path(), identity_.path(), mutual ? client_ca_.path() : "",
          /*refresh_interval_sec=*/1));
  options.watch_identity_key_cert_pairs();
  if (mutual) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(options);
}

}  // namespace randen
