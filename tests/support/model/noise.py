"""Exact privacy noise. Each sampler takes an iterator over one value's bytes."""

from fractions import Fraction
from itertools import count, islice

from tests.support.model.primitives import H, u64

SIZE = 80


def bytes_from(data):
    yield from data[:48]
    for number in count():
        yield from H(data[48:], u64(number))


def chance(source, x):
    while 0 < (x := 256 * x - next(source)) < 1:
        pass
    return x >= 1


def survives(source, x):
    while True:
        k = 1
        while chance(source, Fraction(min(x, 1), k)):
            k += 1
        if k % 2 == 0 or x <= 1:
            return k % 2 == 1
        x -= 1


def discrete_laplace(source, scale):
    scale = Fraction(scale)
    b = int(max(scale, 1)).bit_length() - 1
    stride = 2**b
    while True:
        n = int.from_bytes(bytes(islice(source, b // 8 + 1)), "little")
        size = (n >> 1) % stride
        if survives(source, size / scale):
            while survives(source, stride / scale):
                size += stride
            if n % 2 == 0:
                return size
            if size > 0:
                return -size


def discrete_gaussian(source, sigma):
    while True:
        x = discrete_laplace(source, sigma)
        if survives(source, (abs(x) / Fraction(sigma) - 1) ** 2 / 2):
            return x
