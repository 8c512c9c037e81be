// The commands about sessions and about the daemon.
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/global_options.h"
#include "client/cli/output.h"
#include "core/keys/key_file.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

absl::Status PrintToken(const Session& session) {
  RANDEN_ASSIGN_OR_RETURN(const std::string token, FormatToken(session));
  return Print(token + "\n");
}

absl::StatusOr<Session> NamedSession(const CommandLine& arguments) {
  std::optional<std::string_view> token;
  if (!arguments.operands().empty()) token = arguments.operands()[0];
  RANDEN_ASSIGN_OR_RETURN(std::optional<Session> session, ChosenSession(arguments, token));
  if (!session) return UsageError("TOKEN, --session or --seed is required");
  return *std::move(session);
}

absl::Status New(const CommandLine& arguments) {
  RANDEN_RETURN_IF_ERROR(arguments.Forbid(kRootOptions,
                                          "has no effect here; for that session's token, use "
                                          "`randen session show --token`"));
  RANDEN_ASSIGN_OR_RETURN(const Client client, ChosenClient(arguments));
  RANDEN_ASSIGN_OR_RETURN(Session root, client.OpenSession(arguments.Has("seed-only")));
  RANDEN_ASSIGN_OR_RETURN(const Session session, MoveSession(arguments, std::move(root)));
  return PrintToken(session);
}

std::string_view SafeToLog(const Session& session) {
  if (const auto key = ParseKey(session.seed); key.ok() && KeyId(*key) == session.key_id) {
    return "no: its seed is the key itself";
  }
  if (session.exported) return "no: it replays this session and its children anywhere";
  if (session.key_id.empty()) return "no: it replays every session with this seed anywhere";
  return "yes: it is useless without the key, or a daemon that holds it";
}

// An opened session's seed has the form of a key, and so has a key that was given by mistake.
std::string ShownSeed(const Session& session) {
  if (!ParseKey(session.seed).ok()) return Quote(session.seed);
  return "(32 random bytes, not shown)";
}

// A token can't show whether a service drew children from it, but one with no path is no request's.
std::string_view Coverage(const Session& session) {
  if (session.path.empty() && !session.exported) {
    return "every draw of a whole session, and of every child under it. If a service uses the "
           "session for all of its requests, add --path with the name of one";
  }
  return "every draw of this session, and of every child under it";
}

absl::Status Show(const CommandLine& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const Session session, NamedSession(arguments));
  if (arguments.Has("token")) return PrintToken(session);
  std::string text =
      absl::StrCat("kind: ", TokenKind(session), "\nsafe to log: ", SafeToLog(session), "\n");
  if (!session.key_id.empty()) absl::StrAppend(&text, "key id: ", session.key_id, "\n");
  if (!session.exported) absl::StrAppend(&text, "seed: ", ShownSeed(session), "\n");
  text += "path:";
  for (const std::string& part : session.path) absl::StrAppend(&text, " ", Quote(part));
  absl::StrAppend(&text, "\ndraw: ", session.draw,
                  "\ngenerator: ", session.generator == Generator::kTrivium ? "trivium" : "randen",
                  "\ncovers: ", Coverage(session), "\n");
  return Print(text);
}

absl::Status Export(const CommandLine& arguments) {
  RANDEN_RETURN_IF_ERROR(ForbidServer(arguments));
  RANDEN_ASSIGN_OR_RETURN(const Session session, NamedSession(arguments));
  if (!session.key_id.empty() && !arguments.Has("keys")) {
    return UsageError(absl::StrCat("--keys DIR is required, with key ", session.key_id, " in it"));
  }
  RANDEN_ASSIGN_OR_RETURN(const KeyRing keys, ChosenKeys(arguments));
  RANDEN_ASSIGN_OR_RETURN(const Session exported, ExportSession(session, keys));
  RANDEN_ASSIGN_OR_RETURN(const std::string token, FormatToken(exported));
  RANDEN_RETURN_IF_ERROR(WriteSecret(arguments, token + "\n"));
  if (!arguments.Has("quiet")) absl::FPrintF(stderr, "This secret covers %s.\n", Coverage(session));
  return absl::OkStatus();
}

absl::Status Info(const CommandLine& arguments) {
  RANDEN_RETURN_IF_ERROR(ForbidSession(arguments));
  RANDEN_ASSIGN_OR_RETURN(const std::optional<Server> server, ChosenServer(arguments));
  RANDEN_ASSIGN_OR_RETURN(const Client client, ChosenClient(arguments));
  RANDEN_ASSIGN_OR_RETURN(const v1::GetInfoResponse info, client.GetInfo());
  std::string text;
  const auto add = [&](std::string_view name, const absl::AlphaNum& value) {
    absl::StrAppend(&text, name, ": ", value.size() == 0 ? "none" : value.Piece(), "\n");
  };
  add("server", server ? server->address : "none (in-process)");
  if (server) add("caller", info.caller().empty() ? "default" : info.caller());
  add("version", info.version());
  add("kernel", info.kernel());
  add("current key", info.current_key_id());
  add("keys", absl::StrJoin(info.key_ids(), " "));
  add("max bytes", info.limits().max_bytes());
  add("max items", info.limits().max_items());
  add("max request bytes", info.limits().max_request_bytes());
  add("max reply bytes", info.limits().max_reply_bytes());
  add("max batch draws", info.limits().max_batch_draws());
  add("max work", info.limits().max_work());
  return Print(text);
}

absl::Status Health(const CommandLine& arguments) {
  RANDEN_RETURN_IF_ERROR(ForbidSession(arguments));
  RANDEN_ASSIGN_OR_RETURN(const std::optional<Server> server, ChosenServer(arguments));
  // As from an unset variable. A probe would then pass whatever became of the daemon.
  if (!server && !arguments.Has("keys")) {
    return UsageError("--server or RANDEN_SERVER is required; --keys DIR checks this process");
  }
  RANDEN_ASSIGN_OR_RETURN(const Client client, ChosenClient(arguments));
  RANDEN_RETURN_IF_ERROR(client.CheckHealth());
  return Print(server ? "SERVING\n" : "SERVING (in-process; no daemon was asked)\n");
}

}  // namespace

std::vector<Command> SessionCommands() {
  return {
      {.name = "session new",
       .summary = "make a session with a fresh seed, and write its token",
       .details = "It pins the current key of the daemon or of --keys, if there is one.",
       .options = {{"seed-only", 0, "", "pin no key, so that the token alone replays it"}},
       .run = New},
      {.name = "session show",
       .operands = "[TOKEN]",
       .most_operands = 1,
       .summary = "describe a session, and say if its token is safe to log",
       .options = {{"token", 0, "", "write only its token, after --path and --draw"}},
       .run = Show},
      {.name = "session export",
       .operands = "[TOKEN]",
       .most_operands = 1,
       .summary = "write a token that replays this session without the key",
       .details = "A keyed session needs --keys. The new token is a secret, for every draw and\n"
                  "every child of the session. It tells nothing of the key, or of its parents "
                  "and\nsiblings.",
       .options = {kSecretFileOption},
       .run = Export},
      {.name = "info", .summary = "describe the daemon, and who you are to it", .run = Info},
      {.name = "health", .summary = "exit with 0 if the daemon is serving", .run = Health},
  };
}

}  // namespace randen::cli
