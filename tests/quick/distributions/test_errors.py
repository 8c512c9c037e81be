"""Outside its range a parameter is refused, with its field, its value and its position."""

import math
import re
from math import inf, nan

import grpc
import numpy as np
import pytest

from tests.quick.distributions.cases import LAST
from tests.quick.distributions.drawing import columns_of, fields_of, request_for
from tests.quick.distributions.ranges import CORNERS, RULES, corners
from tests.support.rpcs import send


def refusal(daemon, name, parameters, count=1):
    with pytest.raises(grpc.RpcError) as refused:
        send(daemon, "GetNumbers", request_for(name, parameters, count=count))
    assert refused.value.code() == grpc.StatusCode.INVALID_ARGUMENT, refused.value.details()
    return refused.value.details()


def shows(message, value):
    """Whether it holds the value itself, and not one that is rounded to a valid neighbour."""
    numbers = re.findall(r"-?(?:\b\d[\d.]*(?:e[+-]?\d+)?|inf|nan)", message)
    if isinstance(value, int):
        return str(value) in numbers
    return repr(value) in (repr(float(number)) for number in numbers)


def outside(field, ends):
    low, high = ends[0], ends[-1]
    if field == "p":
        return [nan, -inf, inf, 1 + 2e-6, -2e-6, *([math.nextafter(low, 0), -1e-17] if low else [])]
    if isinstance(low, int):
        return [value for value in (low - 1, high + 1) if -(2**63) <= value <= LAST]
    beyond = math.nextafter(low, -inf), math.nextafter(high, inf), -inf, inf
    return [nan, *(value for value in beyond if not low <= value <= high)]


@pytest.mark.parametrize("name", CORNERS)
def test_a_value_just_outside_its_range(daemon, name):
    valid = corners(name)[len(corners(name)) // 2]
    for field, ends in zip(fields_of(name), CORNERS[name], strict=True):
        for value in outside(field, ends):
            message = refusal(daemon, name, valid | {field: value})
            assert f"{name}.{field}" in message and shows(message, value), (value, message)
            column = np.array([valid[field]] * 37 + [value] * 3)
            message = refusal(daemon, name, valid | {field: column}, 40)
            assert f"{name}.{field}[37]" in message and shows(message, value), (value, message)


@pytest.mark.parametrize("name", RULES)
def test_parameters_that_do_not_go_together(daemon, name):
    valid = corners(name)[0]
    for row in corners(name, allowed=False):
        message = refusal(daemon, name, row)
        assert any(f"{name}.{f}" in message and shows(message, v) for f, v in row.items()), message
        assert "[2]" in refusal(daemon, name, columns_of([valid, valid, row]), 3), row


IDENTITY = [1.0, 0, 0, 1]


@pytest.mark.parametrize(
    "name, parameters, words",
    [
        ("dirichlet", {}, "dirichlet.alpha"),
        ("dirichlet", {"alpha": [0, 0]}, "dirichlet.alpha"),
        ("dirichlet", {"alpha": [1, 2, -1]}, "dirichlet.alpha[2] is -1"),
        ("dirichlet", {"alpha": [1, 1e-301]}, "dirichlet.alpha[1] is 1e-301"),
        ("dirichlet", {"alpha": [nan, 1]}, "dirichlet.alpha[0] is nan"),
        ("multinomial", {"p": [1]}, "multinomial.n"),
        ("multinomial", {"n": -1, "p": [1]}, "multinomial.n is -1"),
        ("multinomial", {"n": 1}, "multinomial.p"),
        ("multinomial", {"n": 1, "p": [0.5, 0.25]}, "0.75"),
        ("multinomial", {"n": 1, "p": [0.75, 0.5]}, "1.25"),
        ("multinomial", {"n": 1, "p": [1, 0.5, -0.5]}, "multinomial.p[2] is -0.5"),
        ("multivariate_normal", {"mean": [0, inf], "covariance": IDENTITY}, "mean[1] is inf"),
        ("multivariate_normal", {"mean": [0, 0, 0], "covariance": IDENTITY}, "covariance has 4"),
        *(
            ("multivariate_normal", {"mean": [0, 0], "covariance": covariance}, words)
            for covariance, words in [
                ([1, nan, nan, 1], "covariance[1] is nan"),
                ([1, 0, 0, -1e-7], "covariance[3] is -1e-07"),
                ([1, 0.5, 0.4, 1], "symmetric"),
                ([1e-40, 1e-41, 0, 1e-40], "symmetric"),
                ([1, 1.001, 1.001, 1], "semidefinite"),
                ([0, 1, 1, 0], "semidefinite"),
                ([0, 1e-3, 1e-3, 1], "semidefinite"),
                ([1e-300, 1e300, 1e300, 1e-300], "semidefinite"),
                ([9e8 + 0.1, 4e5, 4e5, 100], "semidefinite"),
            ]
        ),
        (
            "multivariate_normal",
            {"mean": [0] * 3, "covariance": [1, -0.6, -0.6, -0.6, 1, -0.6, -0.6, -0.6, 1]},
            "semidefinite",
        ),
    ],
    ids=str,
)
def test_a_bad_vector(daemon, name, parameters, words):
    assert words in refusal(daemon, name, parameters)
