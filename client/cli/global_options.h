// The options that every command takes: where results are made, and in which session.
#pragma once

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/cli/command_line.h"
#include "client/cli/server.h"
#include "client/cpp/client.h"

namespace randen::cli {

inline constexpr Option kGlobalOptions[] = {
    {"server", 0, "ADDR", "use the daemon at unix:PATH or HOST:PORT (or set RANDEN_SERVER)"},
    {"keys", 0, "DIR", "run in-process, with the keys in DIR"},
    {"session", 0, "TOKEN", "replay this session; @FILE reads the token from FILE"},
    {"seed", 0, "TEXT", "use the session with this seed"},
    {"key-id", 0, "ID", "mix this key into the seed"},
    {"path", 0, "NAME", "go to this child of the session; repeat to go deeper", true},
    {"draw", 0, "N", "use this draw of the session"},
    {"generator", 0, "NAME", "randen, or trivium to cross-check a seed-only session"},
    {"tls", 0, "", "speak TLS, trusting the system's authorities"},
    {"tls-ca", 0, "FILE", "speak TLS, trusting this authority"},
    {"tls-cert", 0, "FILE", "show this client certificate"},
    {"tls-key", 0, "FILE", "the key of that certificate"},
    {"round-robin", 0, "", "spread calls over all the healthy daemons at that address"},
    {"timeout", 0, "SECONDS", "the longest wait for the daemon (default: 30)"},
    {"quiet", 'q', "", "show no progress or notes"},
    {"help", 'h', "", "show this help"},
    {"version", 0, "", "show the version"},
};

// The options that say what a session's root is, and those that move on from there.
inline constexpr std::string_view kRootOptions[] = {"session", "seed", "key-id"};
inline constexpr std::string_view kPlaceOptions[] = {"path", "draw", "generator"};

// Empty for in-process. launcher.cc must know every way to name a daemon.
absl::StatusOr<std::optional<Server>> ChosenServer(const CommandLine& arguments);

// An empty ring without --keys.
absl::StatusOr<KeyRing> ChosenKeys(const CommandLine& arguments);

absl::StatusOr<Client> ChosenClient(const CommandLine& arguments);

// Empty for fresh results. `token`, if given, stands for --session.
absl::StatusOr<std::optional<Session>> ChosenSession(const CommandLine& arguments,
                                                     std::optional<std::string_view> token = {});

// Applies kPlaceOptions.
absl::StatusOr<Session> MoveSession(const CommandLine& arguments, Session session);

absl::StatusOr<Draw> ChosenDraw(const CommandLine& arguments);

// For shuffles and subsets. A daemon can't resume a fresh one after a restart, and its first part
// may already be written. So a fresh one is made here, from 32 of the daemon's fresh bytes.
absl::StatusOr<Draw> ChosenOrderDraw(const CommandLine& arguments);

// For what a session's path names, such as a permutation: fresh is a usage error.
absl::StatusOr<Draw> ChosenSessionDraw(const CommandLine& arguments);

// Usage errors for commands that would otherwise ignore those options.
absl::Status ForbidSession(const CommandLine& arguments);
absl::Status ForbidServer(const CommandLine& arguments);

}  // namespace randen::cli
