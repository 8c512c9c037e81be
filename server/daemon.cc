#include "server/daemon.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "core/engine/entropy.h"
#include "core/engine/self_test.h"
#include "core/status_macros.h"
#include "core/version.h"
#include "server/http/connect_protocol.h"
#include "server/log.h"

namespace randen {
namespace {

absl::Status ProbeEntropy() {
  uint8_t unused[32];
  return OsEntropy(unused);
}

// A few hundred microseconds' worth. Without AES instructions, that is far fewer bytes.
uint64_t InlineWork(const Kernel& kernel) {
  return std::string_view(kernel.name) == "portable" ? 16'000 : 150'000;
}

}  // namespace

Daemon::Daemon(const Config& config)
    : config_(config),
      fresh_(std::make_shared<FreshStreams>(
          *config.kernel, [this](std::span<uint8_t> out) { return ReadEntropy(out); })),
      loader_(config.callers),
      roster_({.fresh = fresh_, .max_request_bytes = config.memory.max_request_bytes},
              !config.callers.file.empty(), metrics_, counters_),
      resources_{
          config.memory, InlineWork(*config.kernel), config.stall_seconds, metrics_, counters_,
          roster_} {}

// The threads end first, since they use one another's parts.
Daemon::~Daemon() {
  pages_.reset();
  if (grpc_) {
    CloseListeners();
    connections_->ForEach([](Connection& connection) { connection.Dismiss("shutting down"); });
    // After this, no connection is left to start a call.
    for (const std::unique_ptr<Loop>& loop : loops_) loop->RunAndWait([] {});
    grpc_.reset();
    // Calls over HTTP are not gRPC's to wait for.
    while (resources_.finite_calls > 0) absl::SleepFor(absl::Milliseconds(1));
  }
  resources_.workers.Stop();
  for (const std::unique_ptr<Loop>& loop : loops_) loop->Stop();
}

absl::Status Daemon::Start() {
  RANDEN_RETURN_IF_ERROR(ProbeEntropy());
  RANDEN_RETURN_IF_ERROR(SelfTest(*config_.kernel));
  RANDEN_RETURN_IF_ERROR(loader_.Start());
  ApplyCallers();
  if (config_.tls) RANDEN_RETURN_IF_ERROR(tls_.emplace(*config_.tls).Reload().status());
  // If that port is taken, the start must fail before a client is let in.
  Descriptor metrics_socket;
  if (config_.metrics) {
    RANDEN_ASSIGN_OR_RETURN(metrics_socket, config_.metrics->Bind());
  }
  RANDEN_RETURN_IF_ERROR(StartServing());

  absl::StatusOr<std::vector<std::string>> addresses;
  acceptor_->RunAndWait([&] { addresses = Listen(); });
  RANDEN_RETURN_IF_ERROR(addresses.status());
  LogStart(*addresses);
  acceptor_->PostEachSecond([this] { Tend(); });
  // Files are read again each second rather than watched, since that works alike for a Secret's
  // link swap, a rename and a network mount.
  refresher_->PostEachSecond([this] { Refresh(); });
  if (!config_.metrics) return absl::OkStatus();

  ExportState();
  pages_.emplace(
      std::map<std::string, PageServer::Probe>{{"/healthz", [this] { return entropy_.status(); }},
                                               {"/readyz", [this] { return Readiness(); }}},
      metrics_);
  RANDEN_ASSIGN_OR_RETURN(const std::string address,
                          pages_->Start(*config_.metrics, std::move(metrics_socket)));
  LogInfo(absl::StrCat("metrics on http://", address, "/metrics"));
  return absl::OkStatus();
}

absl::StatusOr<Loop*> Daemon::StartLoop(const char* name) {
  RANDEN_ASSIGN_OR_RETURN(std::unique_ptr<Loop> loop, Loop::Make());
  loop->Start(name);
  return loops_.emplace_back(std::move(loop)).get();
}

absl::Status Daemon::StartServing() {
  // The four further threads are the acceptor, the refresher, the metrics port and gRPC's timers.
  RANDEN_RETURN_IF_ERROR(FitProcessTo(config_.memory.total, config_.loops + config_.workers + 4));
  resources_.workers.Start(config_.workers);
  RANDEN_ASSIGN_OR_RETURN(acceptor_, StartLoop("acceptor"));
  RANDEN_ASSIGN_OR_RETURN(refresher_, StartLoop("refresher"));
  std::vector<Loop*> loops(config_.loops);
  for (Loop*& loop : loops) {
    RANDEN_ASSIGN_OR_RETURN(loop, StartLoop("loop"));
  }
  const bool capped_by_flag = config_.max_connections < config_.memory.max_connections;
  connections_.emplace(
      Connections::Options{
          .loops = loops,
          .memory = resources_.memory,
          .max_connections = config_.max_connections,
          .remedy = capped_by_flag ? "raise --max_connections" : "raise --memory",
          // A Unix socket takes three, and a loop two. The 64 are for files that are being read.
          .other_descriptors =
              PageServer::kMaxConnections + 3 * config_.listeners.size() + 2 * loops_.size() + 64,
          .stall_seconds = config_.stall_seconds},
      metrics_);
  grpc_.emplace(resources_, *connections_, loops, config_.max_connection_age);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> Daemon::Listen() {
  std::vector<std::string> names;
  for (const ListenAddress& address : config_.listeners) {
    const auto open = [this, http = address.http](Connection& connection) {
      return http ? OpenConnect(resources_, connection, config_.max_connection_age)
                  : grpc_->Open(connection);
    };
    const Tls* const tls = address.tcp && tls_ ? &*tls_ : nullptr;
    Listener& listener = listeners_.emplace_back(*acceptor_, *connections_,
                                                 Port{address.path, tls, !address.http, open});
    std::string& name = names.emplace_back();
    if (address.tcp) {
      RANDEN_ASSIGN_OR_RETURN(Descriptor bound, address.tcp->Bind());
      RANDEN_ASSIGN_OR_RETURN(name, listener.ListenOn(*address.tcp, std::move(bound)));
    } else {
      RANDEN_ASSIGN_OR_RETURN(name, listener.ListenOnPath(config_.socket_mode));
    }
    if (address.http && address.tcp) name.insert(0, tls != nullptr ? "https://" : "http://");
    if (address.http && !address.tcp) name += " (HTTP)";
  }
  return names;
}

void Daemon::LogStart(const std::vector<std::string>& addresses) const {
  LogInfo(absl::StrCat("randend ", kVersion, ", kernel ", config_.kernel->name, ", serving on ",
                       absl::StrJoin(addresses, ", ")));
  LogInfo(absl::StrCat("using up to ", config_.memory.total / kMiB, " MiB and ",
                       connections_->cap(), " connections",
                       connections_->cap() < config_.max_connections
                           ? ", since the limit on open files allows no more"
                           : ""));
  if (config_.tls) LogInfo(config_.callers.mutual_tls ? "mutual TLS is on" : "TLS is on");
  if (config_.open_port) {
    LogWarning("whoever reaches the port may draw any session (--allow_unauthenticated)");
  }
  loader_.LogStart();
}

void Daemon::BecomeUnready() {
  grpc_->SetLeaving();
  leaving_ = true;
}

// gRPC's own shutdown cancels the calls that are on their way, so it starts only after this.
void Daemon::Stop() {
  // Calls that were on their way when clients were told to leave arrive within this time.
  constexpr std::chrono::milliseconds kQuiet(250);
  // The margins leave time to close connections before the keys go, and to exit.
  acceptor_->PostAfter(absl::ToChronoNanoseconds(config_.shutdown_timeout * 0.95), {}, ExitNow);
  const auto deadline = Clock::now() + absl::ToChronoNanoseconds(config_.shutdown_timeout * 0.8);
  CloseListeners();
  connections_->ForEach([](Connection& connection) { connection.Drain(); });
  for (auto last_busy = Clock::now(); Clock::now() < std::min(last_busy + kQuiet, deadline);) {
    std::this_thread::sleep_for(kQuiet / 25);
    if (resources_.finite_calls > 0) last_busy = Clock::now();
  }
}

void Daemon::CloseListeners() {
  acceptor_->RunAndWait([this] {
    stopped_ = true;
    for (Listener& listener : listeners_) listener.Close();
  });
}

// Successes go unreported, to keep calls off a shared lock: Refresh notices the recovery.
absl::Status Daemon::ReadEntropy(std::span<uint8_t> out) {
  absl::Status status = OsEntropy(out);
  if (!status.ok()) entropy_.Report(status);
  return status;
}

void Daemon::ApplyCallers() {
  const std::shared_ptr<const CallerTable> table = loader_.table();
  // All callers share the fresh engines, so no named caller's key is mixed into them.
  fresh_->Rekey(config_.callers.file.empty() ? table->grants().front().keys->current() : nullptr);
  roster_.Apply(table);
  callers_memory_ = resources_.memory.connections.Force({}, table->grants().size() * kCallerBytes);
}

void Daemon::Refresh() {
  entropy_.Report(ProbeEntropy());
  if (loader_.Refresh()) ApplyCallers();
  roster_.ForgetDeparted();
  if (tls_) {
    const absl::StatusOr<bool> changed = tls_->Reload();
    if (changed.value_or(false)) LogInfo("new connections get the changed TLS files");
    tls_files_.Report(changed.status());
  }
  trimmer_.Tick();
}

void Daemon::Tend() {
  absl::Status sockets;
  for (Listener& listener : listeners_) sockets.Update(listener.Mend());
  sockets_.Report(sockets);
  if (tls_) tls_dates_.Report(tls_->CheckUsable(absl::Now()));
  if (!stopped_) grpc_->SetServing(Readiness().ok());
  connections_->Tick();
}

absl::Status Daemon::Readiness() const {
  if (leaving_) return absl::UnavailableError("shutting down");
  RANDEN_RETURN_IF_ERROR(entropy_.status());
  RANDEN_RETURN_IF_ERROR(sockets_.status());
  return tls_dates_.status();
}

void Daemon::ExportState() {
  const auto one = [] { return 1; };
  metrics_.SampleGauge("randen_build_info", "The release.", one, {{"version", kVersion}});
  metrics_.SampleGauge("randen_kernel_info", "The Randen kernel in use.", one,
                       {{"kernel", std::string(config_.kernel->name)}});
  metrics_.SampleGauge("randen_ready", "1 while /readyz says so.",
                       [this] { return Readiness().ok(); });
  metrics_.SampleGauge("randen_memory_limit_bytes", "What --memory says.",
                       [this] { return config_.memory.total; });
  metrics_.SampleGauge("randen_callers_reload_failing", "1 while the callers file is unusable.",
                       [this] { return loader_.file_failing(); });
  const char* const reloads = "Reads of a key directory that changed the keys, or that failed.";
  metrics_.SampleCounter("randen_key_reloads_total", reloads,
                         [this] { return loader_.key_changes(); }, {{"result", "ok"}});
  metrics_.SampleCounter("randen_key_reloads_total", reloads,
                         [this] { return loader_.key_failures(); }, {{"result", "error"}});
  metrics_.SampleCounter("randen_entropy_failures_total", "Failed reads of the system's entropy.",
                         [this] { return entropy_.failures(); });
  metrics_.SampleGauge("randen_entropy_failing", "1 while there is no entropy.",
                       [this] { return entropy_.failing(); });
  metrics_.SampleGauge("randen_tls_reload_failing", "1 while the TLS files are unusable.",
                       [this] { return tls_files_.failing(); });
  if (tls_) tls_->Export(metrics_);
  metrics_.SampleProcess();
}

}  // namespace randen
