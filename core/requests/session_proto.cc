#include "core/requests/session_proto.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "core/requests/request_checks.h"
#include "core/session/token.h"
#include "core/status_macros.h"

namespace randen {
namespace {

absl::Status DecidedByToken(std::string_view field, std::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat("session.token allows no session.", field, why));
}

absl::StatusOr<Session> SessionFromToken(const v1::Session& proto) {
  if (!proto.key_id().empty()) return DecidedByToken("key_id", ", which it decides");
  if (proto.generator() != 0) return DecidedByToken("generator", ", which it decides");
  if (proto.version() != 0) return DecidedByToken("version", ", which it decides");
  RANDEN_ASSIGN_OR_RETURN(Session session, ParseToken(proto.token()));
  if (session.draw == 0) {
    session.draw = proto.draw();
  } else if (proto.draw() != 0) {
    return DecidedByToken("draw", absl::StrCat(" if it names one, and it names ", session.draw));
  } else if (!proto.path().empty()) {
    return DecidedByToken("path", absl::StrCat(" if it names a draw, here ", session.draw,
                                               ": the child would be the same for every draw"));
  }
  session.path.insert(session.path.end(), proto.path().begin(), proto.path().end());
  RANDEN_RETURN_IF_ERROR(CheckSession(session));
  return session;
}

}  // namespace

absl::StatusOr<Session> SessionFromProto(const v1::Session& proto) {
  if (proto.version() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("session.version is ", proto.version(), "; this release knows only 1"));
  }
  RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(proto, "session"));
  if (proto.has_token()) return SessionFromToken(proto);
  if (!v1::Generator_IsValid(proto.generator())) {
    return absl::InvalidArgumentError(absl::StrCat(
        "session.generator is ", static_cast<int>(proto.generator()), ", unknown to this release"));
  }
  Session session = {
      .seed = proto.seed(),
      .key_id = proto.key_id(),
      .path = {proto.path().begin(), proto.path().end()},
      .draw = proto.draw(),
      .generator =
          proto.generator() == v1::GENERATOR_TRIVIUM ? Generator::kTrivium : Generator::kRanden,
  };
  if (proto.has_exported()) {
    if (proto.exported().size() != NodeKey::kSize) {
      return absl::InvalidArgumentError(absl::StrCat("session.exported has ",
                                                     proto.exported().size(),
                                                     " bytes; it must have ", NodeKey::kSize));
    }
    std::memcpy(session.exported.emplace().bytes, proto.exported().data(), NodeKey::kSize);
  }
  RANDEN_RETURN_IF_ERROR(CheckSession(session));
  return session;
}

bool CanShare(const v1::Session& a, const v1::Session& b) {
  return a.draw() != 0 && b.draw() != 0 && a.root_case() == b.root_case() && a.seed() == b.seed() &&
         a.exported() == b.exported() && a.token() == b.token() && a.key_id() == b.key_id() &&
         std::ranges::equal(a.path(), b.path()) && a.generator() == b.generator() &&
         a.version() == b.version() && a.unknown_fields().empty() && b.unknown_fields().empty();
}

v1::Session SessionToProto(const Session& session) {
  v1::Session proto;
  // The message can't hold this mistake, so it is left with no root, which every reader refuses.
  if (session.parent_draw != 0) return proto;
  if (session.exported) {
    proto.set_exported(session.exported->view());
  } else {
    proto.set_seed(session.seed);
  }
  proto.set_key_id(session.key_id);
  proto.mutable_path()->Assign(session.path.begin(), session.path.end());
  proto.set_draw(session.draw);
  if (session.generator == Generator::kTrivium) proto.set_generator(v1::GENERATOR_TRIVIUM);
  return proto;
}

v1::Mode ModeOf(const Session& session) {
  return session.keyed() ? v1::MODE_KEYED : v1::MODE_SEEDED;
}

}  // namespace randen
