// The C++ client of randend. docs/cpp.md is its manual.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "client/cpp/channel.h"
#include "client/cpp/draw.h"
#include "client/cpp/rng.h"
#include "client/cpp/rngs.h"
#include "client/cpp/transport.h"
#include "core/keys/key_ring.h"
#include "core/requests/session_proto.h"
#include "core/session/session.h"
#include "core/session/token.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

// Copies are cheap and share one connection. Thread-safe.
class Client {
 public:
  // `address` is unix:PATH or HOST:PORT. Only the TLS files are checked here: it connects on first
  // use. After a fork, its calls fail in the child. //client/cpp:in_process lacks this function.
  static absl::StatusOr<Client> Connect(std::string_view address,
                                        const ConnectOptions& options = {});

  // Gives the same results with no daemon, and is safe across a fork.
  static Client InProcess(KeyRing keys = {});

  explicit Client(std::shared_ptr<const Transport> transport) : transport_(std::move(transport)) {}

  // Unpredictable results, new at every call.
  Draw Fresh() const { return {transport_, std::nullopt}; }

  // The results that `session` decides, the same at every call.
  Draw With(Session session) const { return {transport_, std::move(session)}; }

  // A session with 256 fresh bits. It pins the current key, if there is one, unless `seed_only`.
  absl::StatusOr<Session> OpenSession(bool seed_only = false) const;

  // A new Rng for each request. Make one source when the program starts.
  Rngs rngs(const RngsOptions& options = {}) const { return {transport_, options}; }

  // The session's own Rng, which starts with the same values every time.
  absl::StatusOr<Rng> rng(const Session& session) const;

  // Many draws in as few round trips as the limits allow. SessionToProto fills their sessions in.
  absl::StatusOr<v1::BatchResponse> Batch(const v1::BatchRequest& request) const;

  // Adds the key to a record from a log, so that Rng::Replay takes it. The result is a secret.
  absl::StatusOr<std::string> ExportRecord(std::string_view record) const;

  absl::StatusOr<v1::GetInfoResponse> GetInfo() const;

  // Asks once, with no retry. In-process, it checks the kernel and the source of entropy.
  absl::Status CheckHealth() const { return transport_->CheckHealth(); }

 private:
  absl::StatusOr<RngKey> RngKeyOf(const Session& session) const;

  std::shared_ptr<const Transport> transport_;
};

// Counts the draws of a session, from the one that it is at. Thread-safe, but a replay needs the
// same order of calls: give each thread a child session.
class Cursor {
 public:
  Cursor(Client client, Session session)
      : client_(std::move(client)), session_(std::move(session)), next_(session_.draw) {}

  // Takes the next draw, with no RPC. FAILED_PRECONDITION after a fork, where parent and child
  // would both take the same ones.
  absl::StatusOr<Draw> Next();

  // Takes the next draw, and returns an independent session at draw 0 that stands for it.
  absl::StatusOr<Session> NextChild();

  // Where a later cursor can go on from.
  Session position() const { return session_.At(next_); }

 private:
  const Client client_;
  const Session session_;
  const pid_t process_ = getpid();
  std::atomic<uint64_t> next_;
};

}  // namespace randen
