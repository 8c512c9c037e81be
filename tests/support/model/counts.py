"""The distributions of counts, which take a Seed for each number."""

import math
from functools import lru_cache
from itertools import count

from tests.support.model.count_methods import SEARCH_BELOW, Search, method_for
from tests.support.model.functions import exp, expm1, ln, ln1p, stirling
from tests.support.model.reals import gamma
from tests.support.model.seeds import Seed, inside, wait


@lru_cache
def poisson_method(mean):
    return method_for(mean, lambda: exp(-mean), lambda k: mean, [mean])


def poisson(W, mean):
    return poisson_method(mean)(W)


@lru_cache
def binomial_method(n, q):
    x = float(n)
    mean = x * q
    return method_for(
        mean * (1 - q),
        lambda: exp(x * ln1p(-q)),
        lambda k: (x - k) * (q / (1 - q)),
        [mean, x - mean],
    )


def binomial(W, n, p):
    return n - binomial_method(n, 1 - p)(W) if p > 0.5 else binomial_method(n, p)(W)


@lru_cache
def hypergeometric_method(rarer, fewer, total):
    g, d, o, n = map(float, (rarer, fewer, total - rarer - fewer, total))
    share = 1 / max(n, 1)
    mean = g * (d * share)

    def first():
        z, c = n + 0.5, o + 0.5
        a, b = c + d, c + g
        rest = (stirling(a) - stirling(z)) + (stirling(b) - stirling(c))
        return exp(g * ln1p(-d / a) + d * ln1p(-g / b) + z * ln1p(g * d / (z * c)) + rest)

    return method_for(
        mean * (1 - g * share) * (n - d) / max(n - 1, 1),
        first,
        lambda k: (g - k) * (d - k) / (o + (k + 1)),
        [mean, g - mean, o + mean, d - mean],
    )


def hypergeometric(W, good, bad, draws):
    total = good + bad
    rarer, fewer = min(good, bad), min(draws, total - draws)
    k = hypergeometric_method(rarer, fewer, total)(W)
    k = rarer - k if fewer < draws else k
    return draws - k if good > bad else k


def negative_binomial(W, n, p):
    odds = (1 - p) / p
    mean = n * odds
    if p >= 0.25 and mean < SEARCH_BELOW:
        return Search(mean, exp(n * ln(p)), lambda k: (n + k) * (1 - p))(W)
    return poisson(Seed(W(-2)), min(gamma(W, n, odds), 9.2e18))


def multinomial(seeds, n, p):
    tail = [0.0]
    for chance in reversed(p):
        tail.append(chance + tail[-1])
    tail.reverse()
    components = []
    for j, W in enumerate(seeds):
        rarer = min(p[j], tail[j + 1])
        k = binomial(W, n, rarer / tail[j]) if rarer > 0 else 0
        components.append(n - k if p[j] > rarer else k)
        n -= components[-1]
    return components


def geometric(W, p):
    if p == 1:
        return 1
    rate = -ln1p(-p)
    if p >= 1e-8:
        return math.floor(wait(W(0)) * (1 / rate)) + 1
    rest = math.floor(-ln1p(inside(W(1)) * expm1(-rate * 2**24)) / rate)
    return math.floor(wait(W(0)) / (rate * 2**24)) * 2**24 + min(rest + 1, 2**24)


def zipf(W, exponent, max=2**63 - 1):
    octaves = max.bit_length()
    growth = 1e-30 if exponent == 1 else (1 - exponent) * 0.6931471805599453
    for r in count():
        j = min(math.floor(ln1p(inside(W(3 * r)) * expm1(octaves * growth)) / growth), octaves - 1)
        k = (W(3 * r + 1) | 2**63) >> (63 - j)
        m = (k << 52 >> j) / 2**52
        if k <= max and wait(W(3 * r + 2)) > exponent * ln(m):
            return k
