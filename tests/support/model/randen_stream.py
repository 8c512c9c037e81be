"""Randen, and the stream that is made of it."""

from itertools import count

from tests.support.model.aes import aesenc, xor
from tests.support.model.keys import draw_key, round_keys
from tests.support.model.primitives import u64

SEGMENT = 245_760
LANES = 4
SHUFFLE = 7, 2, 13, 4, 11, 8, 3, 6, 15, 0, 9, 10, 1, 14, 5, 12


def split(data, size):
    return [data[i : i + size] for i in range(0, len(data), size)]


def generations(states, keys):
    """Runs Generate on all `states` for ever. Each output is their blocks 1, their blocks 2..."""
    lanes = len(states)
    # blocks[j] holds block j of every lane.
    blocks = [b"".join(state[16 * j : 16 * j + 16] for state in states) for j in range(16)]
    rounds = [b"".join(key * lanes for key in split(eight, 16)) for eight in split(keys, 128)]
    while True:
        inner = blocks[0]
        for key in rounds:
            even, odd = b"".join(blocks[0::2]), b"".join(blocks[1::2])
            blocks[1::2] = split(aesenc(aesenc(even, key), odd), 16 * lanes)
            blocks = [blocks[j] for j in SHUFFLE]
        blocks[0] = xor(blocks[0], inner)
        yield b"".join(blocks[1:])


def lane_start(key, segment, lane):
    state = bytearray(256)
    for word, value in (4, key[:16]), (8, key[16:]), (12, u64(segment)), (13, u64(lane)):
        state[8 * word : 8 * word + len(value)] = value
    return bytes(state)


def chunks(node, purpose, draw, offset):
    """Yields a draw's stream from byte `offset` on, in pieces."""
    key = draw_key(node, purpose, draw)
    first, skip = divmod(offset, SEGMENT)
    for segment in count(first):
        states = [lane_start(key, segment, lane) for lane in range(LANES)]
        outputs = generations(states, round_keys(node))
        next(outputs)
        for _ in range(256):
            output = next(outputs)
            yield output[skip:]
            skip = max(skip - len(output), 0)
