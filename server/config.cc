#include "server/config.h"

#include <algorithm>
#include <charconv>
#include <string_view>
#include <utility>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/flags/usage_config.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/keys/printable.h"
#include "core/randen/dispatch.h"
#include "core/status_macros.h"
#include "core/version.h"
#include "server/log.h"
#include "server/process.h"

namespace randen {

// A path that may not be empty: an unset shell variable must not turn a protection off.
struct PathFlag {
  friend bool AbslParseFlag(std::string_view text, PathFlag* flag, std::string* error) {
    flag->path = text;
    if (text.empty()) *error = "give a path, or leave the flag out";
    return !text.empty();
  }
  friend std::string AbslUnparseFlag(const PathFlag& flag) { return flag.path; }

  std::string path;
};

}  // namespace randen

ABSL_FLAG(std::vector<std::string>, listen, {"127.0.0.1:7310"},
          "Where to serve gRPC: unix:PATH or HOST:PORT, or several with commas. With --keys or "
          "beyond loopback, TCP takes --tls_client_ca or --allow_unauthenticated");
ABSL_FLAG(std::vector<std::string>, listen_http, {},
          "Where to serve the unary calls as JSON over HTTP/1.1, by the rules of --listen");
ABSL_FLAG(std::string, socket_mode, "0660", "Permissions of Unix sockets, in octal");
ABSL_FLAG(std::string, metrics, "127.0.0.1:7311",
          "HOST:PORT for /metrics, /healthz and /readyz; empty turns them off");
ABSL_FLAG(randen::PathFlag, keys, {},
          "Directory of keys, read again while running. The file `current` is today's key");
ABSL_FLAG(randen::PathFlag, callers, {},
          "JSON file of who may call, with which keys and quotas, read again while running");
ABSL_FLAG(std::string, sessions, "all", "Which sessions to allow: all, keyed or off");
ABSL_FLAG(std::string, kernel, "auto", "auto, portable, aesni, vaes256, vaes512, armv8 or power8");
ABSL_FLAG(randen::PathFlag, tls_cert, {},
          "PEM certificate chain for TLS on TCP addresses, read again while running");
ABSL_FLAG(randen::PathFlag, tls_key, {}, "PEM private key of --tls_cert");
ABSL_FLAG(randen::PathFlag, tls_client_ca, {},
          "PEM certificates of the authorities, one of which must have signed each client's");
ABSL_FLAG(bool, allow_unauthenticated, false,
          "Serve TCP without client certificates, although there are --keys or the address is "
          "beyond loopback. Whoever reaches the port can then draw any keyed session");
ABSL_FLAG(std::string, memory, "256M",
          "What the process may use, as 512M or 2G. The cap on connections follows from it");
ABSL_FLAG(std::optional<uint32_t>, max_connections, std::nullopt,
          "A lower cap on connections than --memory gives");
ABSL_FLAG(absl::Duration, stall_timeout, absl::Seconds(30),
          "End a request that doesn't arrive, or a connection that reads nothing, after this long");
ABSL_FLAG(std::optional<int>, loops, std::nullopt,
          "Threads for connections and small calls, 1 to 64. The default follows the CPUs");
ABSL_FLAG(std::optional<int>, workers, std::nullopt,
          "Low-priority threads for costly calls, 1 to 64. The default follows the CPUs");
ABSL_FLAG(absl::Duration, max_connection_age, absl::InfiniteDuration(),
          "Ask clients to reconnect after this long, which spreads them over replicas");
ABSL_FLAG(absl::Duration, shutdown_delay, absl::ZeroDuration(),
          "After SIGTERM, keep serving, but unready, for this long");
ABSL_FLAG(absl::Duration, shutdown_timeout, absl::Seconds(10),
          "After that delay, finish the calls in progress and exit within this long");
ABSL_FLAG(randen::LogFormat, log_format, randen::LogFormat::kText, "text or json");

