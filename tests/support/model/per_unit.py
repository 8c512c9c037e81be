"""A value for each unit: its seed, its bytes of noise, and the forms that take a seed."""

import re
from itertools import count

from tests.support.model import noise
from tests.support.model.distributions import fraction, scaled
from tests.support.model.functions import exp, positive
from tests.support.model.primitives import H, chacha20, field, siphash24, u64
from tests.support.model.seeds import Seed, gauss, inside, wait


def message(unit):
    if re.fullmatch("0|-?[1-9][0-9]{0,18}", unit) and -(2**63) <= int(unit) < 2**63:
        return u64(int(unit) % 2**64) + b"\xff"
    return unit.encode()


def seed(key, unit):
    return Seed(siphash24(key[:16], message(unit)))


def component_seeds(key, unit, d):
    of_unit = seed(key, unit)
    return [Seed(of_unit(j + 1)) for j in range(d)]


def noise_bytes(key, unit):
    return noise.bytes_from(chacha20(H(key, field(unit)), noise.SIZE))


def integer(W, max, min=0):
    n = max - min + 1
    products = (W(r) * n for r in count())
    return min + (next(product for product in products if product % 2**64 >= 2**64 % n) >> 64)


def normal(W, mean=0.0, stddev=1.0):
    return mean + stddev * gauss(W(0), W(1))


FORMS = {
    "integer": integer,
    "bernoulli": lambda W, p: int(inside(W(0)) < p),
    "uniform": lambda W, min=0.0, max=1.0: scaled(fraction(W(0)), min, max),
    "normal": normal,
    "exponential": lambda W, rate=1.0: wait(W(0)) * (1 / rate),
    "lognormal": lambda W, mu=0.0, sigma=1.0: positive(exp(normal(W, mu, sigma))),
}
