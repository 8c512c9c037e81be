#include "server/callers/caller_loader.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/descriptor.h"
#include "core/keys/printable.h"
#include "core/status_macros.h"
#include "server/log.h"

namespace randen {
namespace {

// Some file systems hide a change from `stat`, so each refresh also reads about this many key
// directories whole, in turn.
constexpr size_t kForcedReads = 16;

// Of a file that is too large, it reads just enough for the parser to refuse it.
absl::StatusOr<std::string> ReadText(const std::string& path) {
  // Opening a pipe would otherwise block for ever.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) return absl::ErrnoToStatus(errno, "can't open it");
  std::string text;
  while (text.size() <= CallerTable::kMaxFileBytes) {
    char piece[16 << 10];
    const ssize_t got = TEMP_FAILURE_RETRY(read(file.get(), piece, sizeof piece));
    if (got < 0) return absl::ErrnoToStatus(errno, "can't read it");
    if (got == 0) break;
    text.append(piece, got);
  }
  return text;
}

std::string Describe(const KeyRing& ring) {
  const auto append_id = [](std::string* out, const KeyRing::Entry& key) { *out += key.id; };
  return absl::StrCat("the current key is ", ring.current_id(), "; holding ",
                      absl::StrJoin(ring.entries(), ", ", append_id));
}

void LogKeyFailure(std::string_view caller, const WatchedKeys& keys) {
  LogError(absl::StrCat(keys.ring() ? "keeping the last good keys: " : "serving no sessions: ",
                        keys.status().message()),
           {{"caller", caller}});
}

// Logs the names that `table` has and `other` has not.
void LogNamesOnlyIn(const CallerTable& table, const CallerTable& other, std::string_view message) {
  absl::flat_hash_set<std::string_view> others;
  for (const CallerGrant& grant : other.grants()) others.insert(grant.name);
  for (const CallerGrant& grant : table.grants()) {
    if (!others.contains(grant.name)) LogInfo(message, {{"caller", grant.name}});
  }
}

}  // namespace

absl::Status CallerLoader::Start() {
  if (options_.file.empty()) {
    listed_ = CallerTable::ForEverybody(options_);
  } else {
    RANDEN_RETURN_IF_ERROR(ReadFile().status());
  }
  WatchListed();
  for (auto& [name, keys] : keys_) {
    keys.Refresh(/*force=*/true);
    if (options_.file.empty()) RANDEN_RETURN_IF_ERROR(keys.status());
  }
  Publish();
  return absl::OkStatus();
}

void CallerLoader::LogStart() const {
  if (!options_.file.empty()) {
    LogInfo("only listed callers are served", {{"callers", absl::StrCat(listed_.grants().size())}});
  } else if (keys_.empty()) {
    LogInfo("no --keys: serving fresh results and seed-only sessions");
  }
  for (const auto& [name, keys] : keys_) {
    if (keys.status().ok()) {
      LogInfo(Describe(*keys.ring()), {{"caller", name}});
    } else {
      LogKeyFailure(name, keys);
    }
  }
}

bool CallerLoader::Refresh() {
  const bool new_callers = !options_.file.empty() && RefreshFile();
  const bool new_keys = RefreshKeys();
  if (new_callers || new_keys) Publish();
  return new_callers || new_keys;
}

absl::StatusOr<bool> CallerLoader::ReadFile() {
  const auto with_path = [this](const absl::Status& cause) {
    return absl::InvalidArgumentError(
        absl::StrCat("callers file ", Printable(options_.file), ": ", cause.message()));
  };
  absl::StatusOr<std::string> text = ReadText(options_.file);
  if (!text.ok()) return with_path(text.status());
  if (*text == good_text_) return false;
  absl::StatusOr<CallerTable> parsed = CallerTable::Parse(*text, options_);
  if (!parsed.ok()) return with_path(parsed.status());
  good_text_ = *std::move(text);
  listed_ = *std::move(parsed);
  return true;
}

bool CallerLoader::RefreshFile() {
  const absl::StatusOr<bool> changed = ReadFile();
  file_.Report(changed.status());
  if (!changed.value_or(false)) return false;
  LogInfo("the callers file is applied", {{"callers", absl::StrCat(listed_.grants().size())}});
  LogNamesOnlyIn(listed_, *table(), "a caller was added");
  LogNamesOnlyIn(*table(), listed_, "a caller was removed");
  WatchListed();
  return true;
}

void CallerLoader::WatchListed() {
  // Otherwise whoever may write to one caller's directory could link to another's key.
  const auto links = options_.file.empty() ? KeyRing::Links::kAnywhere : KeyRing::Links::kWithin;
  std::map<std::string, WatchedKeys> listed;
  for (const CallerGrant& grant : listed_.grants()) {
    if (grant.key_directory.empty()) continue;
    auto old = keys_.extract(grant.name);
    if (old && old.mapped().directory() == grant.key_directory) listed.insert(std::move(old));
    listed.try_emplace(grant.name, grant.key_directory, links);
  }
  keys_ = std::move(listed);
}

bool CallerLoader::RefreshKeys() {
  const size_t period = keys_.size() / kForcedReads + 1;
  size_t turn = ++refreshes_;
  bool changed = false;
  for (auto& [name, keys] : keys_) {
    const absl::Status before = keys.status();
    if (keys.Refresh(/*force=*/turn++ % period == 0)) {
      LogInfo(Describe(*keys.ring()), {{"caller", name}});
      ++key_changes_;
      changed = true;
    }
    if (!keys.status().ok()) ++key_failures_;
    if (keys.status() == before) continue;
    changed = true;
    if (keys.status().ok()) {
      LogInfo("the key directory is good again", {{"caller", name}});
    } else {
      LogKeyFailure(name, keys);
    }
  }
  return changed;
}

void CallerLoader::Publish() {
  auto table = std::make_shared<CallerTable>(listed_);
  for (CallerGrant& grant : table->grants()) {
    if (grant.key_directory.empty()) continue;
    const WatchedKeys& keys = keys_.at(grant.name);
    grant.keys_failing = !keys.status().ok();
    if (keys.ring() != nullptr) {
      grant.keys = keys.ring();
    } else if (grant.sessions == SessionPolicy::kAll) {
      // Otherwise OpenSession would give it a seed-only session, whose token is a secret.
      grant.sessions = SessionPolicy::kKeyed;
    }
  }
  table_ = std::move(table);
}

}  // namespace randen
