#include "core/keys/printable.h"

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "core/keys/key_file.h"

namespace randen {

std::string Printable(std::string_view text) {
  if (absl::StrContains(text, "-record1.")) return "(a record, not shown)";
  if (absl::StrContains(text, "randen1.")) return "(a token, not shown)";
  if (absl::StrContains(text, "randen-share1")) return "(a key share, not shown)";
  if (absl::StrContains(text, "-----BEGIN ")) return "(PEM text, not shown)";
  if (ParseKey(text).ok()) return "(what looks like a key, not shown)";
  return absl::Utf8SafeCHexEscape(text);
}

}  // namespace randen
