"""However a result is cut up or encoded, it is the same result."""

import itertools

import numpy
import pytest

SESSION = {"seed": "slices"}
WEIGHTS = [n % 5 + 0.5 for n in range(40_000)]
ITEMS = [b"%d" % n for n in range(40_000)]

# An RPC, the field that holds its result, and all of the request but the slice.
RESULTS = {
    "exact shuffle": ("Shuffle", "indices", {"size": 40_000}),
    "front of a shuffle": ("Shuffle", "indices", {"size": 1_000_000}),
    "vast shuffle": ("Shuffle", "indices", {"size": 2**32 + 1}),
    "shuffled items": ("Shuffle", "items", {"items": ITEMS}),
    "exact permutation": ("Permute", "indices", {"size": 65_536}),
    "vast permutation": ("Permute", "indices", {"size": 2**32}),
    "whole population": ("Sample", "indices", {"population": 40_000}),
    "vast population": ("Sample", "indices", {"population": 2**64 - 1}),
    "replacement": ("Sample", "indices", {"population": 2**31 + 1, "with_replacement": True}),
    "race": ("Sample", "indices", {"weights": WEIGHTS}),
    "running sums": ("Sample", "indices", {"weights": WEIGHTS, "with_replacement": True}),
    "sampled items": ("Sample", "items", {"items": ITEMS}),
    "integer": ("GetNumbers", "integers", {"integer": {"min": -(2**62), "max": 2**62 + 1}}),
    "bernoulli": ("GetNumbers", "integers", {"bernoulli": {"p": 0.3}}),
    "uniform": ("GetNumbers", "reals", {"uniform": {"min": -1}}),
    "normal": ("GetNumbers", "reals", {"normal": {}}),
    "exponential": ("GetNumbers", "reals", {"exponential": {}}),
    "text": ("GetTokens", "tokens", {"text": {"length": 3}}),
    "uuid": ("GetTokens", "tokens", {"uuid": {}}),
}
CUTS = [0, 0, 1, 2, 9, 255, 1000, 16_383, 16_384, 16_385, 33_000, 39_999, 40_000]


def unpack(packed, field):
    kind = {"indices": "u", "integers": "i", "reals": "f"}[field]
    return numpy.frombuffer(packed.data, f"<{kind}{packed.width}").tolist()


@pytest.fixture(params=RESULTS)
def result(request, ask):
    rpc, field, fields = RESULTS[request.param]
    return lambda **cut: list(getattr(ask(rpc, session=SESSION, **fields, **cut), field))


def test_slices_join_up(result):
    slices = [result(offset=start, count=end - start) for start, end in itertools.pairwise(CUTS)]
    assert list(itertools.chain(*slices)) == result(count=CUTS[-1])


def test_a_smaller_count_is_a_prefix(result):
    longest = result(count=5000)
    for count in 1, 2, 5, 6, 7, 100, 4871, 4872, 4999:
        assert result(count=count) == longest[:count]


@pytest.mark.parametrize("name", [n for n in RESULTS if RESULTS[n][1] not in ("items", "tokens")])
def test_packed_equals_unpacked(ask, name):
    rpc, field, fields = RESULTS[name]
    for count in 0, 1, 20_000:
        plain, packed = (
            ask(rpc, session=SESSION, offset=3, count=count, packed=packed, **fields)
            for packed in (False, True)
        )
        assert unpack(packed.packed, field) == list(getattr(plain, field))
        assert not getattr(packed, field) and not plain.HasField("packed")


@pytest.mark.parametrize("rpc", ["Shuffle", "Permute", "Sample"])
def test_packed_indices_widen_past_2_to_the_32(ask, rpc):
    for size, width in (1, 4), (2**32, 4), (2**32 + 1, 8):
        fields = {"population" if rpc == "Sample" else "size": size}
        assert ask(rpc, session=SESSION, count=1, packed=True, **fields).packed.width == width


def test_assign_depends_on_the_unit_alone(ask):
    arms = [{"name": name, "weight": weight} for weight, name in enumerate("abc", 1)]
    units = [f"user-{n}" for n in range(1000)]

    def names(units, arms, packed=False):
        reply = ask("Assign", session=SESSION, units=units, arms=arms, packed=packed)
        indices = unpack(reply.packed, "indices") if packed else reply.indices
        return [arms[index]["name"] for index in indices]

    whole = names(units, arms)
    assert names(units, arms, packed=True) == whole
    assert names(units[:301], arms) + names(units[301:], arms) == whole
    assert names(units[::-1], arms[::-1]) == whole[::-1]


def test_items_move_as_their_indices_do(ask):
    order = ask("Shuffle", session=SESSION, size=len(ITEMS)).indices
    assert ask("Shuffle", session=SESSION, items=ITEMS).items == [ITEMS[i] for i in order]
    drawn = ask("Sample", session=SESSION, items=ITEMS, count=99)
    assert drawn.indices == ask("Sample", session=SESSION, population=len(ITEMS), count=99).indices
    assert drawn.items == [ITEMS[i] for i in drawn.indices]


@pytest.mark.parametrize("size", [1_000_001, 1_065_537])
@pytest.mark.parametrize("rpc", ["Shuffle", "Sample"])
def test_slices_of_more_than_one_reply_hold_each_index_once(ask, rpc, size):
    fields = {"session": SESSION, "packed": True, "population" if rpc == "Sample" else "size": size}
    data = b"".join(
        ask(rpc, offset=start, count=end - start, **fields).packed.data
        for start, end in itertools.pairwise([0, 999_999, size])
    )
    assert numpy.array_equal(numpy.sort(numpy.frombuffer(data, "<u4")), numpy.arange(size))


@pytest.mark.parametrize("chunk_size", [0, 959, 245_761, 4_194_000])
def test_chunk_size_never_changes_a_stream(ask, chunk_size):
    fields = {"session": SESSION, "offset": 12_345, "size": 1_100_000}
    assert (
        ask("StreamBytes", chunk_size=chunk_size, **fields).data == ask("GetBytes", **fields).data
    )


def test_an_unbounded_stream_stops_at_the_last_offset(ask):
    fields = {"session": SESSION, "offset": 2**64 - 101}
    streamed = ask("StreamBytes", unbounded=True, chunk_size=33, **fields)
    assert streamed.data == ask("GetBytes", size=100, **fields).data
