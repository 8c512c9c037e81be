"""One AES round, on a row of blocks at once: block by block, Python is five times as slow."""

from functools import cache


def double(x):
    """Multiplies by 2 in AES's field."""
    return (x << 1) ^ (0x11B if x & 0x80 else 0)


def make_sbox():
    powers = [1]  # Of 3, which generates the field.
    while len(powers) < 255:
        powers.append(powers[-1] ^ double(powers[-1]))
    inverse = {0: 0} | {x: powers[-i] for i, x in enumerate(powers)}
    spread = (b ^ b << 1 ^ b << 2 ^ b << 3 ^ b << 4 for _, b in sorted(inverse.items()))
    return bytes((b ^ b >> 8 ^ 0x63) & 0xFF for b in spread)


SBOX = make_sbox()
DOUBLE = bytes(map(double, range(256)))


def number(data):
    return int.from_bytes(data, "little")


def xor(a, b):
    return (number(a) ^ number(b)).to_bytes(len(a), "little")


@cache
def column_masks(size):
    return number(b"\xff\xff\xff\0" * (size // 4)), number(b"\0\0\0\xff" * (size // 4))


def aesenc(blocks, keys):
    """ShiftRows, SubBytes and MixColumns on each 16 bytes of `blocks`, then XOR with `keys`."""
    shifted = bytearray(len(blocks))
    for i in range(16):
        shifted[i::16] = blocks[5 * i % 16 :: 16]
    substituted = shifted.translate(SBOX)
    once, twice = number(substituted), number(substituted.translate(DOUBLE))
    upper_rows, last_row = column_masks(len(blocks))

    def next_row(x):
        return (x >> 8) & upper_rows | (x << 24) & last_row

    mixed = twice ^ next_row(twice ^ once ^ next_row(once ^ next_row(once)))
    return (mixed ^ number(keys)).to_bytes(len(blocks), "little")
