"""Every kernel gives the values of docs/reference/distributions.md, however they are asked for."""

from functools import cache

import numpy as np
import pytest
from google.protobuf import json_format

from tests.quick.api.test_against_model import mismatches, on_kernel  # noqa: F401
from tests.quick.distributions.cases import ROWS, cases_of
from tests.quick.distributions.drawing import SAMPLES, columns_of, draw, request_for
from tests.quick.distributions.ranges import CORNERS, corners
from tests.support.model import counts
from tests.support.model import rpcs as model
from tests.support.model.distributions import fraction
from tests.support.model.draw import BLOCK, Draw
from tests.support.model.get_numbers import seeds

LONG = BLOCK + 99


def modelled(name, parameters, count, **fields):
    request = request_for(name, parameters, count=count, session={"seed": "model"}, **fields)
    request = json_format.MessageToDict(request)
    response = model.call("GetNumbers", request)
    return {
        "name": str(request)[:200],
        "rpc": "GetNumbers",
        "request": request,
        "response": response,
    }


@cache
def modelled_cases(name):
    cases = [modelled(name, parameters, 150) for parameters in cases_of(name)]
    rows = corners(name)
    # The model passes over a whole sequence for each row of these.
    repeats = 1 if name in ("uniform", "normal", "exponential", "lognormal") else 4
    return [*cases, modelled(name, columns_of(rows, repeats), len(rows) * repeats)]


@pytest.mark.parametrize("name", CORNERS)
def test_ordinary_and_extreme_parameters(on_kernel, name):  # noqa: F811
    assert mismatches(on_kernel, modelled_cases(name)) == []


@pytest.mark.parametrize("name", ROWS)
def test_long_draws_equal_short_ones_and_columns(daemon, name):
    """Only long draws with one set of parameters build tables."""
    for parameters in cases_of(name):
        whole = draw(daemon, name, parameters, LONG)
        columns = draw(daemon, name, columns_of([parameters], LONG), LONG)
        assert whole.tobytes() == columns.tobytes(), parameters
        for offset, size in (1, 1), (77, 52), (BLOCK - 5, 9):
            short = draw(daemon, name, parameters, size, offset=offset)
            assert np.array_equal(short, whole[offset : offset + size]), parameters


@pytest.mark.parametrize("name", ROWS)
def test_long_draws_are_equal_on_every_kernel(daemon, on_kernel, name):  # noqa: F811
    for parameters in cases_of(name):
        there, here = (draw(each, name, parameters, 5000) for each in (on_kernel, daemon))
        assert there.tobytes() == here.tobytes(), parameters


def inverted(name, rng):
    """Returns parameters that are drawn by inversion, and their method in the model."""
    mean, p, q = np.exp(rng.uniform(0.5, 8.3)), *rng.choice([0.5, rng.uniform(1e-3, 0.5)], 2)
    if name == "poisson":
        return {"mean": mean}, counts.poisson_method(mean)
    if name == "binomial":
        return {"n": int(mean / p), "p": p}, counts.binomial_method(int(mean / p), p)
    total = int(mean / p / q)
    good, draws = int(total * p), int(total * q)
    parameters = {"good": good, "bad": total - good, "draws": draws}
    return parameters, counts.hypergeometric_method(good, draws, total)


@pytest.mark.parametrize("name", ["poisson", "binomial", "hypergeometric"])
def test_columns_of_counts_are_the_exact_inversion(daemon, name):
    """The daemon takes a short cut there, which could be wrong for a rare value alone."""
    rng = np.random.default_rng(5)
    points = np.array([fraction(W(0)) for W in seeds(Draw({"seed": "fit"}), name, 0, BLOCK)])
    for _ in range(SAMPLES // BLOCK):
        rows, methods = zip(*(inverted(name, rng) for _ in range(16)), strict=True)
        values = draw(daemon, name, columns_of(rows, BLOCK // 16), BLOCK).reshape(16, -1)
        for row, method, u, drawn in zip(
            rows, methods, points.reshape(16, -1), values, strict=True
        ):
            exact = method.start + np.searchsorted(list(method.sums()), u * method.total, "right")
            assert np.array_equal(drawn, exact), row


@pytest.mark.parametrize("rank", [1, 6, 23])
@pytest.mark.parametrize("form", ["random", "tied"])
def test_a_covariance_is_factored_in_the_same_order(daemon, rank, form):
    """The daemon moves rows as it goes, and equal pivots must still be taken by their index."""
    rng = np.random.default_rng(rank)
    size = 23
    factor = (
        rng.normal(size=(size, rank)) if form == "random" else rng.integers(2, size=(size, rank))
    )
    covariance = (factor @ factor.T).astype(float).ravel().tolist()
    case = modelled("multivariate_normal", {"mean": [0.0] * size, "covariance": covariance}, 3)
    assert mismatches(daemon, [case]) == []
