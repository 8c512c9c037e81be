// A record's draws with their values, and what was left out. docs/reference/rng.md describes both
// forms. Each ends with a newline, and takes bounded time whatever the record asks for.
#pragma once

#include <string>

#include "core/rng/record.h"

namespace randen {

std::string ShowAsTable(const OpenRecord& record);
std::string ShowAsJson(const OpenRecord& record);

}  // namespace randen
