"""StreamDraw gives a result of any size, in pieces that join up to what slices give."""

import grpc
import numpy
import pytest
from randen.v1 import random_pb2

from tests.quick.api.test_errors import BAD_SESSIONS, assert_says
from tests.support.rpcs import VECTORS, request_of

SESSION = {"seed": "pieces"}
CALLS = {
    field.message_type.name.removesuffix("Request"): field.name
    for field in random_pb2.BatchRequest.Draw.DESCRIPTOR.fields
}
# Each passes a limit of one reply: the call, the field that holds its result, and the request.
LARGE = {
    "normals": ("GetNumbers", "reals", {"normal": {}, "count": 1_100_003}),
    "integers": ("GetNumbers", "integers", {"integer": {"max": 2**62}, "count": 600_000}),
    "shuffle": ("Shuffle", "indices", {"size": 1_100_010, "count": 1_100_003}),
    "permutation": ("Permute", "indices", {"size": 2**40, "count": 800_000}),
    "subset": ("Sample", "indices", {"population": 2_000_000, "count": 1_100_003}),
    "replacement": (
        "Sample",
        "indices",
        {"weights": [1, 2, 3], "with_replacement": True, "count": 1_100_003},
    ),
    "items": (
        "Shuffle",
        "items",
        {"items": [b"%060d" % n for n in range(80_007)], "count": 80_000},
    ),
    "uuids": ("GetTokens", "tokens", {"uuid": {}, "count": 120_000}),
    "long text": ("GetTokens", "tokens", {"text": {"length": 65_536}, "count": 70}),
}


@pytest.fixture(scope="session")
def pieces(daemon):
    def pieces(rpc, request=None, **fields):
        draw = random_pb2.StreamDrawRequest(draw={CALLS[rpc]: request or fields})
        for reply in daemon.stub.StreamDraw(draw, timeout=120):
            yield getattr(reply.result, CALLS[rpc])

    return pieces


def joined(pieces, field):
    return [value for piece in pieces for value in getattr(piece, field)]


def error_of(pieces):
    with pytest.raises(grpc.RpcError) as refused:
        next(pieces)
    assert refused.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    return refused.value.details()


def test_a_result_that_fits_one_reply_is_that_of_the_vectors(ask, daemon, pieces):
    for case in (case for case in VECTORS["cases"] if case["rpc"] in CALLS):
        request = request_of(case["rpc"], case["request"])
        whole, *rest = pieces(case["rpc"], request)
        for piece in rest:
            whole.MergeFrom(piece)
        assert whole == getattr(daemon.stub, case["rpc"])(request), case["name"]


@pytest.mark.parametrize("name", LARGE)
def test_pieces_join_up_to_slices(ask, refusal, pieces, name):
    rpc, field, fields = LARGE[name]
    fields = fields | {"session": SESSION, "offset": 7}
    assert refusal(rpc, **fields).rsplit(" ", 1)[1] in ("(max_items)", "(max_reply_bytes)")
    third = fields["count"] // 3
    cuts = [(0, third), (third, third), (2 * third, fields["count"] - 2 * third)]
    slices = [ask(rpc, **fields | {"offset": 7 + skip, "count": count}) for skip, count in cuts]
    assert joined(pieces(rpc, **fields), field) == joined(slices, field)


def test_bytes_are_those_of_stream_bytes(ask, pieces):
    fields = {"session": SESSION, "offset": 5, "size": 9_000_001}
    assert (
        b"".join(p.data for p in pieces("GetBytes", **fields)) == ask("StreamBytes", **fields).data
    )


def test_an_assign_past_the_limit_on_work_comes_in_pieces(ask, refusal, pieces):
    units = [f"user-{n}" for n in range(6000)]
    fields = {"session": SESSION, "arms": [{"name": str(n), "weight": 1} for n in range(1024)]}
    assert refusal("Assign", units=units, **fields).endswith("(max_work)")
    halves = [ask("Assign", units=half, **fields) for half in (units[:3000], units[3000:])]
    assert joined(pieces("Assign", units=units, **fields), "indices") == joined(halves, "indices")


@pytest.mark.parametrize(
    "rpc, fields",
    [
        ("Shuffle", {"size": 1_500_000}),
        ("Sample", {"population": 1_500_000, "count": 1_500_000}),
        ("Sample", {"weights": [1] * 1_040_000, "count": 1_040_000}),
    ],
    ids=["shuffle", "subset", "race"],
)
def test_a_fresh_order_is_one_order_and_never_the_same(pieces, rpc, fields):
    def order():
        replies = list(pieces(rpc, packed=True, **fields))
        assert len(replies) > 1 and {reply.mode for reply in replies} == {random_pb2.MODE_FRESH}
        return numpy.frombuffer(b"".join(reply.packed.data for reply in replies), "<u4")

    first = order()
    assert numpy.array_equal(numpy.sort(first), numpy.arange(len(first)))
    assert not numpy.array_equal(first, order())


def test_no_fresh_piece_repeats_another(pieces):
    assert len(set(joined(pieces("GetTokens", uuid={}, count=100_000), "tokens"))) == 100_000
    assert (
        len(
            set(joined(pieces("GetNumbers", integer={"max": 2**63 - 1}, count=400_000), "integers"))
        )
        == 400_000
    )


def test_the_first_piece_of_an_endless_result_comes_at_once(ask, pieces):
    first = next(pieces("GetNumbers", session=SESSION, normal={}, count=2**64 - 1))
    assert first.reals[:3] == ask("GetNumbers", session=SESSION, normal={}, count=3).reals


@pytest.mark.parametrize(
    "rpc, fields, expected",
    [
        ("Sample", {"population": 3_000_000, "count": 3_000_001}, "the population, 3000000"),
        ("Sample", {"weights": [1] * 1_000_001 + [0], "count": 1_000_002}, "weights above zero"),
        ("Shuffle", {"size": 3_000_000, "count": 3_000_001}, "the size, 3000000"),
        ("Shuffle", {"items": [bytes(5_000_000)]}, "indices in place of large items"),
        ("GetNumbers", {"normal": {"stddev": -1}, "count": 10**9}, "stddev is -1"),
        ("GetNumbers", {"normal": {}, "offset": 1}, "needs a session"),
        ("GetNumbers", {"session": SESSION, "normal": {}, "offset": 2, "count": 2**64 - 2}, "2^64"),
        (
            "Assign",
            {
                "session": SESSION,
                "arms": [{"name": "a", "weight": 1}],
                "units": ["u"] * 300_000 + [""],
            },
            "units[300000] is empty",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_before_the_first_piece(pieces, rpc, fields, expected):
    assert expected in error_of(pieces(rpc, **fields))


def test_a_bad_session_is_refused_even_when_nothing_is_drawn(pieces):
    (empty,) = pieces("GetBytes", session=SESSION, size=0)
    assert empty.mode == random_pb2.MODE_SEEDED
    for session, expected in BAD_SESSIONS:
        assert_says(error_of(pieces("GetBytes", session=session, size=0)), expected)


def test_the_draw_is_required(daemon):
    assert "request is required" in error_of(daemon.stub.StreamDraw(random_pb2.StreamDrawRequest()))
