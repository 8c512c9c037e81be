"""Every value has parameters of its own, which sweep across the points where methods change.

A value's place in its own distribution, by SciPy's CDF, must then be uniform.
"""

import numpy as np
import pytest
from scipy import special, stats

from tests.quick.distributions.drawing import SAMPLES, draw, fields_of
from tests.quick.distributions.fit import check_independent, unit_cells

SIZE = SAMPLES // 4


class Spread:
    def __init__(self):
        self.rng = np.random.default_rng(2)

    def even(self, low, high):
        return self.rng.uniform(low, high, SIZE)

    def scales(self, low, high):
        return np.exp(self.even(np.log(low), np.log(high)))

    def counts(self, high):
        return self.scales(1, high).astype(np.int64)


def truncated_normal(s):
    mean, stddev, low, width = s.even(-5, 5), s.scales(0.1, 9), s.even(-6, 6), s.scales(0.01, 20)
    ends = mean + low * stddev, mean + (low + width) * stddev

    def cdf(x):
        # The upper tail is mirrored, since only the lower one keeps its digits.
        side = np.where(low > 0, -1, 1)
        start, at, end = (special.ndtr(side * z) for z in (low, (x - mean) / stddev, low + width))
        return (at - start) / (end - start)

    return (mean, stddev, *ends), cdf


def triangular(s):
    low, width, peak = s.even(-9, 9), s.scales(0.01, 100), s.even(0, 1)
    return (low, low + peak * width, low + width), stats.triang(peak, low, width).cdf


def hypergeometric(s):
    good, bad = s.counts(3000), s.counts(3000)
    draws = s.rng.integers(good + bad + 1)
    # SciPy's Python loops over the values, where Boost's function beneath it doesn't.
    return (good, bad, draws), lambda k: np.where(
        k < np.maximum(draws - bad, 0),
        0,
        special._ufuncs._hypergeom_cdf(k, good, draws, good + bad),
    )


def zipf(s):
    exponent, most = 1 + s.scales(0.01, 5), s.counts(10**12)

    def weight(k):
        return special.zeta(exponent, 1) - special.zeta(exponent, k + 1)

    return (exponent, most), lambda k: weight(k) / weight(most)


def discrete_gaussian(s):
    sigmas, reach = np.geomspace(0.2, 50, 500), 500
    sums = np.exp(-((np.arange(-reach, reach) / sigmas[:, None]) ** 2) / 2).cumsum(axis=1)
    row = s.rng.integers(len(sigmas), size=SIZE)
    return (sigmas[row],), lambda k: sums[row, k + reach] / sums[row, -1]


def by(law, *columns):
    return columns, law(*columns).cdf


def shape_and_scale(law):
    return lambda s: by(lambda a, b: law(a, scale=b), s.scales(0.1, 300), s.scales(0.01, 100))


# Each returns the columns in the proto's order, and the CDF of all the values.
SWEEPS = {
    "integer": lambda s: by(lambda a, b: stats.randint(a, b + 1), -s.counts(99), s.counts(2**40)),
    "uniform": lambda s: by(lambda a, b: stats.uniform(a, b - a), s.even(-9, 0), s.even(1, 9)),
    "normal": lambda s: by(stats.norm, s.even(-9, 9), s.scales(0.01, 100)),
    "exponential": lambda s: by(lambda rate: stats.expon(scale=1 / rate), s.scales(0.01, 100)),
    "bernoulli": lambda s: by(stats.bernoulli, s.even(0, 1)),
    "lognormal": lambda s: by(
        lambda mu, sigma: stats.lognorm(sigma, scale=np.exp(mu)), s.even(-9, 9), s.scales(0.01, 9)
    ),
    "gamma": shape_and_scale(stats.gamma),
    "beta": lambda s: by(stats.beta, s.scales(0.1, 300), s.scales(0.8, 300)),
    "student_t": lambda s: by(stats.t, s.scales(0.2, 300)),
    "weibull": shape_and_scale(stats.weibull_min),
    "pareto": shape_and_scale(stats.pareto),
    "laplace": lambda s: by(stats.laplace, s.even(-9, 9), s.scales(0.01, 100)),
    "gumbel": lambda s: by(stats.gumbel_r, s.even(-9, 9), s.scales(0.01, 100)),
    "triangular": triangular,
    "truncated_normal": truncated_normal,
    "poisson": lambda s: by(stats.poisson, s.scales(0.1, 10_000)),
    "binomial": lambda s: by(stats.binom, s.counts(10**5), special.expit(s.even(-6, 6))),
    "geometric": lambda s: by(stats.geom, s.scales(1e-6, 1)),
    "negative_binomial": lambda s: by(stats.nbinom, s.scales(0.1, 300), s.even(0.01, 1)),
    "hypergeometric": hypergeometric,
    "zipf": zipf,
    "discrete_laplace": lambda s: by(lambda scale: stats.dlaplace(1 / scale), s.scales(0.2, 1e4)),
    "discrete_gaussian": discrete_gaussian,
}


@pytest.mark.parametrize("name", SWEEPS)
def test_values_fit_their_own_parameters(daemon, name):
    spread = Spread()
    columns, cdf = SWEEPS[name](spread)
    values = draw(daemon, name, dict(zip(fields_of(name), columns, strict=True)), SIZE)
    places = cdf(values)
    if values.dtype.kind == "i":
        # A whole number takes up an interval, in which any point will do.
        places -= spread.even(0, 1) * (places - cdf(values - 1))
    assert np.isfinite(places).all()
    unit_cells(SIZE).check(places)
    check_independent(places)
    # Errors at the two ends of a sweep could cancel, so each part must also fit by itself.
    for column in columns:
        for part in np.array_split(places[np.argsort(column, kind="stable")], 8):
            assert unit_cells(len(part)).fits(part)
