#include "client/cli/global_options.h"

#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/input.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

constexpr std::string_view kTlsOptions[] = {"tls", "tls-ca", "tls-cert", "tls-key"};

absl::StatusOr<std::optional<TlsFiles>> ChosenTls(const CommandLine& arguments) {
  bool wanted = false;
  for (const std::string_view name : kTlsOptions) {
    wanted |= arguments.Has(name);
    // An unset shell variable must not widen whom we trust.
    if (name != "tls" && arguments.Text(name) == "") return arguments.Forbid(name, "is empty");
  }
  if (!wanted) return std::nullopt;
  if (arguments.Has("tls-cert") != arguments.Has("tls-key")) {
    return UsageError("--tls-cert and --tls-key go together");
  }
  return TlsFiles{.ca = arguments.Text("tls-ca").value_or(""),
                  .cert = arguments.Text("tls-cert").value_or(""),
                  .key = arguments.Text("tls-key").value_or("")};
}

// A command line is public on its machine, so a secret token comes from a file.
absl::StatusOr<Session> ReadToken(std::string_view token) {
  if (!token.starts_with('@')) return ParseToken(token);
  RANDEN_ASSIGN_OR_RETURN(Input input, Input::Open(token.substr(1)));
  RANDEN_ASSIGN_OR_RETURN(const WipedVector<char> text, input.ReadSecret());
  return ParseToken({text.data(), text.size()});
}

}  // namespace

absl::StatusOr<std::optional<Server>> ChosenServer(const CommandLine& arguments) {
  std::optional<std::string_view> address = arguments.Text("server");
  if (address) {
    if (address->empty()) return UsageError("--server is empty");
    RANDEN_RETURN_IF_ERROR(arguments.Forbid("keys", "runs in-process: it allows no --server"));
  } else if (const char* usual = std::getenv("RANDEN_SERVER");
             usual != nullptr && *usual != '\0' && !arguments.Has("keys")) {
    address = usual;
  } else {
    RANDEN_RETURN_IF_ERROR(arguments.Forbid(kTlsOptions, "needs --server"));
    RANDEN_RETURN_IF_ERROR(arguments.Forbid("round-robin", "needs --server"));
    return std::nullopt;
  }
  RANDEN_ASSIGN_OR_RETURN(auto tls, ChosenTls(arguments));
  RANDEN_ASSIGN_OR_RETURN(const double seconds, arguments.Real("timeout", 30));
  if (seconds <= 0) return UsageError("--timeout must be above 0");
  return Server{*address,
                {.tls = std::move(tls),
                 .timeout = absl::Seconds(seconds),
                 .wait_for_server = false,
                 .round_robin = arguments.Has("round-robin")}};
}

absl::StatusOr<KeyRing> ChosenKeys(const CommandLine& arguments) {
  if (!arguments.Has("keys")) return KeyRing();
  if (arguments.Text("keys") == "") return UsageError("--keys is empty");
  return KeyRing::Load(*arguments.Text("keys"));
}

absl::StatusOr<Client> ChosenClient(const CommandLine& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const std::optional<Server> server, ChosenServer(arguments));
  if (server) return Connect(*server);
  RANDEN_ASSIGN_OR_RETURN(KeyRing keys, ChosenKeys(arguments));
  return Client::InProcess(std::move(keys));
}

absl::StatusOr<Session> MoveSession(const CommandLine& arguments, Session session) {
  RANDEN_ASSIGN_OR_RETURN(const uint64_t number, arguments.Count("draw", session.draw));
  if (arguments.Has("path") && session.draw != 0 && number != 0) {
    return UsageError(absl::StrCat(
        "the token is at draw ", session.draw,
        ", and --path would give the same child at every draw. For that child, add --draw 0. For "
        "one that belongs to this draw, put --draw 0 --path randen.draw.",
        session.draw, " first"));
  }
  session = session.At(0);
  for (const std::string_view name : arguments.All("path")) session = session.Child(name);
  session = session.At(number);
  if (const auto name = arguments.Text("generator")) {
    if (name != "randen" && name != "trivium") {
      return UsageError(
          absl::StrCat("--generator is ", Quote(*name), "; it must be randen or trivium"));
    }
    session.generator = name == "trivium" ? Generator::kTrivium : Generator::kRanden;
  }
  RANDEN_RETURN_IF_ERROR(CheckSession(session));
  return session;
}

absl::StatusOr<std::optional<Session>> ChosenSession(const CommandLine& arguments,
                                                     std::optional<std::string_view> token) {
  if (token) RANDEN_RETURN_IF_ERROR(arguments.Forbid("session", "allows no second token"));
  if (!token) token = arguments.Text("session");
  if (!arguments.Has("seed")) RANDEN_RETURN_IF_ERROR(arguments.Forbid("key-id", "needs --seed"));
  Session root;
  if (token) {
    RANDEN_RETURN_IF_ERROR(arguments.Forbid("seed", "allows no token beside it"));
    RANDEN_ASSIGN_OR_RETURN(root, ReadToken(*token));
  } else if (arguments.Has("seed")) {
    // An empty value usually comes from an unset shell variable, and would give the wrong results.
    if (arguments.Text("seed") == "") return UsageError("--seed is empty");
    if (arguments.Text("key-id") == "") return UsageError("--key-id is empty");
    root.seed = *arguments.Text("seed");
    root.key_id = arguments.Text("key-id").value_or("");
  } else {
    RANDEN_RETURN_IF_ERROR(arguments.Forbid(kPlaceOptions, "needs --seed or --session"));
    return std::nullopt;
  }
  return MoveSession(arguments, std::move(root));
}

absl::StatusOr<Draw> ChosenDraw(const CommandLine& arguments) {
  RANDEN_ASSIGN_OR_RETURN(std::optional<Session> session, ChosenSession(arguments));
  if (!session) RANDEN_RETURN_IF_ERROR(arguments.Forbid("offset", "needs --seed or --session"));
  RANDEN_ASSIGN_OR_RETURN(const Client client, ChosenClient(arguments));
  return session ? client.With(*std::move(session)) : client.Fresh();
}

absl::StatusOr<Draw> ChosenOrderDraw(const CommandLine& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenDraw(arguments));
  if (draw.session()) return draw;
  RANDEN_ASSIGN_OR_RETURN(const NodeKey node, draw.LocalNode());
  return Client::InProcess().With({.exported = node});
}

absl::StatusOr<Draw> ChosenSessionDraw(const CommandLine& arguments) {
  if (arguments.Has("seed") || arguments.Has("session")) return ChosenDraw(arguments);
  return UsageError("--seed or --session is required");
}

absl::Status ForbidSession(const CommandLine& arguments) {
  constexpr std::string_view kReason = "has no effect here: this command uses no session";
  RANDEN_RETURN_IF_ERROR(arguments.Forbid(kRootOptions, kReason));
  return arguments.Forbid(kPlaceOptions, kReason);
}

absl::Status ForbidServer(const CommandLine& arguments) {
  constexpr std::string_view kReason = "has no effect here: keys never travel to or from a daemon";
  RANDEN_RETURN_IF_ERROR(arguments.Forbid("server", kReason));
  return arguments.Forbid(kTlsOptions, kReason);
}

}  // namespace randen::cli
