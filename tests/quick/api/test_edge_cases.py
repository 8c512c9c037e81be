"""Inputs that other random libraries got wrong. Every bound is six standard deviations."""

import math
import string
import sys
from collections import Counter

import numpy
import pytest
from randen.v1 import random_pb2

from tests.support.daemon import Daemon
from tests.support.observe import memory_mib

SESSION = {"seed": "edges"}
LARGEST = sys.float_info.max
MANY = 100_000


def assert_share(hits, trials, share):
    assert abs(hits - trials * share) <= 6 * math.sqrt(trials * share * (1 - share))


def repeat_sample(ask, times, **fields):
    draws = [{"sample": fields | {"session": SESSION | {"draw": n}}} for n in range(times)]
    return [result.sample.indices for result in ask("Batch", draws=draws).results]


@pytest.mark.parametrize(
    "weights, shares",
    [
        (numpy.float32([0.2, 0.3, 0.5]).tolist(), [0.2, 0.3, 0.5]),
        ([2, 3, 5], [0.2, 0.3, 0.5]),
        ([LARGEST, LARGEST], [0.5, 0.5]),
        ([5e-324, 1.5e-323], [0.25, 0.75]),
        ([0, 10, 3, -0.0], [0, 10 / 13, 3 / 13, 0]),
    ],
)
def test_weights_give_their_shares(ask, weights, shares):
    replaced = ask("Sample", session=SESSION, weights=weights, count=MANY, with_replacement=True)
    firsts = [indices[0] for indices in repeat_sample(ask, 4000, weights=weights, count=1)]
    for drawn in replaced.indices, firsts:
        counts = Counter(drawn)
        for index, share in enumerate(shares):
            assert_share(counts[index], len(drawn), share)


def test_zero_weights_never_fill_a_sample(ask, refusal):
    assert "weights above zero, 2" in refusal("Sample", weights=[0, 10, 3, 0], count=3)
    assert sorted(ask("Sample", weights=[0, 10, 3, 0], count=2).indices) == [1, 2]


def test_tiny_weights_share_what_remains(ask):
    samples = repeat_sample(ask, 4000, weights=[4.1e-5, 3.7e-9, 2.07e-8], count=2)
    assert sum(0 in sample for sample in samples) >= 3999
    assert_share(sum(2 in sample for sample in samples), 4000, 20.7 / (20.7 + 3.7))


def test_memory_grows_with_the_count_alone():
    with Daemon() as daemon:
        before = memory_mib(daemon, "VmHWM")
        for population in 180_000_000, 2**63, 2**64 - 1:
            request = random_pb2.SampleRequest(population=population, count=2)
            first, second = daemon.stub.Sample(request).indices
            assert first != second and max(first, second) < population
        request = random_pb2.PermuteRequest(
            session=SESSION, size=180_000_000, offset=179_999_000, count=1000
        )
        assert len(set(daemon.stub.Permute(request).indices)) == 1000
        # One bit for each of 180 million would be 21 MiB.
        assert memory_mib(daemon, "VmHWM") - before < 20


def test_uniform_from_1_to_the_next_double_is_always_1(ask):
    reply = ask("GetNumbers", count=MANY, uniform={"min": 1, "max": math.nextafter(1, 2)})
    assert set(reply.reals) == {1}


def test_uniform_over_all_doubles_is_finite_and_half_negative(ask):
    bounds = {"min": -LARGEST, "max": LARGEST}
    reals = numpy.array(ask("GetNumbers", session=SESSION, count=MANY, uniform=bounds).reals)
    assert numpy.isfinite(reals).all()
    assert_share((reals < 0).sum(), MANY, 0.5)


def test_integers_over_all_of_int64_and_over_one_value(ask):
    bounds = {"min": -(2**63), "max": 2**63 - 1}
    integers = ask("GetNumbers", session=SESSION, count=MANY, integer=bounds).integers
    for quarter in range(-2, 2):
        assert_share(sum(value >> 62 == quarter for value in integers), MANY, 0.25)
    assert ask("GetNumbers", count=3, integer={"min": 5, "max": 5}).integers == [5, 5, 5]


@pytest.mark.parametrize("third", [2**30, 2**62])
def test_a_bound_of_three_quarters_of_a_word_has_no_bias(ask, third):
    reply = ask("Sample", session=SESSION, population=3 * third, count=MANY, with_replacement=True)
    # A remainder would favour the low third, and a product with no rejection the multiples of 3.
    assert_share(sum(index < third for index in reply.indices), MANY, 1 / 3)
    assert_share(sum(index % 3 == 0 for index in reply.indices), MANY, 1 / 3)


@pytest.mark.parametrize("session", [SESSION, None], ids=["session", "fresh"])
def test_no_letter_of_62_is_favoured(ask, session):
    letters = "".join(ask("GetTokens", session=session, count=10_000, text={}).tokens)
    assert set(letters) == set(string.ascii_letters + string.digits)
    for hits in Counter(letters).values():
        assert_share(hits, len(letters), 1 / 62)


@pytest.mark.parametrize("with_replacement", [False, True])
def test_drawing_from_nothing(ask, refusal, with_replacement):
    message = refusal("Sample", count=1, with_replacement=with_replacement)
    assert message == "count 1 is more than the population, 0"
    assert ask("Sample", count=0, with_replacement=with_replacement).indices == []


def test_shuffling_nothing(ask):
    assert ask("Shuffle") == random_pb2.ShuffleResponse(mode="MODE_FRESH")


def test_seed_0_is_a_seed(ask):
    first, second = (ask("GetBytes", session={"seed": "0"}, size=32) for _ in range(2))
    assert first == second and first.mode == random_pb2.MODE_SEEDED


def test_similar_sessions_differ(ask):
    sessions = [{"seed": seed} for seed in ("5", "-5", "05", "5 ", "a", "a\0", "A", "é", "e\u0301")]
    paths = ["ab", "c"], ["a", "bc"], ["abc"], ["ab/c"], [""], ["", ""]
    sessions += [{"seed": "a", "path": path} for path in paths]
    sessions += [{"seed": "a", "draw": draw} for draw in (1, 2**32, 2**53, 2**53 + 1)]
    assert len({ask("GetBytes", session=each, size=16).data for each in sessions}) == len(sessions)


def test_bytes_at_an_offset_continue_those_before(ask):
    first, second = (ask("GetBytes", session=SESSION, size=100, offset=n).data for n in (0, 100))
    assert first + second == ask("GetBytes", session=SESSION, size=200).data


def test_eight_slices_of_a_permutation_hold_each_index_once(ask):
    indices = []
    for worker in range(8):
        start, end = 1003 * worker // 8, 1003 * (worker + 1) // 8
        indices += ask(
            "Permute", session=SESSION, size=1003, offset=start, count=end - start
        ).indices
    assert sorted(indices) == list(range(1003)) != indices


def test_a_change_of_weights_moves_only_the_units_that_it_must(ask):
    def assign(**weights):
        arms = [{"name": name, "weight": weight} for name, weight in weights.items()]
        return ask("Assign", session=SESSION, units=map(str, range(20_000)), arms=arms).indices

    def moves(**weights):
        return Counter(
            (old, new)
            for old, new in zip(assign(a=50, b=50), assign(**weights), strict=True)
            if old != new
        )

    reweighted = moves(a=60, b=40)
    assert reweighted.keys() == {(1, 0)}
    assert_share(reweighted.total(), 20_000, 0.1)
    added = moves(a=50, b=50, c=25)
    assert added.keys() == {(0, 2), (1, 2)}
    assert_share(added.total(), 20_000, 0.2)