namespace randen {
namespace {

absl::Status FlagError(std::string_view flag, std::string_view value, std::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("--", flag, "=", Printable(value), ": ", cause));
}

absl::StatusOr<absl::Duration> DurationFrom(const absl::Flag<absl::Duration>& flag,
                                            absl::Duration least) {
  const absl::Duration value = absl::GetFlag(flag);
  if (value >= least && value <= absl::Hours(24 * 7)) return value;
  return FlagError(flag.Name(), absl::FormatDuration(value),
                   absl::StrCat("it must be from ", absl::FormatDuration(least), " to 168h"));
}

absl::StatusOr<std::optional<ServerTlsFiles>> ParseTls() {
  ServerTlsFiles files;
  files.certificate = absl::GetFlag(FLAGS_tls_cert).path;
  files.key = absl::GetFlag(FLAGS_tls_key).path;
  files.client_ca = absl::GetFlag(FLAGS_tls_client_ca).path;
  if (!files.certificate.empty() && !files.key.empty()) return files;
  if (files.certificate.empty() && files.key.empty() && files.client_ca.empty()) {
    return std::nullopt;
  }
  return absl::InvalidArgumentError("TLS takes both --tls_cert and --tls_key");
}

absl::Status AddListener(std::string_view address, bool http, Config& config) {
  const char* const flag = http ? "listen_http" : "listen";
  if (std::string_view path = address; absl::ConsumePrefix(&path, "unix:")) {
    // gRPC's clients also write unix:///absolute/path.
    if (path.starts_with("///")) path.remove_prefix(2);
    if (path.empty()) return FlagError(flag, address, "the path is empty");
    if (path.starts_with("//") || path.find_first_of("%?#") != path.npos) {
      return FlagError(flag, address, "gRPC would read the path as a URL: no %, ?, # or //");
    }
    config.callers.socket_paths.emplace_back(path);
    config.listeners.push_back({.path = std::string(path), .http = http});
    return absl::OkStatus();
  }
  const absl::StatusOr<std::vector<TcpAddress>> resolved = TcpAddress::Resolve(address);
  if (!resolved.ok()) return FlagError(flag, address, resolved.status().message());
  const bool mutual_tls = config.callers.mutual_tls;
  if (!mutual_tls && !config.callers.file.empty()) {
    return FlagError(flag, address,
                     "with --callers, only a client certificate (--tls_client_ca) or a socket "
                     "(unix:randend.sock) can tell who is calling");
  }
  const bool loopback = std::ranges::all_of(*resolved, &TcpAddress::IsLoopback);
  config.open_port |= !mutual_tls && (!loopback || !config.callers.key_directory.empty());
  if (config.open_port && !absl::GetFlag(FLAGS_allow_unauthenticated)) {
    const std::string cause =
        loopback
            ? absl::StrCat("every user of this machine could draw with the keys. Use a socket (--",
                           flag, "=unix:randend.sock), ")
            : "beyond loopback, ";
    return FlagError(flag, address,
                     cause +
                         "require client certificates (--tls_cert, --tls_key and "
                         "--tls_client_ca), or pass --allow_unauthenticated");
  }
  for (const TcpAddress& tcp : *resolved) config.listeners.push_back({.tcp = tcp, .http = http});
  return absl::OkStatus();
}

absl::Status ParseAddresses(Config& config) {
  RANDEN_ASSIGN_OR_RETURN(config.tls, ParseTls());
  config.callers.mutual_tls = config.tls && !config.tls->client_ca.empty();
  const std::vector<std::string> addresses = absl::GetFlag(FLAGS_listen);
  if (addresses.empty()) return FlagError("listen", "", "give unix:PATH or HOST:PORT");
  for (const bool http : {false, true}) {
    for (const std::string& address : http ? absl::GetFlag(FLAGS_listen_http) : addresses) {
      RANDEN_RETURN_IF_ERROR(AddListener(address, http, config));
    }
  }
  if (config.tls && config.listeners.size() == config.callers.socket_paths.size()) {
    return absl::InvalidArgumentError("TLS is for TCP, but --listen has only Unix sockets");
  }
  if (const std::string metrics = absl::GetFlag(FLAGS_metrics); !metrics.empty()) {
    const absl::StatusOr<std::vector<TcpAddress>> resolved = TcpAddress::Resolve(metrics);
    if (!resolved.ok()) return FlagError("metrics", metrics, resolved.status().message());
    config.metrics = resolved->front();
  }
  return absl::OkStatus();
}

absl::StatusOr<mode_t> ParseSocketMode() {
  const std::string text = absl::GetFlag(FLAGS_socket_mode);
  mode_t mode = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), mode, 8);
  if (error == std::errc() && end == text.data() + text.size() && mode <= 0777) return mode;
  return FlagError("socket_mode", text, "it must be octal, from 0 to 0777");
}

absl::StatusOr<SessionPolicy> ParseSessions(bool has_keys) {
  const std::string text = absl::GetFlag(FLAGS_sessions);
  if (text == "all") return SessionPolicy::kAll;
  if (text == "off") return SessionPolicy::kOff;
  if (text != "keyed") return FlagError("sessions", text, "it must be all, keyed or off");
  if (!has_keys) return FlagError("sessions", text, "it takes --keys");
  return SessionPolicy::kKeyed;
}

