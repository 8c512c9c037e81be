import grpc
import pytest
from google.protobuf.json_format import MessageToDict
from randen.v1 import random_pb2

from tests.quick.api.random_requests import RandomRequests
from tests.support.daemon import KEY_ID
from tests.support.rpcs import call_json

S = {"seed": "batch"}
ARMS = [{"name": "a", "weight": 1}]


def bytes_of(session, size=8):
    return {"get_bytes": {"session": session, "size": size}}


def test_each_result_is_what_the_single_call_gives(daemon):
    requests = RandomRequests(11)
    names = ["getBytes", "shuffle", "sample", "getNumbers", "getTokens", "permute", "assign"] * 8
    requests.shuffle(names)
    draws, singles = [], []
    for name in names:
        rpc = name[0].upper() + name[1:]
        draws.append({name: requests.request(rpc)})
        singles.append({name: call_json(daemon, rpc, draws[-1][name])})
    assert call_json(daemon, "Batch", {"draws": draws}) == {"results": singles}


def test_neighbours_that_differ_in_one_field_keep_their_own_streams(ask):
    changes = [{"draw": 1}, {"seed": "other"}, {"path": [""]}, {"key_id": KEY_ID}]
    changes.append({"generator": "GENERATOR_TRIVIUM"})
    pairs = [(S | {"draw": n}, S | {"draw": n} | change) for n, change in enumerate(changes, 2)]
    pairs.append(({"exported": bytes(32)}, {"exported": bytes(31) + b"\1"}))
    sessions = [session for pair in pairs for session in (*pair, None)]
    results = ask("Batch", draws=map(bytes_of, sessions)).results
    for session, result in zip(sessions, results, strict=True):
        single = ask("GetBytes", session=session, size=8)
        assert result.get_bytes.mode == single.mode
        assert (result.get_bytes == single) == (session is not None)


def test_a_bad_draw_gets_the_single_calls_error_and_spoils_no_other(ask, refusal):
    unknown_key = S | {"key_id": "0" * 16}
    too_many = {"population": 5, "count": 6}
    draws = [bytes_of(S), bytes_of(unknown_key), {"sample": too_many}, bytes_of(None, 2**40), {}]
    first, *errors, last = ask("Batch", draws=[*draws, bytes_of(S | {"draw": 1})]).results
    no_key = grpc.StatusCode.FAILED_PRECONDITION
    assert [MessageToDict(each.error) for each in errors] == [
        {"code": 9, "message": refusal("GetBytes", no_key, session=unknown_key, size=8)},
        {"code": 3, "message": refusal("Sample", **too_many)},
        {
            "code": 3,
            "message": refusal("GetBytes", size=2**40),
            "detail": {"passedLimit": "max_bytes"},
        },
        {"code": 3, "message": "the draw's request is required"},
    ]
    assert first.get_bytes == ask("GetBytes", session=S, size=8)
    assert last.get_bytes == ask("GetBytes", session=S | {"draw": 1}, size=8)


@pytest.mark.parametrize(
    "twin",
    [
        bytes_of(S),
        bytes_of(S | {"version": 1, "generator": "GENERATOR_RANDEN"}),
        {"shuffle": {"session": S, "size": 3}},
    ],
)
def test_the_same_session_draw_twice_is_refused(refusal, twin):
    message = refusal("Batch", draws=[bytes_of(S), bytes_of(None), twin])
    assert "draws[2] has the same session and draw as draws[0]" in message


def test_permute_and_assign_may_repeat(ask):
    permute = {"permute": {"session": S, "size": 9}}
    assign = {"assign": {"session": S, "units": ["u"], "arms": ARMS}}
    results = ask("Batch", draws=[permute, assign, permute, assign, bytes_of(S)]).results
    assert results[:2] == results[2:4] and not any(each.HasField("error") for each in results)


def test_an_empty_batch_is_empty(ask):
    assert ask("Batch") == random_pb2.BatchResponse()


def test_10000_fresh_draws_differ_and_one_more_is_refused(ask, refusal):
    results = ask("Batch", draws=[bytes_of(None, 16)] * 10_000).results
    assert len({each.get_bytes.data for each in results}) == 10_000
    message = refusal("Batch", draws=[bytes_of(None)] * 10_001)
    assert "draws" in message and "10000" in message


def test_draws_share_one_reply(ask, refusal):
    # Each draw is allowed 32 bytes of framing, and the batch 64.
    size = (4 * 2**20 - 64) // 4 - 32
    assert ask("Batch", draws=[bytes_of(None, size)] * 4).ByteSize() > 4 * size
    assert "max_reply_bytes" in refusal("Batch", draws=[bytes_of(None, size + 1)] * 4)


def test_the_longest_errors_fit_in_the_reply(ask):
    longest = {"get_tokens": {"count": 1_000_000, "text": {"length": 65_536}}}
    results = ask("Batch", draws=[longest] * 9999 + [bytes_of(None, 990_000)]).results
    assert "max_reply_bytes" in results[0].error.message
    assert len(results[-1].get_bytes.data) == 990_000


def test_draws_share_one_budget_of_work(refusal):
    last_of_a_million = {"size": 1_000_000, "offset": 999_999}
    draws = [{"shuffle": last_of_a_million | {"session": S | {"draw": n}}} for n in range(49)]
    work = 49 * (1000 + 20_000 + 1_000_000)
    assert f"work is {work}; the limit is 50000000" in refusal("Batch", draws=draws)
