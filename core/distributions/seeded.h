#pragma once

#include "core/distributions/table.h"

namespace randen {

// The form of a row of the table in which every number comes from bytes of its own, at a fixed
// place in the stream. So a stream that puts a unit's bytes there gives that unit's value.
const Distribution& SeededForm(const Distribution& distribution);

}  // namespace randen
