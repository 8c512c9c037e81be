#pragma once

#include <atomic>
#include <cstdint>

namespace randen::python {

// How many forks lie between this process and the one that loaded the module. Python's own hooks
// would miss the forks of a server that embeds it. AddWords starts the count.
inline std::atomic<uint64_t> forks = 0;

}  // namespace randen::python
