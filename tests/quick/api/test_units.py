"""GetNumbers with units."""

import pytest
from randen.v1 import random_pb2

SESSION = {"seed": "units"}
NORMAL = {"session": SESSION, "normal": {}}


def column(parameter, reals):
    return [{"parameter": parameter, "reals": reals}]


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"units": ["a", ""]}, "units[1] is empty"),
        ({"units": ["a"], "integer_units": [1]}, "not both"),
        ({"units": ["a"], "count": 1}, "no count or offset"),
        ({"integer_units": [1], "offset": 1}, "no count or offset"),
        ({"units": ["a"], "session": None}, "session is required"),
        ({"units": ["a"], "session": SESSION | {"draw": 1}}, "session.draw is 1"),
        ({"units": ["a"], "each": column("mean", [1, 2])}, "the number of units is 1"),
        ({"units": "u" * 1_000_001, "single": True, "packed": True}, "(max_items)"),
    ],
)
def test_refusals(refusal, fields, message):
    assert message in refusal("GetNumbers", **NORMAL | fields)


def test_a_value_depends_on_its_own_row_alone(ask):
    def counts(units, means):
        fields = {"poisson": {}, "units": units, "each": column("mean", means)}
        return list(ask("GetNumbers", session=SESSION, **fields).integers)

    units, means = [f"u{i}" for i in range(700)], [1.05**i for i in range(700)]
    whole = counts(units, means)
    assert counts(units[::-3], means[::-3]) == whole[::-3]
    for i in 0, 100, 699:
        alone = ask("GetNumbers", session=SESSION, poisson={"mean": means[i]}, units=[units[i]])
        assert alone.integers == [whole[i]]


def test_a_batch_may_hold_several_slices_of_one_column(ask):
    draws = [{"get_numbers": NORMAL | {"integer_units": ids}} for ids in ([1, 2], [3])]
    parts = [x for result in ask("Batch", draws=draws).results for x in result.get_numbers.reals]
    assert parts == ask("GetNumbers", units="123", **NORMAL).reals


@pytest.mark.parametrize(
    "size, fields",
    [
        (140_000, {"normal": {}, "each": column("mean", range(140_000))}),
        (140_000, {"discrete_laplace": {"scale": 5}}),
        (2000, {"dirichlet": {"alpha": [1] * 301}}),
    ],
    ids=["columns", "noise", "vectors"],
)
def test_pieces_of_a_stream_join_up(ask, daemon, size, fields):
    fields = fields | {"session": SESSION, "packed": True}
    request = random_pb2.StreamDrawRequest(
        draw={"get_numbers": fields | {"integer_units": range(size)}}
    )
    pieces = [reply.result.get_numbers.packed.data for reply in daemon.stub.StreamDraw(request)]
    assert len(pieces) > 1
    last = range(size - 1001, size)
    fields |= {"each": column("mean", last)} if "each" in fields else {}
    tail = ask("GetNumbers", units=map(str, last), **fields).packed.data
    joined = b"".join(pieces)
    assert joined.endswith(tail) and len(joined) == len(tail) // len(last) * size
