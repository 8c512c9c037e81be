"""The specified functions are close to the true ones. No test of fit could show 1e-10."""

import math
import random

import mpmath
import pytest

from tests.support.model import functions

mp = mpmath.MPContext()
mp.dps = 60


def scales(rng, low, high):
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def either_sign(rng, high):
    return rng.choice([-1, 1]) * rng.choice([scales(rng, 1e-20, high), rng.uniform(0, high)])


def true_stirling(z):
    return mp.loggamma(z + 0.5) - z * mp.log(z) + z - mp.log(2 * mp.pi) / 2


# The true function, a maker of arguments, and the largest relative error.
FUNCTIONS = {
    "ln": (mp.log, lambda rng: rng.choice([scales(rng, 1e-300, 1e300), 2 * rng.random()]), 5e-16),
    "ln1p": (mp.log1p, lambda rng: either_sign(rng, 0.999), 8e-16),
    "excess": (lambda t: mp.log1p(t) - t, lambda rng: either_sign(rng, 0.999), 5e-15),
    "exp": (mp.exp, lambda rng: either_sign(rng, rng.choice([2, 700])), 3e-16),
    "expm1": (mp.expm1, lambda rng: either_sign(rng, 2), 8e-16),
    "sin_pi": (mp.sinpi, lambda rng: either_sign(rng, 0.5), 6e-16),
    "stirling": (true_stirling, lambda rng: int(scales(rng, 0.5, 1e3) ** 2) + 0.5, 2e-14),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_are_accurate(name):
    true, argument, most = FUNCTIONS[name]
    rng = random.Random(1)
    for x in (argument(rng) for _ in range(2000)):
        assert abs(getattr(functions, name)(x) / true(mp.mpf(x)) - 1) < most, x
