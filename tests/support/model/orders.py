"""Shuffles, permutations and samples without weights or replacement."""

import math

from tests.support.model.aes import aesenc, number, xor

SHUFFLE_LIMIT = 1_000_000
PERMUTE_LIMIT = 65_536


class Indices(dict):
    """The array 0, 1, 2..., stored sparsely."""

    def __missing__(self, position):
        return position


def roll_dice(reader, left):
    dice = min(max(60 // left.bit_length(), 1), 6)
    sides = [max(left - d, 1) for d in range(dice)]
    while True:
        rest, rolls = reader.word(), []
        for side in sides:
            roll, rest = divmod(rest * side, 2**64)
            rolls.append(roll)
        if rest >= 2**64 % math.prod(sides):
            return rolls


def fisher_yates(reader, n, steps):
    """Returns the array after `steps` steps."""
    a, i = Indices(), 0
    while n - i >= 2 and i < steps:
        for roll in roll_dice(reader, n - i)[: min(steps, n) - i]:
            a[i], a[i + roll] = a[i + roll], a[i]
            i += 1
    return a


def cipher(reader, n):
    """Returns the function from a position to the index that it holds."""
    k = [[reader.read(16) for _ in range(4)] for _ in range(16)]
    b = (n - 1).bit_length()
    low_bits, high_bits = b // 2, b - b // 2

    def F(r, x):
        block = xor(x.to_bytes(16, "little"), k[r][0])
        for key in k[r][1], k[r][2], k[r][3], bytes(16):
            block = aesenc(block, key)
        return number(block)

    def encipher(x):
        high, low = divmod(x, 2**low_bits)
        for r in range(0, 16, 2):
            low = (low + F(r, high)) % 2**low_bits
            high = (high + F(r + 1, low)) % 2**high_bits
        return high << low_bits | low

    def index_at(x):
        while (x := encipher(x)) >= n:
            pass
        return x

    return index_at


def order(reader, n, limit, positions):
    """Returns what a range of positions holds."""
    if n > limit:
        return list(map(cipher(reader, n), positions))
    a = fisher_yates(reader, n, positions.stop)
    return [a[p] for p in positions]


def subset(draw, n, positions):
    steps = SHUFFLE_LIMIT
    a = fisher_yates(draw.reader("sample"), n, min(positions.stop, steps))
    head = [a[p] for p in positions if p < steps]
    if positions.stop <= steps:
        return head
    later = range(max(positions.start - steps, 0), positions.stop - steps)
    o = order(draw.reader("sample", draw.part), n - steps, PERMUTE_LIMIT, later)
    return head + [a[steps + index] for index in o]
