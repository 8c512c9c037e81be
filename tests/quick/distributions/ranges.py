"""The ranges that the proto gives the parameters, each with the corners that lie within it."""

import math
import sys
from itertools import product
from math import inf

from tests.quick.distributions.cases import LAST, parameters_of

LARGEST = sys.float_info.max

# The first and last entries of each are its ends.
FINITE = -LARGEST, -1.0, 0.0, 5e-324, 1.0, 1 + 2**-52, LARGEST
LOCATION = -1e300, -1.0, 0.0, 5e-324, 1.0, 1 + 2**-52, 1e300
POSITIVE = 1e-300, 1e-17, 1e-3, 1 - 2**-53, 1.0, 1 + 2**-52, 40.0, 1e17, 1e300
SPREAD = 0.0, 5e-324, *POSITIVE
CHANCE = 0.0, 5e-324, 1e-17, 2**-53, 0.25, 0.5, 0.5 + 2**-53, 1 - 2**-53, 1.0
SOME_CHANCE = 1e-17, math.nextafter(1e-8, 0), 1e-8, 0.25 - 2**-55, *CHANCE[4:]
COUNT = 0, 1, 2, 63, 64, 65, 16_384, 2**31, 2**53 + 1, 2**62 - 1
SIGNED = -(2**63), -1, 0, 2**32 - 1, 2**32, LAST
NOISE = 1e-15, 0.1, 1 - 2**-53, 1.0, 2.0, 127.9, 128.0, 2.0**32, 1e15

CORNERS = {
    "integer": [SIGNED, SIGNED],
    "uniform": [FINITE, FINITE],
    "normal": [LOCATION, SPREAD],
    "exponential": [POSITIVE],
    "bernoulli": [CHANCE],
    "lognormal": [(-1e300, -745.0, 0.0, 709.5, 1e300), SPREAD],
    "gamma": [SPREAD, SPREAD],
    "beta": [POSITIVE, POSITIVE],
    "student_t": [POSITIVE],
    "weibull": [POSITIVE, POSITIVE],
    "pareto": [POSITIVE, POSITIVE],
    "laplace": [LOCATION, SPREAD],
    "gumbel": [LOCATION, SPREAD],
    "triangular": [LOCATION] * 3,
    "truncated_normal": [
        (-1e300, -40.0, 0.0, 0.5, 1e300),
        (1e-300, 0.4, 1.0, 1e17, 1e300),
        (-inf, *LOCATION),
        (*LOCATION, inf),
    ],
    "poisson": [
        (
            0.0,
            5e-324,
            1e-17,
            1.0,
            32 - 2**-48,
            32.0,
            745.0,
            4096 - 2**-41,
            4096.0,
            2.0**52,
            2.0**53 + 2,
            9.2e18,
        )
    ],
    "binomial": [(*COUNT, LAST), CHANCE],
    "geometric": [SOME_CHANCE],
    "negative_binomial": [SPREAD, SOME_CHANCE],
    "hypergeometric": [COUNT, COUNT, (*COUNT, LAST - 1)],
    "zipf": [(*SPREAD[:-2], 10_000.0, 1e300), (*COUNT[1:], 2**62, LAST)],
    "discrete_laplace": [NOISE],
    "discrete_gaussian": [NOISE],
}

# What must hold between parameters.
RULES = {
    "integer": lambda low, high: low <= high,
    "uniform": lambda low, high: low < high,
    "triangular": lambda low, mode, high: low <= mode <= high and low < high,
    "truncated_normal": lambda mean, stddev, low, high: low < high,
    "negative_binomial": lambda n, p: (n + 10 * math.sqrt(n) + 50) * (1 - p) <= 9.2e18 * p,
    "hypergeometric": lambda good, bad, draws: draws <= good + bad,
}

# The least and the greatest value. The others may be any finite number.
SUPPORTS = {
    "integer": lambda low, high: (low, high),
    "uniform": lambda low, high: (low, math.nextafter(high, -inf)),
    "exponential": lambda rate: (0, LARGEST),
    "bernoulli": lambda p: (int(p == 1), int(p > 0)),
    "lognormal": lambda mu, sigma: (2**-1022, LARGEST),
    "gamma": lambda shape, scale: (2**-1022, LARGEST) if shape and scale else (0, 0),
    "beta": lambda alpha, beta: (0, 1),
    "weibull": lambda shape, scale: (2**-1022, LARGEST),
    "pareto": lambda shape, scale: (scale, LARGEST),
    "triangular": lambda low, mode, high: (low, high),
    "truncated_normal": lambda mean, stddev, low, high: (max(low, -LARGEST), min(high, LARGEST)),
    "poisson": lambda mean: (0, LAST if mean else 0),
    "binomial": lambda n, p: (n if p == 1 else 0, n if p else 0),
    "geometric": lambda p: (1, LAST if p < 1 else 1),
    "negative_binomial": lambda n, p: (0, LAST if n and p < 1 else 0),
    "hypergeometric": lambda good, bad, draws: (max(draws - bad, 0), min(good, draws)),
    "zipf": lambda exponent, most: (1, most),
}


def corners(name, allowed=True):
    """Every mix of its parameters' corners that keeps the rules, or else that breaks them."""
    rule = RULES.get(name, lambda *_: True)
    return [parameters_of(name, row) for row in product(*CORNERS[name]) if rule(*row) == allowed]


def support(name, parameters):
    return SUPPORTS.get(name, lambda *_: (-LARGEST, LARGEST))(*parameters.values())
