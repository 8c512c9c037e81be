"""The largest replies reach a stock client, which accepts 4 MiB, and one more is refused."""

import grpc
import pytest
from randen.v1 import random_pb2 as pb

from tests.support.connect import JSON

S = {"seed": "limits"}
LAST = 2**64 - 1
# A reply's limit, less what is kept for its tags, lengths and mode.
ROOM = 4 * 2**20 - 64
WIDEST = {"min": -(2**63), "max": -(2**62) - 1}


def arms(count):
    return [{"name": str(n), "weight": 1} for n in range(count)]


def test_get_info_reports_the_limits(ask):
    assert {field.name: value for field, value in ask("GetInfo").limits.ListFields()} == {
        "max_bytes": 4_194_000,
        "max_items": 1_000_000,
        "max_request_bytes": 8 * 2**20,
        "max_reply_bytes": 4 * 2**20,
        "max_batch_draws": 10_000,
        "max_work": 50_000_000,
    }


@pytest.mark.parametrize(
    "rpc, fields, bytes_each",
    [
        ("GetNumbers", {"normal": {}}, 8),
        ("GetNumbers", {"integer": WIDEST}, 10),
        ("GetNumbers", {"bernoulli": {"p": 0.5}, "packed": True}, 8),
        ("GetTokens", {"uuid": {}}, 38),
        ("GetTokens", {"text": {}}, 34),
        ("GetTokens", {"text": {"length": 65_536, "alphabet": "🎲🎰"}}, 262_148),
        ("Permute", {"size": LAST, "packed": True}, 8),
        ("Shuffle", {"size": 2**63}, 9),
        ("Sample", {"population": 2**35, "with_replacement": True}, 5),
        ("Sample", {"items": [bytes(200)], "with_replacement": True}, 204),
    ],
)
def test_the_largest_count_fills_a_reply(ask, refusal, rpc, fields, bytes_each):
    count = ROOM // bytes_each
    reply = ask(rpc, session=S, count=count, **fields)
    assert 0.93 * ROOM < reply.ByteSize() <= 4 * 2**20
    message = refusal(rpc, session=S, count=count + 1, **fields)
    assert "the limit is 4194304" in message and "max_reply_bytes" in message


@pytest.mark.parametrize("rpc", ["GetBytes", "StreamBytes"])
def test_the_most_bytes_fit_in_one_message(ask, rpc):
    one_chunk = {"chunk_size": 4_194_000} if rpc == "StreamBytes" else {}
    assert len(ask(rpc, size=4_194_000, **one_chunk).data) == 4_194_000


def test_a_million_indices_fit(ask):
    assert len(ask("Shuffle", size=1_000_000).indices) == 1_000_000
    assert len(ask("Shuffle", size=1_000_000, packed=True).packed.data) == 4_000_000
    assert len(ask("Sample", weights=[1] * 1_000_000, count=1_000_000).indices) == 1_000_000
    assert len(ask("Assign", session=S, units=["u"] * 1_000_000, arms=arms(2)).indices) == 1_000_000


def test_items_that_would_not_fit_in_the_reply_are_refused(ask, refusal):
    items = [bytes(2**20 - 20)] * 4
    assert ask("Shuffle", items=items).items == items
    assert "indices in place of large items" in refusal("Shuffle", items=[*items, b""])
    assert len(ask("Shuffle", items=[*items, b""], count=4).items) == 4


@pytest.mark.parametrize(
    "rpc, field, entry, others",
    [
        ("Shuffle", "items", b"", {}),
        ("Sample", "items", b"", {"count": 1}),
        ("Assign", "units", "u", {"session": S, "arms": arms(1)}),
    ],
)
def test_a_list_of_more_than_a_million_is_refused(refusal, rpc, field, entry, others):
    message = refusal(rpc, **{field: [entry] * 1_000_001}, **others)
    assert field in message and "1000000" in message


def test_weights_are_limited_by_the_size_of_a_request_alone(ask):
    assert ask("Sample", weights=[0] * 1_048_000 + [1], count=1).indices == [1_048_000]


def test_a_request_of_more_than_8_mib_is_refused(daemon, ask, refusal):
    if getattr(daemon.stub, "content_type", None) == JSON:
        pytest.skip("these are the sizes of the binary form; test_http.py tries JSON")
    assert ask("Sample", items=[bytes(8 * 2**20 - 7)], count=0).indices == []
    too_large = grpc.StatusCode.RESOURCE_EXHAUSTED
    message = refusal("Sample", too_large, items=[bytes(8 * 2**20 - 6)], count=0)
    assert "Received message larger than max (8388609 vs. 8388608)" in message


def test_work_is_counted_as_the_api_page_says(refusal):
    message = refusal("Assign", session=S | {"path": ["p"]}, units=["user"] * 6000, arms=arms(1024))
    work = 1000 + 100 + 1024 * (100 + 6000 * (8 + 1))
    assert f"work is {work}; the limit is 50000000" in message and "max_work" in message


@pytest.mark.parametrize(("generator", "work"), [("RANDEN", 21_000), ("TRIVIUM", 84_000)])
def test_set_up_is_counted_as_the_api_page_says(refusal, generator, work):
    sessions = [S | {"draw": draw, "generator": f"GENERATOR_{generator}"} for draw in range(3000)]
    draws = [{"get_bytes": {"session": session, "offset": 1, "size": 1}} for session in sessions]
    assert f"work is {3000 * work}; the limit" in refusal("Batch", draws=draws)


def test_a_passed_limit_is_named_in_a_structured_detail(daemon):
    def detail(request):
        with pytest.raises(grpc.RpcError) as refused:
            daemon.stub.GetBytes(request)
        return dict(refused.value.trailing_metadata()).get("randen.v1.errordetail-bin")

    too_many = pb.GetBytesRequest(size=5_000_000)
    assert pb.ErrorDetail.FromString(detail(too_many)).passed_limit == "max_bytes"
    assert detail(pb.GetBytesRequest()) is None
    (result,) = daemon.stub.Batch(pb.BatchRequest(draws=[{"get_bytes": too_many}])).results
    assert result.error.detail.passed_limit == "max_bytes"
