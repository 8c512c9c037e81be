"""Distributions: their methods, shapes, dtypes and parameters for each value."""

import inspect
import subprocess
import sys

import numpy as np
import pytest
import randen
from randen.v1 import random_pb2 as pb

from client.python.tests.programs import environment

SESSION = pb.Session(seed="p", path=["q"])
# No two parameters of a distribution are equal, so that swapping them shows.
REQUIRED = {
    "integer": {"max": 9},
    "bernoulli": {"p": 0.3},
    "gamma": {"shape": 3},
    "beta": {"alpha": 2, "beta": 5},
    "student_t": {"df": 4},
    "weibull": {"shape": 2},
    "pareto": {"shape": 3},
    "triangular": {"min": 1, "mode": 2, "max": 7},
    "poisson": {"mean": 4},
    "binomial": {"n": 20, "p": 0.3},
    "geometric": {"p": 0.2},
    "negative_binomial": {"n": 2.5, "p": 0.4},
    "hypergeometric": {"good": 30, "bad": 50, "draws": 20},
    "zipf": {"exponent": 1.1},
    "discrete_laplace": {"scale": 3},
    "discrete_gaussian": {"sigma": 3},
    "dirichlet": {"alpha": [1, 2, 3]},
    "multinomial": {"n": 9, "p": [0.2, 0.3, 0.5]},
    "multivariate_normal": {"mean": [0, 5], "covariance": [[2, 1], [1, 3]]},
}
FIELDS = pb.GetNumbersRequest.DESCRIPTOR.oneofs_by_name["distribution"].fields


@pytest.mark.parametrize("field", list(FIELDS), ids=lambda field: field.name)
def test_each_distribution_of_the_api_has_its_method(session, daemon, field):
    method = getattr(session, "integers" if field.name == "integer" else field.name)
    names = [name for name in inspect.signature(method).parameters if name != "dtype"]
    assert names == ["count", *(one.name for one in field.message_type.fields), "offset"]

    given = REQUIRED.get(field.name, {})
    flat = {key: np.ravel(v).tolist() if isinstance(v, list) else v for key, v in given.items()}
    request = pb.GetNumbersRequest(session=SESSION, count=12, offset=2, **{field.name: flat})
    reply = daemon.stub.GetNumbers(request)
    result = method(12, offset=2, **given)
    assert result.shape == ((12, reply.dimension) if reply.dimension else (12,))
    assert result.ravel().tolist() == list(reply.reals or reply.integers)

    assert method(14, **given)[2:].ravel().tolist() == result.ravel().tolist()
    assert np.array_equal(method(**given), method(1, **given)[0])
    each = {key: v if isinstance(v, list) else np.full(4, v) for key, v in given.items()}
    table = method((3, 4), **each)
    assert np.array_equal(table, method(12, **given).reshape(3, 4, *result.shape[1:]))


def test_an_offset_into_a_table_must_say_rows_or_values(session):
    whole = session.integers((4, 3), max=99)
    with pytest.raises(ValueError, match=r"ask for 6 .*\(2, 3\).*offset=6 skips 2 rows.*offset=2 "):
        session.integers((2, 3), max=99, offset=2)
    assert np.array_equal(session.integers(6, max=99, offset=6).reshape(2, 3), whole[2:])
    for call in (
        lambda: session.normal(mean=np.zeros((2, 3)), offset=1),
        lambda: session.dirichlet((2, 3), alpha=[1, 1], offset=1),
        lambda: session.integers((2, 3), max=99, dtype=np.uint8, offset=1),
    ):
        with pytest.raises(randen.InvalidArgumentError, match="rows or single values"):
            call()
    # With one value in a row, both meanings agree.
    assert np.array_equal(session.integers((2, 1), max=99, offset=1)[:, 0], whole[0, 1:])


def test_what_numpy_takes_for_a_whole_number_or_a_shape(session):
    expected = session.binomial((2, 3), n=10**6, p=0.5)
    for n in 1e6, np.float32(1e6), np.array(1e6), [1e6] * 3, np.full((2, 1), 1e6):
        assert np.array_equal(session.binomial(np.array([2, 3]), n=n, p=0.5), expected)
    assert session.integer(0, 1e18) == session.integer(0, 10**18)
    assert session.normal(np.array(2)).shape == (2,)


