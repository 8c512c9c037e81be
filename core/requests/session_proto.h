#pragma once

#include "absl/status/statusor.h"
#include "core/session/session.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

// Refuses versions, fields and generators that this release doesn't know, and all that
// CheckSession does.
absl::StatusOr<Session> SessionFromProto(const v1::Session& proto);

// Whether both give a draw number, and differ in nothing else. Then SessionFromProto treats them
// alike, so one parsed session can serve both.
bool CanShare(const v1::Session& a, const v1::Session& b);

v1::Session SessionToProto(const Session& session);

// The mode of the session's replies.
v1::Mode ModeOf(const Session& session);

}  // namespace randen