// Units are powers of 1,024, so 512M, 512MB and Kubernetes' 512Mi are all the same.
absl::StatusOr<MemoryPlan> ParseMemory() {
  const std::string text = absl::GetFlag(FLAGS_memory);
  const std::string upper = absl::AsciiStrToUpper(text);
  std::string_view number = absl::StripSuffix(absl::StripSuffix(upper, "B"), "I");
  double bytes = 0, unit = 1;
  for (const auto& [suffix, size] : {std::pair("K", 0x1p10), {"M", 0x1p20}, {"G", 0x1p30}}) {
    if (unit == 1 && absl::ConsumeSuffix(&number, suffix)) unit = size;
  }
  if (!absl::SimpleAtod(number, &bytes) || !(bytes >= 0 && bytes * unit <= 0x1p40)) {
    return FlagError("memory", text, "it must be a size such as 512M or 2G, up to 1024G");
  }
  const absl::StatusOr<MemoryPlan> plan = MemoryPlan::For(bytes * unit);
  return plan.ok() ? plan : FlagError("memory", text, plan.status().message());
}

// One thread for each CPU. Each uses some memory that no budget counts, so a daemon with little
// memory has few.
absl::StatusOr<int> ParseThreads(const absl::Flag<std::optional<int>>& flag, uint64_t memory) {
  const int threads =
      absl::GetFlag(flag).value_or(std::min<uint64_t>({UsableCpus(), memory / (32 * kMiB), 64}));
  if (threads >= 1 && threads <= 64) return threads;
  return FlagError(flag.Name(), absl::StrCat(threads), "it must be from 1 to 64");
}

absl::Status ParseLimits(Config& config) {
  RANDEN_ASSIGN_OR_RETURN(config.memory, ParseMemory());
  RANDEN_ASSIGN_OR_RETURN(config.loops, ParseThreads(FLAGS_loops, config.memory.total));
  RANDEN_ASSIGN_OR_RETURN(config.workers, ParseThreads(FLAGS_workers, config.memory.total));
  const uint64_t most = config.memory.max_connections;
  config.max_connections = absl::GetFlag(FLAGS_max_connections).value_or(most);
  if (config.max_connections < 1 || config.max_connections > most) {
    return FlagError("max_connections", absl::StrCat(config.max_connections),
                     absl::StrCat("it must be from 1 to ", most, "; more takes more --memory"));
  }
  RANDEN_ASSIGN_OR_RETURN(const absl::Duration stall,
                          DurationFrom(FLAGS_stall_timeout, absl::Seconds(3)));
  config.stall_seconds = absl::ToInt64Seconds(stall);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Config> ParseFlags(int argc, char** argv) {
  absl::SetProgramUsageMessage("serves randomness over gRPC. See docs/operations.md.");
  absl::SetFlagsUsageConfig({
      .contains_help_flags = [](std::string_view file) { return file == __FILE__; },
      .version_string = [] { return absl::StrCat("randend ", kVersion, "\n"); },
  });
  const std::vector<char*> rest = absl::ParseCommandLine(argc, argv);
  SetLogFormat(absl::GetFlag(FLAGS_log_format));
  if (rest.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("unexpected argument ", Printable(rest[1]), "; randend takes only flags"));
  }

  Config config = {};
  config.callers.file = absl::GetFlag(FLAGS_callers).path;
  config.callers.key_directory = absl::GetFlag(FLAGS_keys).path;
  RANDEN_RETURN_IF_ERROR(ParseAddresses(config));
  RANDEN_ASSIGN_OR_RETURN(config.socket_mode, ParseSocketMode());
  RANDEN_ASSIGN_OR_RETURN(config.callers.sessions,
                          ParseSessions(!config.callers.key_directory.empty()));
  RANDEN_ASSIGN_OR_RETURN(config.kernel, FindKernel(absl::GetFlag(FLAGS_kernel)));
  RANDEN_RETURN_IF_ERROR(ParseLimits(config));
  config.max_connection_age = absl::GetFlag(FLAGS_max_connection_age);
  if (config.max_connection_age != absl::InfiniteDuration()) {
    RANDEN_RETURN_IF_ERROR(DurationFrom(FLAGS_max_connection_age, absl::Seconds(1)).status());
  }
  RANDEN_ASSIGN_OR_RETURN(config.shutdown_delay,
                          DurationFrom(FLAGS_shutdown_delay, absl::ZeroDuration()));
  RANDEN_ASSIGN_OR_RETURN(config.shutdown_timeout,
                          DurationFrom(FLAGS_shutdown_timeout, absl::Milliseconds(100)));
  return config;
}

}  // namespace randen
