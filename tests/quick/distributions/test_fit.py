"""Each distribution of single numbers fits its CDF, and its biased twins don't."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

from tests.quick.distributions.cases import CASES, LAST, ROWS, cases_of, parameters_of
from tests.quick.distributions.drawing import SAMPLES, draw, label
from tests.quick.distributions.fit import UNLIKELY, cells_for, check_independent
from tests.quick.distributions.laws import cdf_of

each_case = pytest.mark.parametrize("name, parameters", CASES, ids=[label(*c) for c in CASES])
each_distribution = pytest.mark.parametrize("name", ROWS)


@cache
def cells(daemon, name, *row):
    pilot = draw(daemon, name, parameters_of(name, row), seed="pilot")
    return cells_for(cdf_of(name, *row), pilot)


def has_even_last_digits(values):
    residues = np.bincount(values % 240, minlength=240)
    return stats.chisquare(residues).pvalue > UNLIKELY


@each_case
def test_values_fit(daemon, name, parameters):
    values = draw(daemon, name, parameters)
    cells(daemon, name, *parameters.values()).check(values)
    if values.dtype.kind == "i":
        # Cells are too wide to show a large count that was rounded as a double.
        large = values[(abs(values) > 10**9) & (values < LAST)]
        if len(large) > 10_000 and large.std() > 10**5:
            assert has_even_last_digits(large)
            assert not has_even_last_digits(np.r_[large[: len(large) // 3] & ~1, large])


@each_distribution
def test_a_parameter_that_is_a_tenth_off_does_not_fit(daemon, name):
    row = ROWS[name][0]
    for field, value in parameters_of(name, row).items():
        if value != LAST:
            nudged = parameters_of(name, row) | {field: type(value)(value * 1.1 or 0.1)}
            assert not cells(daemon, name, *row).fits(draw(daemon, name, nudged)), field


@each_distribution
def test_neighbours_with_other_parameters_leave_a_value_alone(daemon, name):
    """All the rows, ordinary and extreme, are mixed at random in one draw."""
    rows = cases_of(name)
    chosen = np.random.default_rng(1).integers(len(rows), size=SAMPLES)
    columns = {field: np.array([row[field] for row in rows])[chosen] for field in rows[0]}
    values = draw(daemon, name, columns)
    for index, row in enumerate(rows):
        assert cells(daemon, name, *row.values()).fits(values[chosen == index]), row


@each_distribution
def test_values_are_independent(daemon, name):
    check_independent(draw(daemon, name, parameters_of(name, ROWS[name][0])))


@each_distribution
def test_fresh_values_fit(daemon, name):
    """These have no seed, so each fails by chance about once in 10^9 runs."""
    row = ROWS[name][0]
    assert cells(daemon, name, *row).fits(draw(daemon, name, parameters_of(name, row), seed=None))
