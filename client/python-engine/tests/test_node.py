"""The fast path gives what the general path gives, and declines what that refuses."""

import sys

import numpy as np
import pytest
import randen_engine
from randen.v1 import random_pb2 as pb

from tests.support.rpcs import VECTORS, request_of

SESSION = {"seed": "seed", "path": ["a", ""]}
F8 = np.float64


def general(engine, rpc, length, dtype=np.int64, draw=0, **fields):
    request = getattr(pb, f"{rpc}Request")(session=SESSION | {"draw": draw}, packed=True, **fields)
    out = np.empty(length, dtype)
    engine.draw(rpc, request.SerializeToString(), out, None)
    return out


def assert_same(fast, expected):
    assert fast is not None, "the fast path declined"
    np.testing.assert_array_equal(fast, expected, strict=True)


def numbers_vectors():
    """Those with a seed and every parameter, since the client supplies the defaults."""
    for case in VECTORS["cases"]:
        if case["rpc"] != "GetNumbers":
            continue
        request = request_of("GetNumbers", case["request"])
        name = request.WhichOneof("distribution")
        message = getattr(request, name)
        given = {field.name: value for field, value in message.ListFields()}
        given |= {column.parameter: column.reals or column.integers for column in request.each}
        names = [field.name for field in message.DESCRIPTOR.fields]
        if request.session.seed and not request.session.key_id and given.keys() == set(names):
            values = (given[name] for name in names)
            parameters = tuple(x if np.isscalar(x) else np.array(list(x)) for x in values)
            yield request, name, parameters


def test_every_distribution_takes_the_fast_path(engine):
    covered = set()
    for request, name, parameters in numbers_vectors():
        session, count = request.session, request.count if request.HasField("count") else 1
        trivium = session.generator == pb.GENERATOR_TRIVIUM
        node = engine.node(session.seed, None, trivium, tuple(session.path), True)
        dtype = np.float32 if request.single else F8
        if request.units or request.integer_units:
            units = list(request.units) or np.array(request.integer_units)
            fast = node.numbers_per(0, name, units, dtype, parameters)
        else:
            fast = node.numbers(session.draw, name, count, request.offset, dtype, parameters)
        assert fast is not None, request
        request.packed, expected = True, np.empty_like(fast)
        engine.draw("GetNumbers", request.SerializeToString(), expected, None)
        assert_same(fast, expected)
        covered.add(name)
    distributions = pb.GetNumbersRequest.DESCRIPTOR.oneofs_by_name["distribution"].fields
    assert covered == {field.name for field in distributions}


@pytest.mark.parametrize("count", [0, 1, 16_385, 4_300_000])
@pytest.mark.parametrize("offset", [0, 5])
def test_steps_join_up(engine, node, count, offset):
    place = {"count": count, "offset": offset, "draw": 2**64 - 1}
    for name, dtype, parameters in [
        ("normal", F8, {"mean": 1, "stddev": 2.5}),
        ("uniform", np.float32, {"min": 0, "max": 1}),
        ("bernoulli", np.bool_, {"p": 0.3}),
    ]:
        fields = {name: parameters, "single": dtype is np.float32}
        assert_same(
            node.numbers(2**64 - 1, name, count, offset, dtype, tuple(parameters.values())),
            general(engine, "GetNumbers", count, dtype, **place, **fields),
        )


def test_columns_are_cut_with_the_steps(engine, node):
    p = np.linspace(0, 1, 40_000)
    each = [{"parameter": "p", "reals": p.tolist()}]
    assert_same(
        node.numbers(0, "bernoulli", None, 7, np.bool_, (p,)),
        general(
            engine, "GetNumbers", len(p), bool, count=len(p), offset=7, bernoulli={}, each=each
        ),
    )


def test_vectors_are_cut_with_the_steps(engine, node):
    alpha = np.linspace(0.1, 3, 5001)
    fields = {"count": 300, "offset": 7, "dirichlet": {"alpha": alpha.tolist()}}
    expected = general(engine, "GetNumbers", (300, len(alpha)), F8, **fields)
    assert_same(node.numbers(0, "dirichlet", 300, 7, F8, (alpha,)), expected)


def test_no_count_gives_one_bare_value(node):
    for name, dtype, parameters, kind in [
        ("normal", F8, (F8(1), np.int32(2)), float),
        ("integer", None, (-(2**63), 2**63 - 1), int),
        ("bernoulli", np.bool_, (0.5,), bool),
        ("dirichlet", F8, (np.ones(3),), np.ndarray),
    ]:
        bare = node.numbers(0, name, None, 0, dtype, parameters)
        assert type(bare) is kind
        assert_same(bare, node.numbers(0, name, 1, 0, dtype, parameters)[0])