def test_without_a_count_the_parameters_give_the_shape(session):
    session = session.cursor()
    kinds = session.normal(), session.poisson(mean=4), session.bernoulli(p=0.5)
    assert list(map(type, kinds)) == [float, int, bool]
    assert session.normal((), mean=np.float32(1)).shape == ()
    assert session.normal(mean=[7]).shape == (1,)
    assert session.normal(mean=np.zeros((0, 3))).shape == (0, 3)
    assert session.multinomial(n=[[5], [9]], p=[0.5, 0.5]).sum(axis=-1).tolist() == [[5], [9]]


def test_parameters_are_broadcast(session):
    means, stddevs = np.array([[0], [100]]), np.array([1, 2, 4])
    expected = means + stddevs * session.normal((2, 3))
    assert np.array_equal(session.at(0).normal(mean=means, stddev=stddevs), expected)
    turned = np.arange(6.0).reshape(3, 2).T
    assert np.array_equal(session.at(0).normal(mean=turned, stddev=0), turned)
    trials = np.array([0, 10, 2**53], np.uint64)
    assert session.binomial(n=trials, p=1).tolist() == trials.tolist()


@pytest.mark.parametrize("dtype", [np.float32, "f4", np.dtype("float32")], ids=repr)
def test_32_bit_reals(session, dtype):
    result = session.normal(100, dtype=dtype)
    assert result.dtype == np.float32
    assert np.array_equal(result, session.normal(100).astype(np.float32))
    assert session.uniform(1000, min=1, max=1 + 2**-22, dtype=dtype).max() < 1 + 2**-22


def test_narrow_integers(session):
    result = session.integers((5, 5), max=255, dtype=np.uint8)
    assert result.dtype == np.uint8 and np.array_equal(result, session.integers((5, 5), max=255))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda s: s.normal(3, mean=[1, 2]), ValueError, r"mean \(2,\), count \(3,\)"),
        (lambda s: s.normal(3, mean=np.zeros((2, 3))), ValueError, "broadcast"),
        (lambda s: s.normal((2, -1)), ValueError, "count is -1"),
        (lambda s: s.poisson(mean=[1, 2, -3]), ValueError, r"mean.*\b2\b.*-3"),
        (lambda s: s.integers(1, max=256, dtype=np.uint8), ValueError, "range of uint8"),
        (lambda s: s.dirichlet(alpha=[[1, 2]]), ValueError, "alpha .* one vector.* cursor"),
        (lambda s: s.multinomial(n=5, p=np.eye(2)), ValueError, "p .* one vector.* cursor"),
        (lambda s: s.normal(np.array([2.0, 3.0])), TypeError, "count must be an integer"),
        (lambda s: s.binomial(n=[np.nan], p=0.5), TypeError, "n must hold only 64-bit integers"),
        (lambda s: s.binomial(n=[1e19], p=0.5), TypeError, "n must hold only 64-bit integers"),
        (lambda s: s.multivariate_normal(mean=[0, 0], covariance=[1, 1]), ValueError, "covariance"),
        (lambda s: s.normal(1, dtype=np.int64), TypeError, "dtype is int64"),
        (lambda s: s.integers(1, max=1, dtype=float), TypeError, "dtype is float64"),
        (lambda s: s.binomial(n=2.5, p=0.5), TypeError, "n must be an integer"),
        (lambda s: s.binomial(n=[2.5], p=0.5), TypeError, "n must hold only 64-bit integers"),
        (lambda s: s.integers(max=[2**63]), TypeError, "max must hold only 64-bit integers"),
        (lambda s: s.normal(mean="1"), TypeError, "mean"),
    ],
)
def test_refusals(session, call, error, message):
    with pytest.raises(error, match=message) as raised:
        call(session)
    assert isinstance(raised.value, randen.RandenError) == (error is ValueError)


def test_python_exits_cleanly_beside_scipy(daemon):
    pytest.importorskip("scipy")
    program = """
import scipy.stats, randen
client = randen.Client()
client.multivariate_normal(2, mean=[0, 0], covariance=[[1, 0], [0, 1]])
client.normal(mean=[0.0] * 200_000)
"""
    subprocess.run(
        [sys.executable, "-c", program], env=environment(daemon), check=True, timeout=120
    )
