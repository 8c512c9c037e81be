"""Results, requests and batches that are more than one call holds."""

import pytest
from randen.v1 import random_pb2

from tests.quick.clients.drivers import Refused
from tests.quick.clients.expected import bytes_at, expected, is_an_order, same
from tests.support.daemon import Daemon


@pytest.mark.parametrize("job", ["bytes", "normal", "order", "uuids", "each", "assign"])
@pytest.mark.parametrize("count", [0, 3])
def test_a_small_draw_is_one_call(client, daemon, stand_in, job, count):
    assert client.draw(stand_in, job, count) == expected(daemon, job, count)
    assert len(stand_in.calls) <= 1


@pytest.mark.parametrize(
    "job, count", [("each", 1_100_000), ("assign", 1_000_001), ("long_assign", 4000)]
)
def test_more_entries_than_a_request_holds(client, daemon, job, count):
    assert same(client.draw(daemon, job, count), expected(daemon, job, count))


def test_more_weights_than_a_request_holds_are_refused_with_the_limit(client, daemon):
    limit = daemon.stub.GetInfo(random_pb2.GetInfoRequest()).limits.max_request_bytes
    assert len(client.draw(daemon, "weighted", 1_000_000)) == 8
    with pytest.raises(Refused, match=f"{limit}|{limit:,}"):
        client.draw(daemon, "weighted", limit // 8 + 1)


def test_a_large_fresh_order_needs_no_session(client):
    with Daemon("--sessions=off") as strict:
        assert is_an_order(client.draw(strict, "order", 1_100_000, seed=None), 1_100_000)


def test_a_batch_of_two_large_assigns(client, daemon):
    assert same(
        client.draw(daemon, "two_assigns", 650_000), expected(daemon, "assign", 650_000) * 2
    )


def test_a_batch_of_more_draws_than_a_call_holds(client, daemon):
    got = client.draw(daemon, "small_batch", 10_005)
    assert len(got) == 8 * 10_005
    for draw in 0, 5002, 5003, 8191, 8192, 9999, 10_000, 10_004:
        assert got[8 * draw :][:8] == bytes_at(daemon, 8, draw=draw)


@pytest.mark.parametrize("count", [500_000, 600_000], ids=["together", "alone"])
def test_a_batch_of_draws_that_pass_a_reply(client, daemon, count):
    jobs = "bytes", "normal", "bytes"
    want = b"".join(expected(daemon, job, count, draw) for draw, job in enumerate(jobs))
    assert same(client.draw(daemon, "large_batch", count), want)


def test_splitting_a_batch_does_not_hide_a_repeated_draw(client, daemon):
    with pytest.raises(Refused, match="same session|already"):
        client.draw(daemon, "repeating_batch", 10_005)


@pytest.mark.parametrize("job, count", [("normal", 9), ("bytes", 70_000), ("small_batch", 9)])
def test_a_daemon_may_lower_its_limits(client, daemon, stand_in, job, count):
    def refuse(call):
        if call.rpc in ("GetBytes", "GetNumbers") or (
            call.rpc == "Batch" and len(call.request.draws) > 2
        ):
            call.pass_a_limit()

    stand_in.fault = refuse
    assert same(client.draw(stand_in, job, count), client.draw(daemon, job, count))


@pytest.mark.parametrize("job", ["bytes", "normal", "order", "uuids"])
@pytest.mark.parametrize("count", [2**40, 2**60])
def test_an_absurd_size_is_refused_before_any_call(client, stand_in, job, count):
    with pytest.raises(Refused, match="16 GiB"):
        client.draw(stand_in, job, count)
    assert not stand_in.calls
