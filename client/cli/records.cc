// The commands about an Rng's record, whose format is in core/rng.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "client/cli/commands.h"
#include "client/cli/global_options.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "core/rng/record.h"
#include "core/rng/show.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

// Removes and returns the letters at the start that a record may have.
std::string_view TakeWord(std::string_view& text) {
  const auto is_letter = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("-_.", c);
  };
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_letter));
  text.remove_prefix(word.size());
  return word;
}

// A record comes in quotes or in a whole line of a log, and mail or a terminal may have wrapped it.
// Returns its first line, then its first two joined, and so on. Its seal will tell which is whole.
absl::StatusOr<std::vector<std::string>> ReadingsOfRecord(std::string_view text) {
  constexpr size_t kMostLines = 200, kMostBytes = 20'000;
  std::vector<std::string> readings;
  for (std::string_view rest = text; absl::StrContains(rest, "randen-");) {
    rest.remove_prefix(rest.find("randen-"));
    const std::string_view word = TakeWord(rest);
    if (!absl::StrContains(word, "-record") || !absl::StrContains(word, '.')) continue;
    if (!readings.empty()) {
      if (absl::StripSuffix(readings[0], ".") == absl::StripSuffix(word, ".")) continue;
      return absl::InvalidArgumentError("the text has more than one record; give one at a time");
    }
    readings.emplace_back(word);
    for (std::string_view next = rest;
         readings.size() < kMostLines && readings.back().size() < kMostBytes;) {
      next = absl::StripLeadingAsciiWhitespace(next);
      const std::string_view more = TakeWord(next);
      if (more.empty()) break;
      readings.push_back(absl::StrCat(readings.back(), more));
    }
  }
  // The parser says what such a text is instead.
  if (readings.empty()) readings.emplace_back(text);
  return readings;
}

// A command line is public on its machine, so an exported record is better read from a file.
absl::StatusOr<WipedVector<char>> GivenText(std::string_view operand) {
  if (operand != "-" && !absl::ConsumePrefix(&operand, "@")) {
    const bool is_file = access(std::string(operand).c_str(), F_OK) == 0;
    if (absl::StrContains(operand, "randen") && !is_file) {
      return WipedVector<char>(operand.begin(), operand.end());
    }
    return UsageError("RECORD is no record; to read one from a file, write @FILE");
  }
  RANDEN_ASSIGN_OR_RETURN(Input input, Input::Open(operand));
  return input.ReadSecret();
}

// Only a record that lacks its key makes a call.
absl::StatusOr<OpenRecord> Opened(const CommandLine& arguments, std::string_view text,
                                  const SealedRecord& sealed) {
  if (sealed.key || sealed.session.key_id.empty()) return OpenRecord::Open(text);
  RANDEN_ASSIGN_OR_RETURN(const std::optional<Server> server, ChosenServer(arguments));
  if (!server && !arguments.Has("keys")) {
    return UsageError(absl::StrCat("this record is sealed under key ", sealed.session.key_id,
                                   "; pass --server or --keys, or have it exported"));
  }
  RANDEN_ASSIGN_OR_RETURN(const Client client, ChosenClient(arguments));
  RANDEN_ASSIGN_OR_RETURN(const std::string exported, client.ExportRecord(text));
  return OpenRecord::Open(exported);
}

absl::StatusOr<OpenRecord> ChosenRecord(const CommandLine& arguments) {
  RANDEN_RETURN_IF_ERROR(ForbidSession(arguments));
  RANDEN_ASSIGN_OR_RETURN(const WipedVector<char> text, GivenText(arguments.Operand(0, "-")));
  RANDEN_ASSIGN_OR_RETURN(const auto readings, ReadingsOfRecord({text.data(), text.size()}));
  absl::Status error;
  for (const std::string& reading : readings) {
    // It may end a sentence.
    const std::string_view candidate = absl::StripSuffix(reading, ".");
    const absl::StatusOr<SealedRecord> sealed = SealedRecord::Parse(candidate);
    absl::StatusOr<OpenRecord> record =
        sealed.ok() ? Opened(arguments, candidate, *sealed) : sealed.status();
    if (!absl::IsInvalidArgument(record.status()) || IsUsageError(record.status())) return record;
    if (error.ok() || sealed.ok()) error = record.status();
  }
  return error;
}

absl::Status Export(const CommandLine& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const OpenRecord record, ChosenRecord(arguments));
  RANDEN_ASSIGN_OR_RETURN(const Session session, ParseToken(record.token));
  RANDEN_RETURN_IF_ERROR(WriteSecret(arguments, record.Export() + "\n"));
  if (arguments.Has("quiet")) return absl::OkStatus();
  absl::FPrintF(stderr, "This secret covers %s.\n",
                session.key_id.empty()
                    ? "one Rng and, since its token needs no key, all else that the token replays"
                    : "one Rng, and no other request");
  return absl::OkStatus();
}

absl::Status Show(const CommandLine& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const OpenRecord record, ChosenRecord(arguments));
  return Print(arguments.Has("json") ? ShowAsJson(record) : ShowAsTable(record));
}

}  // namespace

std::vector<Command> RecordCommands() {
  constexpr std::string_view kDetails =
      "RECORD is a record, or text with one in it, such as a line of a log. @FILE reads that\n"
      "from a file, and without RECORD it comes from standard input. Give an exported record\n"
      "in one of those ways, since it is a secret. Any other needs --server or --keys.";
  return {
      {.name = "record export",
       .operands = "[RECORD]",
       .most_operands = 1,
       .summary = "add its key to a request's record, so that it replays anywhere",
       .details = kDetails,
       .options = {kSecretFileOption},
       .run = Export},
      {.name = "record show",
       .operands = "[RECORD]",
       .most_operands = 1,
       .summary = "list a record's draws with their values",
       .details = kDetails,
       .options = {{"json", 0, "", "write one JSON object"}},
       .run = Show},
  };
}

}  // namespace randen::cli
