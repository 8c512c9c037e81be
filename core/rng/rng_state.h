#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/rng/call_log.h"
#include "core/rng/record_contents.h"
#include "core/rng/replay.h"
#include "core/rng/rng_call.h"
#include "core/rng/rng_keys.h"
#include "core/session/session.h"

namespace randen {

// One request's generator with all its children, which each language's Rng wraps.
// docs/reference/rng.md specifies it. It can't be copied, since a copy would repeat it, and it is
// wiped at the end. A wrapper must add a lock, and refuse to draw after a fork.
class RngState {
 public:
  // Stands for the Rng itself or one of its children, for as long as this object lasts.
  using NameId = uint32_t;
  static constexpr NameId kRoot = 0;

  // `key` is the first 32 bytes of SessionOfRngKey(session). If it is null, it is worked out here,
  // which needs a session with no key id.
  static absl::StatusOr<std::unique_ptr<RngState>> Open(const Session& session, const RngKey* key);

  // Takes what OpenRecord::Open does. A draw that differs from the record fails with kDiverged,
  // unless `go_on`. Either way it counts as made, and Finish reports it.
  static absl::StatusOr<std::unique_ptr<RngState>> OpenReplay(std::string_view record, bool go_on);

  RngState(const RngKey& key, std::string token);
  RngState(const RngState&) = delete;
  RngState& operator=(const RngState&) = delete;

  // The same name gives the same child, which goes on where it last was.
  absl::StatusOr<NameId> Child(NameId parent, std::string_view name);

  // As RngCall::Draw, with the name's next stream. An invalid call changes nothing.
  absl::StatusOr<size_t> Draw(NameId id, const RngCall& call, void* out);

  const std::string& token() const { return token_; }
  std::string Commitment() const { return CommitmentOf(key_); }
  // The draws so far. An exported record is a secret. Like a draw, this needs the lock.
  std::string Record(bool exported = false) const;

  // kDiverged if this is a replay that has diverged, or has recorded draws left. Changes nothing.
  absl::Status Finish() const { return replay_ ? replay_->Finish() : absl::OkStatus(); }

 private:
  struct Name {
    explicit Name(const RngKey& key) : keys(key) {}
    Name(const Name& parent, std::string_view name, std::string_view path, NameId id)
        : keys(parent.keys, name),
          path(path.begin(), path.end()),
          id(id),
          depth(parent.depth + 1) {}

    std::string_view path_view() const { return {path.data(), path.size()}; }

    NameKeys keys;
    CallLog log{keys};
    const WipedVector<char> path;
    const NameId id = kRoot;
    const uint32_t depth = 0;
  };

  absl::StatusOr<Name*> Find(NameId id);

  const RngKey key_;
  const std::string token_;
  Name root_{key_};
  // Child `id` is at `id` - 1.
  std::vector<std::unique_ptr<Name>> children_;
  std::map<std::string_view, const Name*, PathOrder> by_path_;
  mutable ByteWriter scratch_;
  std::unique_ptr<Replay> replay_;
  bool go_on_ = false;
};

}  // namespace randen
