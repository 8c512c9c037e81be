#include "server/net/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/keys/printable.h"
#include "core/status_macros.h"

namespace randen {
namespace {

using openssl::Bio;
using openssl::Certificate;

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

Bio Open(const std::string& pem) { return Bio(BIO_new_mem_buf(pem.data(), pem.size())); }

// Whether the text was cut in a line that begins a block, which OpenSSL would take for a comment.
bool EndsInMarker(std::string_view pem) {
  pem = absl::StripTrailingAsciiWhitespace(pem);
  const std::string_view line = pem.substr(pem.rfind('\n') + 1);
  return line.starts_with('-') && !line.starts_with("-----END ");
}

absl::StatusOr<std::vector<Certificate>> ParseCertificates(const Source& source,
                                                           const std::string& pem) {
  const Bio input = Open(pem);
  std::vector<Certificate> certificates;
  while (X509* next = PEM_read_bio_X509(input.get(), nullptr, NoPassword, nullptr)) {
    certificates.emplace_back(next);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE || EndsInMarker(pem)) {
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

absl::Time StartOf(const X509* certificate) { return ToTime(X509_get0_notBefore(certificate)); }
absl::Time ExpiryOf(const X509* certificate) { return ToTime(X509_get0_notAfter(certificate)); }

// The protocols of a port, as ALPN lists them. The gRPC port takes HTTP/1.1 only to say in it that
// this is the wrong port.
constexpr char kGrpcProtocols[] = "\002h2\010http/1.1";
constexpr char kHttpProtocols[] = "\010http/1.1\010http/1.0";

int ChooseProtocol(SSL* session, const uint8_t** chosen, uint8_t* chosen_size,
                   const uint8_t* offered, unsigned offered_size, void*) {
  const std::string_view ours = static_cast<const char*>(SSL_get_app_data(session));
  const int found = SSL_select_next_proto(const_cast<uint8_t**>(chosen), chosen_size,
                                          reinterpret_cast<const uint8_t*>(ours.data()),
                                          ours.size(), offered, offered_size);
  return found == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

openssl::Context NewContext() {
  openssl::Context owner(SSL_CTX_new(TLS_server_method()));
  SSL_CTX* const context = owner.get();
  // What HTTP/2 requires of TLS 1.2 (RFC 9113, 9.2).
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION);
  SSL_CTX_set_alpn_select_cb(context, ChooseProtocol, nullptr);
  // No session is resumed, so each connection's certificate is verified against today's files.
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  // HTTP notices by itself if it is cut short.
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_CLEANSE_PLAINTEXT);
  // An idle connection holds no buffers, and a stranger's handshake little.
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_max_cert_list(context, 32 << 10);
  SSL_CTX_set_read_ahead(context, 1);
  return owner;
}

void RequireClientCertificates(SSL_CTX* context, const std::vector<Certificate>& authorities) {
  X509_STORE* const store = SSL_CTX_get_cert_store(context);
  for (const Certificate& authority : authorities) X509_STORE_add_cert(store, authority.get());
  // An intermediate may be trusted without its root, and so without its siblings.
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
}

void ReadNames(const X509* certificate, ClientCertificate& client) {
  const openssl::Names names(static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)));
  for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
    const GENERAL_NAME& name = *sk_GENERAL_NAME_value(names.get(), i);
    if (name.type != GEN_URI && name.type != GEN_DNS) continue;
    // With its length, so that a NUL can't make one name pass for another.
    (name.type == GEN_URI ? client.uris : client.dns_names)
        .emplace_back(reinterpret_cast<const char*>(ASN1_STRING_get0_data(name.d.ia5)),
                      ASN1_STRING_length(name.d.ia5));
  }
}

}  // namespace

std::optional<ClientCertificate> ClientCertificate::Of(const SSL& session) {
  const STACK_OF(X509)* const chain = SSL_get0_verified_chain(&session);
  const int length = sk_X509_num(chain);
  if (length <= 0) return std::nullopt;
  X509* const leaf = sk_X509_value(chain, 0);
  const uint32_t flags = X509_get_extension_flags(leaf);
  const uint32_t usage = (flags & EXFLAG_KUSAGE) != 0 ? X509_get_key_usage(leaf) : 0;
  ClientCertificate client = {
      .can_sign = (flags & EXFLAG_CA) != 0 || (usage & (KU_KEY_CERT_SIGN | KU_CRL_SIGN)) != 0,
      .expiry = absl::InfiniteFuture()};
  ReadNames(leaf, client);
  for (int i = 0; i < length; ++i) {
    client.expiry = std::min(client.expiry, ExpiryOf(sk_X509_value(chain, i)));
  }
  client.authority.reset(sk_X509_value(chain, length - 1));
  X509_up_ref(client.authority.get());
  return client;
}

