"""The distributions of vectors, by the laws of their components and of sums of them."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy import linalg, special

from tests.quick.distributions.drawing import SAMPLES, draw
from tests.quick.distributions.fit import cells_for, unit_cells
from tests.quick.distributions.laws import cdf_of, mp

SIZE = SAMPLES // 4


def sample_and_pilot(daemon, name, **parameters):
    return (draw(daemon, name, parameters, SIZE, seed) for seed in ("fit", "pilot"))


def groups(weights):
    """Single components and pairs, with their weight and that of the others, where neither is 0.

    A pair's sum shows how its components depend on each other.
    """
    indices = range(len(weights))
    for group in [*combinations(indices, 1), *list(combinations(indices, 2))[:4]]:
        inside = sum(Fraction(weights[i]) for i in group)
        outside = sum(map(Fraction, weights)) - inside
        if inside and outside:
            yield list(group), mp.convert(inside), mp.convert(outside)


@pytest.mark.parametrize(
    "alpha",
    [
        [0.5, 1, 2, 4, 8],
        [1, 1],
        [5, 9, 0, 8],
        [0.09, 0.085, 0, 0],
        [8e-5, 1e-5, 2e-5],
        [1e-300, 2e-300, 1e-300],
        [1e10, 2e10, 3e12],
    ],
    ids=str,
)
def test_dirichlet(daemon, alpha):
    values, pilot = sample_and_pilot(daemon, "dirichlet", alpha=alpha)
    assert abs(values.sum(axis=1) - 1).max() < 1e-15
    assert (values >= 0).all() and not values[:, np.equal(alpha, 0)].any()
    for group, inside, outside in groups(alpha):
        sums, pilot_sums = (each[:, group].sum(axis=1).clip(0, 1) for each in (values, pilot))
        cells_for(cdf_of("beta", inside, outside), pilot_sums).check(sums)


@pytest.mark.parametrize(
    "n, p",
    [
        (100, [0.1, 0.15, 0.2, 0.25, 0.3]),
        (1, [0.5, 0.25, 0.25]),
        (7, [0, 0.1, 0.2, 0, 0.7, 0]),
        (10**12, [1 / 3] * 3),
        (2**62, [1, 1e-18, 2e-18]),
        (2**62, [1e-18, 2e-18, 1]),
    ],
    ids=str,
)
def test_multinomial(daemon, n, p):
    values, pilot = sample_and_pilot(daemon, "multinomial", n=n, p=p)
    assert (values.sum(axis=1) == n).all()
    assert (values >= 0).all() and not values[:, np.equal(p, 0)].any()
    for group, inside, outside in groups(p):
        cdf = cdf_of("binomial", n, inside / (inside + outside))
        cells_for(cdf, pilot[:, group].sum(axis=1)).check(values[:, group].sum(axis=1))


def test_multinomial_with_an_n_for_each_value(daemon):
    p, sizes = [0.2, 0.3, 0.5], [0, 5, 400]
    n = np.random.default_rng(3).choice(sizes, SIZE)
    values, pilot = sample_and_pilot(daemon, "multinomial", n=n, p=p)
    assert (values.sum(axis=1) == n).all()
    for size in sizes[1:]:
        for index, chance in enumerate(p):
            cells = cells_for(cdf_of("binomial", size, chance), pilot[n == size, index])
            cells.check(values[n == size, index])


def factors(rows, columns):
    return np.random.default_rng(4).normal(size=(rows, columns))


# A covariance is one of these times its transpose.
FACTORS = {
    "one": np.array([[3.0]]),
    "full": factors(5, 5),
    "nearly singular": np.array([[1, 0], [1, 1e-5]]),
    "equal components": np.ones((3, 1)),
    "a constant component": np.array([[0.0, 0], [1, 2], [0, 0], [3, 1]]),
    "rank 3 of 12": factors(12, 3),
    "rank 11 of 12": factors(12, 11),
    "scales from 1e-100 to 1e100": factors(5, 5) * np.logspace(-100, 100, 5)[:, None],
    "singular, and of many scales": factors(6, 3) * np.logspace(20, -20, 6)[:, None],
}


@pytest.mark.parametrize("factor", FACTORS.values(), ids=FACTORS)
def test_multivariate_normal(daemon, factor):
    covariance = factor @ factor.T
    scales = np.where(covariance.diagonal() > 0, np.sqrt(covariance.diagonal()), 1)
    mean = scales * np.arange(len(scales))
    parameters = {"mean": mean.tolist(), "covariance": covariance.ravel().tolist()}
    values = (draw(daemon, "multivariate_normal", parameters, SIZE) - mean) / scales
    # Along its axes, such a vector is independent normal values, and zeros.
    variances, axes = np.linalg.eigh(covariance / np.outer(scales, scales))
    along, spread = values @ axes, variances > 1e-13
    assert (abs(along[:, ~spread]) < 1e-6).all()
    standard = along[:, spread] / np.sqrt(variances[spread])
    cells = unit_cells(SIZE)
    for component in *standard.T, standard.sum(axis=1) / np.sqrt(spread.sum()):
        cells.check(special.ndtr(component))
    cells.check(special.chdtr(spread.sum(), (standard**2).sum(axis=1)))


@pytest.mark.parametrize("size, rank", [(3, 1), (12, 3), (60, 10)])
def test_a_singular_covariance_may_have_been_stored_as_floats(daemon, size, rank):
    rng = np.random.default_rng(6)
    for _ in range(600 // size):
        factor = rng.normal(size=(size, rank))
        covariance = (factor @ factor.T).astype(np.float32)
        parameters = {"mean": [0] * size, "covariance": covariance.ravel().tolist()}
        values = draw(daemon, "multivariate_normal", parameters, 20)
        assert abs(values @ linalg.null_space(factor.T)).max() < 0.05
