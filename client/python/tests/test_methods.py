"""What the drawing methods return, and what they refuse."""

import uuid

import numpy as np
import pytest
import randen

from client.python.tests.stand_in import StandIn


def test_fresh_results_differ(client):
    assert len({client.bytes(16), client.bytes(16), client.bytes(16, key_grade=True)}) == 3
    assert client.shuffled(range(52)) != client.shuffled(range(52))
    assert uuid.UUID(client.uuids(1)[0]).version == 4
    assert len(set(client.stream(160, chunk_size=16))) == 10


def test_arrays_are_ordinary(session):
    for array, dtype in (
        (session.integers(3, max=9), np.int64),
        (session.normal(3), np.float64),
        (session.bernoulli(3, p=0.5), np.bool_),
        (session.shuffle_indices(3), np.int64),
        (session.permute(2**63, count=3), np.int64),
        (session.permute(2**63 + 1, count=3), np.uint64),
    ):
        assert (array.dtype, array.shape) == (dtype, (3,))
        assert array.flags.writeable and array.flags.aligned and array.flags.owndata


def test_one_value_is_the_first_of_many(session):
    one = session.integer(-5, 10**12)
    assert type(one) is int and one == session.integers(9, min=-5, max=10**12)[0]
    assert session.choice("abcdefgh") == session.sample("abcdefgh", 3)[0]
    assert session.at(1).choice("abc", weights=[0, 0, 1]) == "c"


def test_symbols_give_what_an_alphabet_of_as_many_letters_does(session):
    fruit = ["🍎", "🍐", "❤️"]
    plain = session.strings(5, alphabet="012")
    expected = ["".join(fruit[int(digit)] for digit in text) for text in plain]
    assert session.at(0).strings(5, symbols=fruit) == expected
    assert session.at(0).strings(5, symbols=range(3)) == plain


def test_symbols_bring_back_what_1_0_gave_for_a_refused_alphabet(session):
    assert session.strings(1, length=6, symbols=list("🍎🍐❤️")) == ["🍐🍐\u2764\ufe0f\ufe0f\ufe0f"]


def test_a_ramp_over_ranges_moves_nobody_who_should_stay(session):
    units = range(5000)
    before = session.assign(units, {"holdout": (0, 10), "control": (10, 95), "green": (95, 100)})
    after = session.assign(units, {"holdout": (0, 10), "control": (10, 50), "green": (50, 100)})
    assert {(a, b) for a, b in zip(before, after, strict=True) if a != b} == {("control", "green")}
    gaps = session.assign(units, {"edge": [(0, 10), (95, 100)]})
    assert gaps == [None if arm == "control" else "edge" for arm in before]


def test_nothing(client):
    assert client.bytes(0) == b""
    assert list(client.stream(0)) == client.shuffled([]) == client.sample([], 0) == []
    assert client.strings(0) == client.normal(0).tolist() == []


def test_numpy_arguments(session):
    assert session.bytes(np.int32(5), offset=np.uint64(2)) == session.bytes(7)[2:]
    assert session.shuffled(np.arange(9)).tolist() == session.shuffle_indices(9).tolist()
    strided = np.arange(8, dtype=">f4")[::2]
    assert session.sample("abcd", 3, weights=strided) == session.sample(
        "abcd", 3, weights=[0, 2, 4, 6]
    )


def test_sample_of_a_vast_range(session):
    assert session.sample(range(10**15), 4) == session.sample_indices(10**15, 4).tolist()


def test_items_stay_here_and_unchanged(daemon):
    items = [f"private-{i}" for i in range(20)]
    with StandIn(daemon) as proxy:
        client = randen.Client(proxy.address, retry_for=120)
        assert sorted(client.shuffled(items)) == sorted(client.sample(items, 20)) == sorted(items)
        assert not any(b"private" in request.SerializeToString() for _, request in proxy.seen)
    assert items == [f"private-{i}" for i in range(20)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.bytes(-1), "size is -1"),
        (lambda s: s.bytes(2, offset=2**64 - 2), "size is 2"),
        (lambda s: s.bytes(1, key_grade=True), "key_grade"),
        (lambda s: s.stream(chunk_size=0), "chunk_size is 0"),
        (lambda s: s.integer(6, 5), "min"),
        (lambda s: s.integer(0, 2**63), "max is 9223372036854775808"),
        (lambda s: s.normal(0, stddev=-1), "stddev"),
        (lambda s: s.uniform(10**6, max=float("nan")), "max"),
        (lambda s: s.strings(1, alphabet="aa"), "alphabet"),
        (lambda s: s.strings(1, alphabet=""), "alphabet"),
        (lambda s: s.strings(1, alphabet="a" * (99 << 20)), "alphabet|max_request_bytes"),
        (lambda s: s.shuffle_indices(10**15, offset=1, count=10**15), "count is"),
        (lambda s: s.choice([]), "more than the population, 0"),
        (lambda s: s.sample([], 1, replace=True), "population"),
        (lambda s: s.sample("abcd", 3, weights=[0, 10, 3, 0]), "above zero"),
        (lambda s: s.sample("ab", 1, weights=[]), r"shape \(0,\)"),
        (lambda s: s.sample("ab", 1, weights=[1, float("nan")]), r"weights\[1\]"),
        (lambda s: s.assign(["u"] * 200_000 + [""], {"a": 1}), r"units\[200000\] is empty"),
        (lambda s: s.assign(["u"], {}), "arms"),
        (lambda s: s.assign(["u", "\ud800"], {"a": 1}), r"units\[1\] is not UTF-8"),
        (lambda s: s.arm("u", {"a": (0, 60), "b": (50, 100)}), "overlap"),
        (lambda s: s.arm("u", {"a": (0, 60), "b": 40}), "range"),
        (lambda s: s.strings(1, alphabet="🍎🍐❤️"), r"U\+FE0F.*symbols"),
        (lambda s: s.strings(1, symbols=[]), "symbols is empty"),
        (lambda s: s.uuids(2**60), "16 GiB"),
        (lambda s: s.normal((2**20, 2**20), mean=[1.0]), "16 GiB"),
        (lambda s: s.dirichlet(2**28, alpha=[1] * 100), "16 GiB"),
        (lambda s: s.shuffled(range(2**40)), "16 GiB"),
        (lambda s: s.sample(np.zeros((2, 10**6)), 10**6, replace=True), "16 GiB"),
        (lambda s: s.at(1).permute(5), "session.draw"),
    ],
)
def test_bad_values(session, call, message):
    with pytest.raises(randen.InvalidArgumentError, match=message):
        call(session)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.bytes(1e6), "size must be an integer, not float"),
        (lambda s: s.normal(2.0), "count must be an integer"),
        (lambda s: s.assign("user", {"a": 1}), r"use arm\(\)"),
        (lambda s: s.strings(1, alphabet=["a", "b"]), "use symbols"),
        (lambda s: s.strings(1, symbols="ab"), "symbols must be several"),
        (lambda s: s.strings(1, symbols={"a", "b"}), r"sorted\(symbols\)"),
    ],
)
def test_bad_types(session, call, message):
    with pytest.raises(TypeError, match=message):
        call(session)


def test_fresh_calls_take_no_offset(client):
    for call in (client.bytes, client.stream, client.normal, client.shuffle_indices):
        with pytest.raises(randen.InvalidArgumentError, match="offset needs a session"):
            call(2_000_000, offset=1)