@pytest.mark.parametrize("size", [0, 1, 52, 65_537, 1_000_000, 1_100_000])
def test_orders(engine, node, size):
    assert_same(node.shuffle(3, size), general(engine, "Shuffle", size, draw=3, size=size))
    offset = size // 100
    expected = general(engine, "Permute", size - offset, size=size, offset=offset)
    assert_same(node.permute(0, size, offset, None), expected)
    assert_same(node.permute(0, size, offset, size // 2), expected[: size // 2])


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("population, count", [(5, 0), (5, 5), (2**63 - 1, 9), (10**7, 1_100_000)])
def test_samples(engine, node, population, count, replace):
    fields = {"count": count, "with_replacement": replace}
    expected = general(engine, "Sample", count, population=population, **fields)
    assert_same(node.sample(0, population, count, replace, None), expected)
    if population == 5:
        weights = np.arange(1.0, 6.0)
        expected = general(engine, "Sample", count, weights=weights.tolist(), **fields)
        assert_same(node.sample(0, population, count, replace, weights), expected)


@pytest.mark.parametrize("size", [0, 32, 9_000_000])
def test_bytes(engine, node, size):
    request = pb.GetBytesRequest(session=SESSION | {"draw": 4}, size=size, offset=3)
    assert node.bytes(4, size, 3) == engine.draw(
        "GetBytes", request.SerializeToString(), None, None
    )


@pytest.mark.parametrize("length, alphabet", [(None, None), (32, None), (5, "aé🍎")])
def test_tokens(engine, node, length, alphabet):
    kind = {"text": {"length": length, "alphabet": alphabet}} if length else {"uuid": {}}
    request = pb.GetTokensRequest(session=SESSION | {"draw": 4}, count=9, offset=3, **kind)
    expected = engine.draw("GetTokens", request.SerializeToString(), None, None)
    assert node.tokens(4, 9, 3, length, alphabet) == expected


@pytest.mark.parametrize(
    "arms",
    [{"a": 1, "é": 2.5}, {"a": (0, 10), "b": (50.5, 100)}, {f"{i}": i for i in range(1024)}],
    ids=["weights", "ranges", "many"],
)
def test_arms(engine, node, arms):
    units = [-(2**63), np.int64(7), "ünit", *range(700)]
    messages = [
        {"name": name, "range": {"from": value[0], "to": value[1]}}
        if isinstance(value, tuple)
        else {"name": name, "weight": value}
        for name, value in arms.items()
    ]
    expected = general(engine, "Assign", len(units), units=map(str, units), arms=messages)
    assert_same(node.assign(0, units, arms), expected)
    assert [node.arm(0, unit, arms) for unit in units[:20]] == expected[:20].tolist()


@pytest.mark.parametrize(
    "method, arguments",
    [
        ("numbers", (0, "no such", 1, 0, F8, ())),
        ("numbers", (0, "normal", 1, 0, F8, (0,))),
        ("numbers", (0, "normal", 1, 0, np.float16, (0, 1))),
        ("numbers", (2**64, "normal", 1, 0, F8, (0, 1))),
        ("numbers", (0, "normal", 2, 2**64 - 1, F8, (0, 1))),
        ("numbers", (0, "integer", 1, 0, None, (0, 2**63))),
        ("numbers", (0, "integer", 1, 0, None, (0, 5.0))),
        ("numbers", (0, "dirichlet", 2**31, 0, F8, (np.ones(2),))),
        ("numbers", (0, "normal", None, 0, F8, (np.ones(2), np.ones(3)))),
        *[
            ("numbers", (0, "normal", n, 0, F8, (0, 1)))
            for n in (-1, True, 2.0, (2,), 2**40, 2**64)
        ],
        *[
            ("numbers", (0, "normal", 2, 0, F8, (0, stddev)))
            for stddev in [
                *(-1, np.nan, None, True, "1", 10**400, [1.0, 1.0], np.timedelta64(1, "s")),
                *(
                    np.ones(3),
                    np.ones(4)[::2],
                    np.ones((2, 1)),
                    np.ones(2, ">f8"),
                    np.ones(2, "f4"),
                ),
                *(np.array([1, np.nan]), np.ma.array([1.0, 1.0], mask=[0, 1])),
            ]
        ],
        ("bytes", (0, 2, 2**64 - 2)),
        ("bytes", (0, 2**40, 0)),
        ("tokens", (0, 1, 0, 0, None)),
        ("tokens", (0, 1, 0, 2**64 - 16, None)),
        *[("tokens", (0, 1, 0, 8, letters)) for letters in ("", "aa", "a\u0301", ["a", "b"])],
        ("shuffle", (0, -1)),
        ("shuffle", (0, 2**61)),
        ("sample", (0, 2, 3, False, None)),
        ("sample", (0, 0, 1, True, None)),
        ("sample", (0, 2, 1, "yes", None)),
        ("sample", (0, 2, 1, True, np.ones(3))),
        ("sample", (0, 2, 1, True, np.zeros(2))),
        ("sample", (0, 2, 2, False, np.arange(2.0))),
        ("permute", (1, 5, 0, None)),
        ("permute", (0, 5, 6, None)),
        ("permute", (0, 5, 2, 4)),
        ("arm", (1, "ann", {"a": 1})),
        *[("arm", (0, unit, {"a": 1})) for unit in ("", None, 1.0, True, "\ud800", b"ann")],
        *[
            ("arm", (0, "ann", arms))
            for arms in [
                *({}, ["a"], {1: 1}, {"": 1}, {"a": 0}, {"a": -1}, {"a": (0,)}),
                *({"a": 1, "b": (0, 1)}, {"a": (0, 1), "b": 1}, {"a": (0, 60), "b": (50, 70)}),
            ]
        ],
        ("assign", (0, ["ann", ""], {"a": 1})),
        ("assign", (0, "ann", {"a": 1})),
    ],
)
def test_declines(node, method, arguments):
    assert getattr(node, method)(*arguments) is None


def test_fresh_draws_differ_and_have_no_places(engine):
    fresh = engine.node(None, None, False, (), True)
    assert fresh.bytes(0, 32, 0) != fresh.bytes(0, 32, 0)
    assert sorted(fresh.shuffle(0, 1_100_000).tolist()) == list(range(1_100_000))
    assert fresh.bytes(0, 32, 1) is None
    assert fresh.numbers(0, "normal", 1, 1, F8, (0, 1)) is None
    assert fresh.permute(0, 5, 0, None) is None
    assert fresh.arm(0, "ann", {"a": 1}) is None


def test_invalid_sessions_have_no_node(engine):
    for root, key_id, trivium, path in [
        ("", None, False, ()),
        ("seed", "0123456789abcdef", False, ()),
        ("seed", "", False, ()),
        (bytes(31), None, False, ()),
        (bytes(32), None, True, ()),
        ("seed", None, False, ("a",) * 65),
        ("seed", None, False, (1,)),
    ]:
        assert engine.node(root, key_id, trivium, path, True) is None


def test_a_node_without_long_draws_declines_them(engine):
    brief = engine.node("seed", None, False, (), False)
    assert len(brief.numbers(0, "normal", 1000, 0, F8, (0, 1))) == 1000
    assert brief.numbers(0, "normal", 10**6, 0, F8, (0, 1)) is None
    assert brief.shuffle(0, 10**6) is None
    assert brief.sample(0, 10**6, 1, True, np.ones(10**6)) is None


def test_a_node_that_was_displaced_draws_the_same(engine):
    nodes = [engine.node("seed", None, False, (str(i),), True) for i in range(3000)]
    first = [node.bytes(0, 16, 0) for node in nodes]
    del nodes[::2]
    assert [node.bytes(0, 16, 0) for node in nodes] == first[1::2]
    assert len(set(first)) == 3000


def test_the_general_path_refuses_an_array_that_does_not_fit(engine):
    for length, dtype in [(4, F8), (6, F8), (0, F8), (10, np.float32), (4, bool)]:
        with pytest.raises(randen_engine.Error):
            general(engine, "GetNumbers", length, dtype, count=5, normal={})
    with pytest.raises(TypeError, match="array of numbers"):
        general(engine, "GetNumbers", 5, object, count=5, normal={})
    with pytest.raises(TypeError, match="expected 2 arguments, got 1"):
        engine.call("GetInfo")


def test_calls_leak_no_objects(engine):
    def work():
        for _ in range(2000):
            node = engine.node("seed", None, False, ("a",), True)
            node.numbers(np.int64(1000), "normal", 5, 0, F8, (0, 1))
            node.numbers(0, "normal", 5, 0, F8, (0, -1))
            node.sample(0, 2, 1, True, np.zeros(2))
            randen_engine.reservoir(node.bytes(0, 32, 0), False, map(str, range(1000, 1009)), 3)

    work()
    before = sys.getallocatedblocks()
    work()
    assert sys.getallocatedblocks() - before < 200
