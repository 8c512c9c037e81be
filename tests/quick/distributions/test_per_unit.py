"""Values for ids fit their laws and are independent, whatever pattern the ids have."""

import math
from functools import cache

import numpy as np
import pytest
import randen

from tests.quick.distributions.cases import ROWS, parameters_of
from tests.quick.distributions.drawing import SAMPLES
from tests.quick.distributions.fit import (
    cells_for,
    check_independent,
    strongest_correlation,
    unit_cells,
)
from tests.quick.distributions.laws import cdf_of

SIZE = SAMPLES // 2
IDS = {
    "consecutive": np.arange(SIZE),
    "strided": np.arange(SIZE) << 40,
    "text": np.char.add("user-", np.arange(SIZE).astype(str)),
}
# The distributions that have a form of their own for units, with their CDFs.
LAWS = {
    "integers": ({"min": -5, "max": 2**63 - 1}, lambda k: (k + 6) / (2**63 + 5)),
    "bernoulli": ({"p": 0.3}, lambda k: 0 if k < 0 else 0.7 if k < 1 else 1),
    "uniform": ({"min": -3, "max": 7}, lambda x: (x + 3) / 10),
    "normal": ({"mean": 5, "stddev": 2}, cdf_of("normal", 5, 2)),
    "exponential": ({"rate": 3}, lambda x: -math.expm1(-3 * x)),
}
LAWS |= {n: (parameters_of(n, ROWS[n][0]), cdf_of(n, *ROWS[n][0])) for n in ROWS}
LAWS["small integers"] = {"min": 1, "max": 6}, lambda k: k / 6

each_pattern = pytest.mark.parametrize("ids", IDS.values(), ids=IDS)


def session(seed="fit"):
    return randen.Client.in_process().session(seed=seed)


def drawn(source, name, *count):
    values = getattr(source, name.split()[-1])(*count, **LAWS[name][0])
    return values.astype(int) if values.dtype == bool else values


@cache
def cells(name):
    return cells_for(LAWS[name][1], drawn(session("pilot"), name, SIZE))


def are_related(first, second):
    """Whether the pairs of their quartiles are unevenly spread."""
    ranks = [
        np.argsort(np.argsort(values, kind="stable")) * 4 // SIZE for values in (first, second)
    ]
    counts = np.bincount(4 * ranks[0] + ranks[1], minlength=16)
    return ((counts - SIZE / 16) ** 2 / (SIZE / 16)).sum() > 65


def check_unrelated(first, second):
    assert not are_related(first, second)
    twin = second.copy()
    twin[::16] = np.sort(second)[np.argsort(np.argsort(first))[::16]]
    assert are_related(first, twin), "the test misses a twin that follows the other now and then"


@each_pattern
@pytest.mark.parametrize("name", LAWS)
def test_values_fit_and_are_independent(name, ids):
    values = drawn(session().per(ids), name)
    cells(name).check(values)
    check_independent(values)


@each_pattern
def test_vectors_have_their_laws(ids):
    per = session().per(ids)
    shares = per.dirichlet(alpha=[1, 1, 1])
    unit_cells(SIZE).check(shares[:, 0] / (shares[:, 0] + shares[:, 1]))
    unit_cells(SIZE).check((1 - shares[:, 2]) ** 2)
    counts = per.multinomial(n=20, p=[0.1, 0.5, 0.2, 0.2])
    cells("binomial").check(counts[:, 0] + counts[:, 3])
    normals = per.multivariate_normal(mean=[5, 0, 0], covariance=[[4, 2, 0], [2, 2, 0], [0, 0, 1]])
    cells("normal").check(normals[:, 0])
    check_unrelated(normals[:, 0], normals[:, 1] - normals[:, 0] / 2)
    check_unrelated(normals[:, 0], normals[:, 2])
    check_unrelated(abs(normals[:, 0] - 5), abs(normals[:, 2]))


@each_pattern
def test_a_value_is_independent_of_other_draws_for_its_id(ids):
    uniform = session().per(ids).uniform()
    others = [drawn(session().per(ids), name) for name in ("normal", "exponential", "gamma")]
    others += [session().child("other").per(ids).uniform(), session().uniform(SIZE)]
    for other in others:
        check_unrelated(uniform, other)
    for arms in dict.fromkeys(range(4), 1), {i: (25 * i, 25 * i + 25) for i in range(4)}:
        # Ties would be ranked by position, so a value of another session breaks them.
        chosen = session().assign(ids, arms).astype(int) + session("ties").uniform(SIZE)
        check_unrelated(uniform, chosen)


def test_the_tests_catch_a_weak_hash():
    """Multiplying by a large odd number spreads consecutive ids evenly, but not independently."""
    weak = (IDS["consecutive"].astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)) / 2.0**64
    assert strongest_correlation(weak) > 8
