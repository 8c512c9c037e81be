"""A number's seed, the words that follow from it, and what is made of a word or two."""

import math

from tests.support.model.distributions import fraction
from tests.support.model.functions import ln, sin_pi


class Seed:
    """Calling it gives W(j). `furthest` shows how many rounds a number took."""

    def __init__(self, word):
        self.word, self.furthest = word, 0

    def __call__(self, j):
        self.furthest = max(self.furthest, j)
        if j == 0:
            return self.word
        z = (self.word + j * 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31


def inside(w):
    return fraction(w) + 2**-53


def wait(w):
    return -ln(inside(w))


def sine(w):
    return sin_pi(inside(w) - 0.5)


def gauss(v, w):
    return math.sqrt(2 * wait(v)) * sine(w)


def height(v, w):
    return (v % 4096 + inside(w)) / 4096


def under(v, limit):
    return v % 4096 <= limit * 4096 - 1
