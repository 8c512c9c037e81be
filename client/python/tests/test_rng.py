"""One Rng: its draws, children and replays, and its faces for other libraries."""

import asyncio
import copy
import inspect
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
import randen
from randen import Rng


@pytest.fixture
def rng():
    return Rng.from_seed("p")


def test_every_way_to_a_seeds_rng_agrees(client, awaited, rng):
    others = client.session(seed="p").rng(), asyncio.run(awaited.session(seed="p").rng())
    assert len({one.bytes(16) for one in (rng, *others)}) == 1
    assert rng.token == client.session(seed="p").token
    with pytest.raises(randen.InvalidArgumentError, match="at draw 1"):
        client.session(seed="p").at(1).rng()


def test_it_has_a_cursors_draws():
    names = {name for name in dir(randen.Cursor) if name[0] != "_"}
    assert names - set(dir(Rng)) == {"next", "next_child", "position", "last_token", "stream"}


def test_plain_and_unusual_arguments_are_one_call():
    def draws(one, two, count):
        rng = Rng.from_seed("p")
        values = (
            rng.integer(one, two),
            rng.normal(mean=one, stddev=two),
            rng.bernoulli(count, p=one).tolist(),
            rng.binomial(count, n=two, p=0.5).tolist(),
            rng.uniform(count, max=two).tolist(),
        )
        return values, list(map(type, values)), rng.record

    expected = draws(1, 200, 5)
    for one, two, count in (
        (1.0, 2e2, (5,)),
        (np.int8(1), np.float32(200), np.int64(5)),
        (np.array(1), np.array(200), np.array([5])),
    ):
        assert draws(one, two, count) == expected


def test_types_and_shapes(rng):
    kinds = rng.normal(), rng.poisson(mean=4), rng.bernoulli(p=0.5), rng.bytes(1)
    assert list(map(type, kinds)) == [float, int, bool, bytes]
    for array, shape, dtype in (
        (rng.normal((2, 3), dtype="float32"), (2, 3), np.float32),
        (rng.bernoulli(4, p=0.5), (4,), np.bool_),
        (rng.bernoulli(p=[[0.5], [1]]), (2, 1), np.bool_),
        (rng.integers(3, max=255, dtype=np.uint8), (3,), np.uint8),
        (rng.dirichlet(2, alpha=[1, 2, 3]), (2, 3), np.float64),
        (rng.normal(mean=np.arange(8.0)[::2]), (4,), np.float64),
        (rng.shuffled(np.eye(3)), (3, 3), np.float64),
        (rng.sample_indices(9, 0), (0,), np.int64),
        (rng.uniform(100_000), (100_000,), np.float64),
    ):
        assert (array.shape, array.dtype) == (shape, dtype) and array.flags.writeable
    assert rng.choice("abc", weights=[0, 0, 1]) == "c" and rng.shuffled([]) == []


def test_any_container_is_the_same_call():
    def draws(items):
        rng = Rng.from_seed("p")
        return rng.choice(items), [*rng.shuffled(items)], [*rng.sample(items, 2)], rng.record

    assert draws(range(9)) == draws(np.arange(9)) == draws(dict.fromkeys(range(9)).keys())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda r: r.normal(stddev=-1), ValueError, "stddev is -1"),
        (lambda r: r.integer(6, 1), ValueError, "min"),
        (lambda r: r.integer(1, 6.5), TypeError, "max must be an integer"),
        (lambda r: r.integer(1, 2**63), ValueError, "max is 9223372036854775808"),
        (lambda r: r.normal(-1), ValueError, "count is -1"),
        (lambda r: r.normal(2**26), ValueError, "256 MiB"),
        (lambda r: r.normal(2**30), ValueError, "count is 1073741824"),
        (lambda r: r.normal(2, offset=1), ValueError, "offset needs a session"),
        (lambda r: r.normal(dtype=int), TypeError, "dtype is int64"),
        (lambda r: r.dirichlet(alpha=1.0), ValueError, "one vector"),
        (lambda r: r.bytes(2**40), ValueError, "size is"),
        (lambda r: r.uuids(2**40), ValueError, "256 MiB"),
        (lambda r: r.shuffled(range(2**40)), ValueError, "256 MiB"),
        (lambda r: r.strings(1, alphabet="aa"), ValueError, "alphabet"),
        (lambda r: r.strings(1, alphabet=""), ValueError, "alphabet"),
        (lambda r: r.strings(1, alphabet="ab", symbols="ab"), ValueError, "not both"),
        (lambda r: r.choice([]), ValueError, "population"),
        (lambda r: r.choice({1, 2}), TypeError, "sorted"),
        (lambda r: r.choice("ab", weights=[1]), ValueError, "weights has the shape"),
        (lambda r: r.choice("ab", weights=[0, 0]), ValueError, "weight"),
        (lambda r: r.sample("ab", 3), ValueError, "more than the population"),
        (lambda r: r.child("x" * 1025), ValueError, "1024"),
        (lambda r: r.child(1.5), TypeError, "name"),
        (lambda r: Rng.from_seed(""), ValueError, "seed is empty"),
        (lambda r: Rng.replay(b"randen"), TypeError, "text"),
        (lambda r: Rng.replay(r.record + "\ud800"), ValueError, "record"),
        (copy.copy, TypeError, "same values"),
        (copy.deepcopy, TypeError, "same values"),
        (pickle.dumps, TypeError, "same values"),
    ],
)
def test_a_refused_call_changes_nothing(rng, call, error, message):
    with pytest.raises(error, match=message):
        call(rng)
    assert rng.record == Rng.from_seed("p").record