absl::StatusOr<Tls::Material> Tls::Load(const ServerTlsFiles& pem) const {
  const Source certificate = {"tls_cert", paths_.certificate}, key = {"tls_key", paths_.key};
  RANDEN_ASSIGN_OR_RETURN(const auto chain, ParseCertificates(certificate, pem.certificate));
  X509* const leaf = chain.front().get();
  const openssl::PrivateKey secret(
      PEM_read_bio_PrivateKey(Open(pem.key).get(), nullptr, NoPassword, nullptr));
  if (secret == nullptr) return key.Error("it holds no PEM private key, or one with a password");
  if (X509_check_private_key(leaf, secret.get()) != 1) {
    return key.Error("it is not the key of the first certificate in --tls_cert");
  }

  Material material = {.context = NewContext(), .start = StartOf(leaf), .expiry = ExpiryOf(leaf)};
  SSL_CTX* const context = material.context.get();
  bool usable = SSL_CTX_use_certificate(context, leaf) == 1 &&
                SSL_CTX_use_PrivateKey(context, secret.get()) == 1;
  for (size_t i = 1; usable && i < chain.size(); ++i) {
    usable = SSL_CTX_add1_chain_cert(context, chain[i].get()) == 1;
  }
  if (!usable) {
    return certificate.Error(absl::NullSafeStringView(ERR_reason_error_string(ERR_get_error())));
  }
  if (paths_.client_ca.empty()) return material;

  RANDEN_ASSIGN_OR_RETURN(material.authorities,
                          ParseCertificates({"tls_client_ca", paths_.client_ca}, pem.client_ca));
  RequireClientCertificates(context, material.authorities);
  const Certificate& last = *std::ranges::max_element(
      material.authorities, {}, [](const Certificate& one) { return ExpiryOf(one.get()); });
  material.authorities_start = StartOf(last.get());
  material.authorities_expiry = ExpiryOf(last.get());
  return material;
}

absl::StatusOr<bool> Tls::Reload() {
  RANDEN_ASSIGN_OR_RETURN(const std::string client_ca, Read({"tls_client_ca", paths_.client_ca}));
  const absl::StatusOr<bool> changed = ReloadWith(client_ca);
  if (changed.ok() || !pem_ || pem_->client_ca == client_ca) return changed;
  // A fault in the server's own files must not keep a removed authority trusted.
  ServerTlsFiles pem = {pem_->certificate, pem_->key, client_ca};
  absl::StatusOr<Material> material = Load(pem);
  if (material.ok() && absl::Now() < material->authorities_expiry) {
    Adopt(std::move(pem), *std::move(material));
  }
  return changed;
}

absl::StatusOr<bool> Tls::ReloadWith(const std::string& client_ca) {
  ServerTlsFiles pem = {.client_ca = client_ca};
  RANDEN_ASSIGN_OR_RETURN(pem.certificate, Read({"tls_cert", paths_.certificate}));
  RANDEN_ASSIGN_OR_RETURN(pem.key, Read({"tls_key", paths_.key}));
  if (pem == pem_) return false;
  RANDEN_ASSIGN_OR_RETURN(Material material, Load(pem));
  RANDEN_RETURN_IF_ERROR(CheckUsable(material, absl::Now()));
  Adopt(std::move(pem), std::move(material));
  return true;
}

void Tls::Adopt(ServerTlsFiles pem, Material material) {
  pem_ = std::move(pem);
  const absl::MutexLock lock(mutex_);
  material_ = std::make_shared<const Material>(std::move(material));
}

std::shared_ptr<const Tls::Material> Tls::material() const {
  const absl::MutexLock lock(mutex_);
  return material_;
}

openssl::Session Tls::NewSession(bool http2) const {
  openssl::Session session(SSL_new(material()->context.get()));
  if (session)
    SSL_set_app_data(session.get(), const_cast<char*>(http2 ? kGrpcProtocols : kHttpProtocols));
  return session;
}

absl::Status Tls::CheckUsable(absl::Time now) const { return CheckUsable(*material(), now); }

absl::Status Tls::CheckUsable(const Material& material, absl::Time now) const {
  const Source certificate = {"tls_cert", paths_.certificate};
  if (now > material.expiry) return certificate.Error("it expired at ", material.expiry);
  if (now < material.start) return certificate.Error("it is not valid before ", material.start);
  if (now <= material.authorities_expiry) return absl::OkStatus();
  return Source{"tls_client_ca", paths_.client_ca}.Error("its last authority expired at ",
                                                         material.authorities_expiry);
}

absl::Status Tls::CheckStillTrusted(const ClientCertificate& client, absl::Time now) const {
  if (now > client.expiry) return absl::UnauthenticatedError("the certificate has expired");
  // An authority may be issued again, with the same name and key.
  const auto is_its = [its = client.authority.get()](const Certificate& listed) {
    if (listed.get() == its) return true;
    return X509_subject_name_cmp(listed.get(), its) == 0 &&
           EVP_PKEY_eq(X509_get0_pubkey(listed.get()), X509_get0_pubkey(its)) == 1;
  };
  if (std::ranges::any_of(material()->authorities, is_its)) return absl::OkStatus();
  return absl::UnauthenticatedError("the certificate's authority was removed");
}

void Tls::Export(Metrics& metrics) const {
  const auto sample = [&](const char* name, const char* help, absl::Time Material::* time) {
    metrics.SampleGauge(name, help,
                        [this, time] { return absl::ToUnixSeconds(*material().*time); });
  };
  sample("randen_tls_certificate_start_timestamp_seconds",
         "When the certificate in use became valid.", &Material::start);
  sample("randen_tls_certificate_expiry_timestamp_seconds", "When the certificate in use expires.",
         &Material::expiry);
  if (paths_.client_ca.empty()) return;
  sample("randen_tls_client_ca_start_timestamp_seconds",
         "When the last of the clients' authorities to expire became valid.",
         &Material::authorities_start);
  sample("randen_tls_client_ca_expiry_timestamp_seconds",
         "When the last of the clients' authorities expires.", &Material::authorities_expiry);
}

}  // namespace randen
