#include "server/net/connections.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/limits/memory_plan.h"

namespace randen {
namespace {

uint64_t DescriptorsBeside(uint64_t others) {
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::max<uint64_t>(limit.rlim_cur - std::min<uint64_t>(others, limit.rlim_cur / 2), 8);
}

CounterSeries RefusedConnections(Metrics& metrics, const char* reason) {
  return metrics.Counter("randen_connections_refused_total",
                         "Connections closed before they were served.", {{"reason", reason}});
}

}  // namespace

CounterSeries ClosedConnections(Metrics& metrics, const char* reason) {
  return metrics.Counter("randen_connections_closed_total", "Connections that the daemon ended.",
                         {{"reason", reason}});
}

Connections::Connections(Options options, Metrics& metrics)
    : options_(std::move(options)),
      refused_at_cap_(RefusedConnections(metrics, "max_connections")),
      refused_for_descriptors_(RefusedConnections(metrics, "descriptors")),
      refused_handshakes_(RefusedConnections(metrics, "handshake")),
      evicted_(ClosedConnections(metrics, "idle")),
      stalled_(ClosedConnections(metrics, "stalled")),
      descriptors_(DescriptorsBeside(options_.other_descriptors)) {
  metrics.SampleGauge("randen_connections", "Open connections, but for those that are leaving.",
                      [this] {
                        const absl::ReaderMutexLock lock(mutex_);
                        return slots_.taken();
                      });
  metrics.SampleGauge("randen_connections_limit", "The cap on connections.",
                      [this] { return cap(); });
}

// An eighth of the descriptors is for connections that are leaving, and for refusals.
uint64_t Connections::cap() const {
  return std::min(options_.max_connections, descriptors_ / 8 * 7);
}

bool Connections::must_wait() const {
  const absl::ReaderMutexLock lock(mutex_);
  // A connection that is being evicted may turn out to be active, and then stays above the cap.
  if (slots_.evicting() > cap() / 16) return true;
  return open_.size() >= descriptors_ && slots_.taken() < descriptors_;
}

void Connections::Add(Descriptor client, const Port& port) {
  if (!MakeRoom()) {
    refused_at_cap_->Increment();
    const bool lacks_descriptors = cap() < options_.max_connections;
    return refusal_log_.Warning(
        "refusing connections, since all that are open are active",
        {{"max_connections", absl::StrCat(cap())},
         {"remedy", lacks_descriptors ? "raise the limit on open files" : options_.remedy}});
  }
  openssl::Session tls = port.tls ? port.tls->NewSession(port.http2) : nullptr;
  if (port.tls != nullptr && tls == nullptr) return refused_handshakes_->Increment();
  const uint64_t id = ++last_id_;
  const auto connection = std::make_shared<Connection>(
      *this, port, *options_.loops[id % options_.loops.size()], id,
      Socket(std::move(client), std::move(tls), options_.memory.sockets),
      options_.memory.connections.Force({}, kConnectionBytes));
  const absl::MutexLock lock(mutex_);
  open_[id] = connection;
  slots_.Set(connection->share(), Stage::kSilent, connection->idle_since());
  connection->Start();
}

bool Connections::MakeRoom() {
  const bool has_memory = std::cmp_greater_equal(options_.memory.pool.free(), kConnectionBytes);
  const absl::MutexLock lock(mutex_);
  if (slots_.taken() < cap()) return has_memory || Evict(&Slots::ChooseAny);
  // There are more than the cap if an eviction has failed, or the cap has sunk.
  while (slots_.taken() >= cap()) {
    if (!Evict(&Slots::ChooseAny)) return false;
  }
  return true;
}

bool Connections::Evict(decltype(&Slots::ChooseAny) choose) {
  const auto idle_since = [this](uint64_t id) {
    mutex_.AssertHeld();
    return open_.at(id)->idle_since();
  };
  const std::optional<Slots::Choice> choice = (slots_.*choose)(Now(), idle_since);
  if (choice) open_.at(choice->connection)->EvictIfIdle(choice->stage);
  return choice.has_value();
}

bool Connections::FreeDescriptor() {
  const absl::MutexLock lock(mutex_);
  return open_.size() > slots_.taken() || Evict(&Slots::ChooseAny);
}

void Connections::OnRefusedForDescriptors() {
  refused_for_descriptors_->Increment();
  refusal_log_.Warning("refusing connections, since there are no file descriptors left");
}

bool Connections::SetStage(Connection& connection, Stage stage) {
  const Share share = connection.share();
  absl::ReleasableMutexLock lock(mutex_);
  slots_.Set(share, stage, std::min(connection.idle_since(), Now()));
  // Only a new connection is checked. Its caller is known after the handshake, before any byte
  // moves.
  while (connection.bytes_moved() == 0 && slots_.TakesTooMany(share.caller, cap())) {
    if (Evict(&Slots::ChooseIdleCaller)) continue;
    slots_.Remove(share.connection);
    lock.Release();
    refused_at_cap_->Increment();
    refusal_log_.Warning("refusing connections of a caller, since the last slots are for others",
                         {{"caller", connection.caller_name()}, {"remedy", options_.remedy}});
    return false;
  }
  return true;
}

void Connections::NotePause(Clock::duration pause) {
  if (!Slots::IsNotable(pause)) return;
  const absl::MutexLock lock(mutex_);
  slots_.NotePause(Now(), pause);
}

void Connections::OnHandshakeFailed(const Connection& connection, const absl::Status& cause) {
  refused_handshakes_->Increment();
  if (connection.port().tls == nullptr) return;
  handshake_log_.Warning("TLS handshake refused",
                         {{"address", connection.socket().PeerHost()}, {"cause", cause.message()}});
}

void Connections::OnStalled(const Connection& connection, int seconds) {
  stalled_->Increment();
  const std::string& path = connection.port().path;
  stall_log_.Warning("closing a connection that has stopped reading (--stall_timeout)",
                     {{"address", path.empty() ? connection.socket().PeerHost() : path},
                      {"caller", connection.caller_name()},
                      {"seconds", absl::StrCat(seconds)}});
}

void Connections::OnLeaving(const Connection& connection) {
  const absl::MutexLock lock(mutex_);
  slots_.Remove(connection.share().connection);
}

void Connections::OnClosed(const Connection& connection) {
  const absl::MutexLock lock(mutex_);
  slots_.Remove(connection.share().connection);
  open_.erase(connection.share().connection);
}

std::shared_ptr<Connection> Connections::Find(uint64_t id) const {
  const absl::ReaderMutexLock lock(mutex_);
  const auto found = open_.find(id);
  return found == open_.end() ? nullptr : found->second;
}

void Connections::ForEach(absl::FunctionRef<void(Connection&)> visit) const {
  const absl::ReaderMutexLock lock(mutex_);
  for (const auto& [id, connection] : open_) visit(*connection);
}

void Connections::Tick() {
  descriptors_ = DescriptorsBeside(options_.other_descriptors);
  ForEach([](Connection& connection) { connection.Tick(); });
}

}  // namespace randen