def test_a_child_goes_on_where_it_was_and_outlives_its_parent(rng):
    first, child = rng.child(7).bytes(8), Rng.from_seed("p").child("7")
    rng.child("other").normal(), rng.normal()
    assert [first, rng.child(7).bytes(8)] == [child.bytes(8), child.bytes(8)]


def test_threads_share_no_value_and_their_children_replay(rng):
    def work(rng, name):
        return [rng.child(name).integer(0, 2**62) for _ in range(2000)]

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, [rng] * 4, "abcd"))
        shared = pool.map(work, [Rng.from_seed("q")] * 4, "aaaa")
        assert len({value for values in shared for value in values}) == 8000
    with Rng.replay(rng.record) as replay:
        assert [work(replay, name) for name in "dcba"] == results[::-1]


def test_a_divergence_that_the_code_swallows_is_raised_at_the_end(rng):
    rng.integer(1, 6)
    replay = Rng.replay(rng.record)
    with pytest.raises(randen.DivergedError, match="max=8"), replay, suppress(Exception):
        replay.integer(1, 8)


def test_the_codes_own_error_is_not_masked(rng):
    rng.normal(), rng.normal()
    replay = Rng.replay(rng.record)
    with pytest.warns(RuntimeWarning, match="after 1 of 2"), pytest.raises(KeyError), replay:
        with replay.child("only the root's block checks"):
            replay.normal()
        raise KeyError


def test_an_added_name_moves_no_other_value(rng):
    before = rng.normal()
    replay = Rng.replay(rng.record, go_on=True)
    assert replay.child("new").normal() != before == replay.normal()
    with pytest.raises(randen.DivergedError, match='"new"'):
        replay.finish()


def test_a_long_loop_has_a_small_record(rng):
    for sides in range(1, 20_000):
        rng.integer(0, sides)
    assert len(rng.record) < 4200


def test_large_arguments(rng):
    means = np.arange(50_000.0)
    assert np.array_equal(rng.normal(mean=means, stddev=0), means)
    assert rng.choice(means, weights=means == 49_999) == 49_999


def test_a_large_result_is_the_callers_to_keep():
    def draw(count):
        rng, x = randen.Rng.from_seed("large"), np.arange(100_000) / 2
        return [
            rng.normal(count),
            rng.bernoulli(count, p=0.5),
            rng.uniform(count, dtype=np.float32),
            rng.sample(x, count, replace=True),
            rng.sample(range(100_000), count),
            rng.uuids(count),
            rng.bytes(count),
        ]

    large, small = draw(70_000), draw(100)
    draw(70_001)
    for whole, start in zip(large, small, strict=True):
        assert type(whole) is type(start) and len(whole) == 70_000
        assert list(whole[:100]) == list(start)
    assert large[0].flags.writeable


def test_it_shows_no_secret(rng):
    assert "randen1" not in repr(rng) and "count" in inspect.signature(rng.normal).parameters


def test_numpys_generator_and_a_reservoir(rng):
    pytest.importorskip("randen_engine")
    assert len(set(Rng.from_seed("q").reservoir(iter(range(99)), 5))) == 5
    first, second = rng.numpy(), rng.numpy()
    assert type(first) is np.random.Generator
    with Rng.replay(rng.record) as replay:
        assert replay.numpy().random() == first.random() != second.random()
        replay.numpy()


def test_the_standard_librarys_interface(rng):
    def use(standard, sides=6):
        deck = list(range(2000))
        standard.shuffle(deck)
        assert sorted(deck) == list(range(2000)) != deck
        values = standard.random(), standard.gauss(), standard.choices("abc", k=3)
        return deck, values, standard.randrange(10**30), standard.randint(1, sides)

    standard = randen.Random(rng)
    assert isinstance(standard, random.Random)
    result = use(standard)
    with Rng.replay(rng.record) as replay:
        assert use(randen.Random(replay)) == result
    with pytest.raises(randen.DivergedError, match="min=1, max=6.*min=1, max=8"):
        use(randen.Random(Rng.replay(rng.record)), sides=8)
    for bits in 0, 1, 8, 9:
        assert max(standard.getrandbits(bits) for _ in range(9000)) == 2**bits - 1
    for refused in standard.seed, standard.getstate, lambda: copy.copy(standard):
        with pytest.raises((TypeError, NotImplementedError), match="Rng"):
            refused()


@pytest.mark.parametrize(
    "call",
    [
        lambda standard, i: standard.randint(1 + i, 6 + i),
        lambda standard, i: standard.randrange(0, 10 + 2 * i, 2),
        lambda standard, i: standard.uniform(3, i),
        lambda standard, i: standard.gauss(i, 1),
        lambda standard, i: standard.normalvariate(0, 1 + i),
        lambda standard, i: standard.choices("ab", iter([1, 1 + i]), k=2),
        lambda standard, i: standard.sample(range(9 + i), 2),
    ],
)
def test_an_edit_of_the_standard_librarys_arguments_diverges(rng, call):
    value = call(randen.Random(rng), 0)
    assert call(randen.Random(Rng.replay(rng.record)), 0) == value
    with pytest.raises(randen.DivergedError):
        call(randen.Random(Rng.replay(rng.record)), 1)
