"""The notation of the stream format, and the standard algorithms that Python lacks."""

import hashlib
import struct


def H(key, message):
    return hashlib.blake2b(message, key=key, digest_size=32).digest()


def u64(n):
    return n.to_bytes(8, "little")


def field(text):
    return u64(len(text.encode())) + text.encode()


def rotate(x, by, width):
    return (x << by | x >> (width - by)) % 2**width


def chacha20_block(key, counter, nonce):
    columns = [(i, 4 + i, 8 + i, 12 + i) for i in range(4)]
    diagonals = [(i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4) for i in range(4)]
    start = struct.unpack("<16I", b"expand 32-byte k" + key + u64(counter) + u64(nonce))
    x = list(start)
    for a, b, c, d in (columns + diagonals) * 10:
        for total, term, mixed, by in (a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7):
            x[total] = (x[total] + x[term]) % 2**32
            x[mixed] = rotate(x[mixed] ^ x[total], by, 32)
    return struct.pack("<16I", *((a + b) % 2**32 for a, b in zip(x, start, strict=True)))


def chacha20(key, size):
    """RFC 8439's key stream, with a zero nonce, from counter 0."""
    return b"".join(chacha20_block(key, block, 0) for block in range(-(-size // 64)))[:size]


def siphash24(key, message):
    constants = struct.unpack(">4Q", b"somepseudorandomlygeneratedbytes")
    v = [c ^ k for c, k in zip(constants, struct.unpack("<4Q", key * 2), strict=True)]

    def rounds(count):
        for a, b, by in [(0, 1, 13), (2, 3, 16), (2, 1, 17), (0, 3, 21)] * count:
            v[a] = (v[a] + v[b]) % 2**64
            v[b] = rotate(v[b], by, 64) ^ v[a]
            if b == 1:
                v[a] = rotate(v[a], 32, 64)

    padded = message + bytes(7 - len(message) % 8) + bytes([len(message) % 256])
    for (word,) in struct.iter_unpack("<Q", padded):
        v[3] ^= word
        rounds(2)
        v[0] ^= word
    v[2] ^= 0xFF
    rounds(4)
    return v[0] ^ v[1] ^ v[2] ^ v[3]
