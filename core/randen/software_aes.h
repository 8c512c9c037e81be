#pragma once

#include <cstdint>

namespace randen {

// ShiftRows, SubBytes and MixColumns on four blocks, in place. No branch and no address depends
// on the data: table look-ups would leak the state through the cache.
void SoftwareAesRound(uint8_t (&blocks)[64]);

}  // namespace randen
