"""Trivium as its specification has it, and the stream that is made of it."""

from itertools import count, islice

from tests.support.model.keys import draw_key
from tests.support.model.primitives import H, chacha20, field, u64

SEGMENT = 1 << 20
INSTANCES = 256
SLICE = INSTANCES // 8
WARM_UP = 1152


def keystream(key, iv, one=1):
    """Yields bits, given 80 bits of key and of IV.

    With more bits set in `one`, each bit position of the numbers is an instance of its own.
    """
    # s[0] is unused, so that the cells have their usual numbers.
    s = [0, *key[::-1], *[0] * 13, *iv[::-1], *[0] * 112, one, one, one]
    for rounds in count():
        t1 = s[66] ^ s[93]
        t2 = s[162] ^ s[177]
        t3 = s[243] ^ s[288]
        if rounds >= WARM_UP:
            yield t1 ^ t2 ^ t3
        t1 ^= s[91] & s[92] ^ s[171]
        t2 ^= s[175] & s[176] ^ s[264]
        t3 ^= s[286] & s[287] ^ s[69]
        s = [0, t3, *s[1:93], t1, *s[94:177], t2, *s[178:288]]


def seeds(key, segment):
    """Returns the 80 slices of the keys and the 80 of the IVs."""
    data = chacha20(H(key, field("segment") + u64(segment)), 160 * SLICE)
    slices = [int.from_bytes(data[i : i + SLICE], "little") for i in range(0, len(data), SLICE)]
    return slices[:80], slices[80:]


def chunks(node, purpose, draw, offset):
    """Yields a draw's stream from byte `offset` on, in pieces."""
    key = draw_key(node, "trivium " + purpose, draw)
    first, skip = divmod(offset, SEGMENT)
    for segment in count(first):
        slices = keystream(*seeds(key, segment), one=2**INSTANCES - 1)
        for output in islice(slices, SEGMENT // SLICE):
            yield output.to_bytes(SLICE, "little")[skip:]
            skip = max(skip - SLICE, 0)
