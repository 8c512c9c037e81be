"""Counts have their true probabilities, to more digits than a test of fit could show."""

import math
import random

import pytest

from tests.quick.distributions.laws import log_choose, mp
from tests.quick.model.test_functions import scales
from tests.support.model import counts
from tests.support.model.count_methods import Reject, Search, Weigh


def poisson(rng, mean):
    return counts.poisson_method(mean), lambda k: k * mp.log(mean) - mean - mp.loggamma(k + 1)


def share(rng):
    return rng.choice([0.5, rng.uniform(0.01, 0.5), scales(rng, 1e-6, 0.5)])


def binomial(rng, mean):
    p = share(rng)
    n = min(math.ceil(mean / p), 2**53)
    return counts.binomial_method(
        n, p
    ), lambda k: log_choose(n, k) + k * mp.log(p) + (n - k) * mp.log1p(-p)


def hypergeometric(rng, mean):
    first, second = share(rng), share(rng)
    total = min(math.ceil(mean / first / second), 2**53) + 2
    good, draws = max(int(total * first), 1), max(int(total * second), 1)
    return (
        counts.hypergeometric_method(good, draws, total),
        lambda k: (
            log_choose(good, k) + log_choose(total - good, draws - k) - log_choose(total, draws)
            if k <= min(good, draws)
            else -mp.inf
        ),
    )


def methods(law, kinds, low, high, number):
    """Yields methods of those kinds, for means in that range, with their true log-probability."""
    rng = random.Random(1)
    while number:
        method, log_mass = law(rng, scales(rng, low, rng.choice([5 * low, high])))
        if isinstance(method, kinds):
            yield method, log_mass
            number -= 1


each_law = pytest.mark.parametrize("law", [poisson, binomial, hypergeometric])


@each_law
@pytest.mark.parametrize("kind, low, high", [(Search, 0.1, 32), (Weigh, 32, 16_000)])
def test_inversion_gives_each_count_its_probability(law, kind, low, high):
    for method, log_mass in methods(law, kind, low, high, 20):
        sums = [0, *method.sums()]
        assert abs(sums[-1] / method.total - 1) < 1e-13
        for i in range(0, len(sums) - 1, 1 if kind is Search else 11)[:80]:
            chance = (sums[i + 1] - sums[i]) / method.total
            if chance == 0:
                break
            assert abs(chance - mp.exp(log_mass(method.start + i))) < 1e-14


def start_of(method, step):
    """The u at which `step` begins: the inverse of the transformation."""
    x = step - method.part - 0.5
    middle = 2 * method.a + method.b / 2 + abs(x)
    return x / (middle + math.sqrt(middle**2 - 2 * method.b * abs(x)))


def chances_of_acceptance(method):
    """Yields u and the chance there, at both ends of steps within 12 deviations."""
    for step in {round(z * method.deviation / 20) for z in range(-240, 241)}:
        weight = math.exp(-method.loss(step))
        start, end = start_of(method, step), start_of(method, step + 1)
        for u in start, end, *(u for u in (-0.43, 0, 0.43) if start < u < end):
            yield u, weight / method.hat(u)


@each_law
def test_the_hat_covers_and_the_squeeze_is_under(law):
    for method, _ in methods(law, Reject, 4096, 9e18, 40):
        chances = list(chances_of_acceptance(method))
        lowest = min(chance for u, chance in chances if abs(u) <= 0.43)
        # The second bounds show that the check is sharp.
        assert 1 >= max(chance for _, chance in chances) > 0.95, method.cells
        assert 0 <= lowest - method.squeeze < 0.05, method.cells


@each_law
def test_rejection_weighs_counts_by_their_probabilities(law):
    for method, log_mass in methods(law, Reject, 4096, 1e15, 20):
        steps = [round(z * method.deviation) for z in (-6, -1, 0, 2, 6)]
        gaps = [log_mass(math.floor(method.cells[0]) + step) + method.loss(step) for step in steps]
        # The mean is a rounded product, which moves the whole distribution by its last bit.
        assert max(gaps) - min(gaps) < 1e-12 + 4e-15 * method.deviation, method.cells
