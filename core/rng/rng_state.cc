#include "core/rng/rng_state.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/rng/record.h"
#include "core/rng/recorded_call.h"
#include "core/session/token.h"
#include "core/status_macros.h"

namespace randen {

absl::StatusOr<std::unique_ptr<RngState>> RngState::Open(const Session& session,
                                                         const RngKey* key) {
  RANDEN_ASSIGN_OR_RETURN(std::string token, FormatToken(session));
  // Past draw 0 a session has no children, so nobody could find its key again.
  if (key != nullptr && session.draw == 0)
    return std::make_unique<RngState>(*key, std::move(token));
  RANDEN_ASSIGN_OR_RETURN(const RngKey derived, DeriveRngKey(session));
  return std::make_unique<RngState>(derived, std::move(token));
}

absl::StatusOr<std::unique_ptr<RngState>> RngState::OpenReplay(std::string_view record,
                                                               bool go_on) {
  RANDEN_ASSIGN_OR_RETURN(OpenRecord open, OpenRecord::Open(record));
  auto state = std::make_unique<RngState>(open.key, open.token);
  state->replay_ = std::make_unique<Replay>(std::move(open));
  state->go_on_ = go_on;
  return state;
}

RngState::RngState(const RngKey& key, std::string token) : key_(key), token_(std::move(token)) {}

absl::StatusOr<RngState::Name*> RngState::Find(NameId id) {
  if (id == kRoot) return &root_;
  if (id <= children_.size()) return children_[id - 1].get();
  return absl::InvalidArgumentError(absl::StrCat("this Rng has no child number ", id));
}

absl::StatusOr<RngState::NameId> RngState::Child(NameId parent, std::string_view name) {
  RANDEN_ASSIGN_OR_RETURN(const Name* const above, Find(parent));
  RANDEN_RETURN_IF_ERROR(CheckChildName(name, above->depth + 1));
  scratch_.Truncate(0);
  scratch_.Raw(above->path_view());
  scratch_.Blob(name);
  const auto place = by_path_.lower_bound(scratch_.view());
  if (place != by_path_.end() && place->first == scratch_.view()) return place->second->id;
  const Name& child = *children_.emplace_back(
      std::make_unique<Name>(*above, name, scratch_.view(), children_.size() + 1));
  by_path_.emplace_hint(place, child.path_view(), &child);
  return child.id;
}

absl::StatusOr<size_t> RngState::Draw(NameId id, const RngCall& call, void* out) {
  RANDEN_ASSIGN_OR_RETURN(Name* const name, Find(id));
  RngStream stream(name->keys, name->log.draws());
  RANDEN_ASSIGN_OR_RETURN(const size_t size, call.Draw(stream, out));
  scratch_.Truncate(0);
  EncodeCall(call, scratch_);
  name->log.Add(scratch_.view());
  if (replay_ != nullptr) [[unlikely]] {
    absl::Status same = replay_->Compare(name->path_view(), name->log, scratch_.view());
    if (!same.ok() && !go_on_) return same;
  }
  return size;
}

std::string RngState::Record(bool exported) const {
  std::vector<LoggedName> names;
  names.reserve(children_.size() + 1);
  if (root_.log.draws() > 0) names.push_back({"", &root_.log});
  for (const auto& [path, name] : by_path_) {
    if (name->log.draws() > 0) names.push_back({path, &name->log});
  }
  scratch_.Truncate(0);
  WriteContents(names, scratch_);
  return SealRecord(key_, token_, scratch_.view(), exported);
}

}  // namespace randen
