"""Inputs that are right but for rounding are accepted, and those that are wrong are not."""

from itertools import accumulate, pairwise

import numpy as np
import pytest
from randen.v1 import random_pb2

from tests.quick.api.test_against_model import mismatches
from tests.quick.distributions.drawing import draw
from tests.quick.distributions.test_against_model import modelled
from tests.quick.distributions.test_errors import refusal
from tests.support.model import rpcs as model
from tests.support.rpcs import send


def normal_with(covariance):
    return {"mean": [1.0] * len(covariance), "covariance": np.ravel(covariance).tolist()}


def check_spread(daemon, covariance, count=4000):
    """Returns the values, less their mean."""
    values = draw(daemon, "multivariate_normal", normal_with(covariance), count) - 1
    error = abs(values.T @ values / count - covariance).max()
    assert error < 8 / np.sqrt(count) * covariance.max()
    return values


def posterior(seed, dtype):
    """That of a Gaussian process, at 25 points of which the first 5 are its training points."""
    known = np.arange(5) * 2 + np.random.default_rng(seed).uniform(size=5)
    points = np.concatenate([known, np.linspace(0, 12, 20)]).astype(dtype)
    prior = np.exp(-((points[:, None] - points) ** 2) / 2)
    return prior - prior[:, :5] @ np.linalg.solve(prior[:5, :5], prior[:5])


@pytest.mark.parametrize("scale", [2.0**-60, 1, 2.0**60])
def test_a_posterior_passes_through_its_training_points(daemon, scale):
    for seed in range(30):
        values = check_spread(daemon, posterior(seed, np.float64) * scale)
        assert abs(values[:, :5]).max() <= 1e-6 * np.sqrt(scale)


def test_a_posterior_in_32_bits(daemon):
    for seed in range(30):
        assert abs(check_spread(daemon, posterior(seed, np.float32))[:, :5]).max() < 5e-3


@pytest.mark.parametrize("end", [-1e-17, 1e-17, 0])
def test_a_brownian_bridge_is_pinned_at_both_ends(daemon, end):
    times = np.linspace(0, 1, 11)
    covariance = np.minimum.outer(times, times) - np.outer(times, times)
    covariance[0, 0], covariance[-1, -1], covariance[-1, 3] = -1e-17, end, 5e-17
    values = check_spread(daemon, covariance)
    assert not values[:, [0, -1]].any()


def test_a_pinned_component_leaves_small_ones_their_spread(daemon):
    values = check_spread(daemon, np.diag([1e9, 0.25, -1e-17]))
    assert values[:, 1].std() == pytest.approx(0.5, rel=0.1) and not values[:, 2].any()


def test_a_large_product_of_floats(daemon):
    for seed in range(5):
        factor = np.random.default_rng(seed).normal(size=(500, 100)).astype(np.float32)
        # The last component is tiny, and independent of the others.
        covariance = np.pad(factor @ factor.T, (0, 1))
        covariance[-1, -1] = 1e-8
        assert check_spread(daemon, covariance, 500)[:, -1].std() == pytest.approx(1e-4, rel=0.2)


def test_wrong_correlations_are_refused_beside_a_large_variance(daemon):
    correlations = np.array([[1, 0.9, 0.9], [0.9, 1, 0.1], [0.9, 0.1, 1]])
    deviations = np.array([30_000.1, 12, 9])
    parameters = normal_with(correlations * np.outer(deviations, deviations))
    assert "semidefinite" in refusal(daemon, "multivariate_normal", parameters)


def test_each_try_at_a_covariance_is_as_specified(daemon):
    matrices = [posterior(seed, dtype) for seed in range(5) for dtype in (np.float32, np.float64)]
    matrices.append(np.ones((9, 9)) - 1e-6 * np.eye(9))
    cases = [modelled("multivariate_normal", normal_with(matrix), 3) for matrix in matrices]
    assert mismatches(daemon, cases) == []


@pytest.mark.parametrize(
    "name, others, rounded, exact",
    [
        ("multinomial", {"n": 99}, [0.6, 0.3, 0.1, 1 - 0.9 - 0.1], [0.6, 0.3, 0.1, 0]),
        ("multinomial", {"n": 2**62}, [-1e-7, 1 + 1e-7], [0, 1]),
        ("bernoulli", {}, 1 - 0.9 - 0.1, 0),
        ("bernoulli", {}, np.tile([1 + 2**-52, 0.5, -1e-8], 10), np.tile([1, 0.5, 0], 10)),
        ("binomial", {"n": 2**62}, 1 + 2**-23, 1),
        ("geometric", {}, 1 + 2**-52, 1),
        ("negative_binomial", {"n": 3}, 1 + 2**-52, 1),
    ],
)
def test_a_probability_just_past_0_or_1(daemon, name, others, rounded, exact):
    drawn = draw(daemon, name, others | {"p": rounded}, 30)
    assert np.array_equal(drawn, draw(daemon, name, others | {"p": exact}, 30))
    assert mismatches(daemon, [modelled(name, others | {"p": rounded}, 30)]) == []


@pytest.mark.parametrize(
    "ranges",
    [
        list(pairwise(accumulate([100 / 7] * 7, initial=0))),
        [(i * (100 / 13), i * (100 / 13) + 100 / 13) for i in range(13)],
        [(100.00001, 100), (50, 100.00001), (-1e-14, 50.00001), (50 - 1e-14, 50)],
    ],
)
def test_ranges_from_running_sums(daemon, ranges):
    arms = [{"name": "a", "range": {"from": start, "to": end}} for start, end in ranges]
    request = {"session": {"seed": "s"}, "arms": arms, "units": list(map(str, range(500)))}
    indices = send(daemon, "Assign", random_pb2.AssignRequest(**request)).indices
    assert list(map(str, indices)) == model.call("Assign", request)["indices"]
    assert max(indices) < len(ranges)


@pytest.mark.parametrize("replace", [False, True])
def test_a_weight_just_below_zero_is_zero(daemon, replace):
    def picks(weight):
        weights = [0.6, weight, 0.3, 0.1]
        request = random_pb2.SampleRequest(
            session={"seed": "s"}, weights=weights, count=3, with_replacement=replace
        )
        arms = [{"name": str(i), "weight": weight} for i, weight in enumerate(weights)]
        assign = random_pb2.AssignRequest(session={"seed": "s"}, arms=arms, units=list("abcdefgh"))
        return send(daemon, "Sample", request), send(daemon, "Assign", assign)

    assert picks(1 - 0.9 - 0.1) == picks(0)
