"""A result is whole and right although its stream, its connection or its daemon ends midway."""

import pytest
from grpc import StatusCode

from tests.quick.clients.drivers import Refused
from tests.quick.clients.expected import all_differ, expected, is_an_order, same
from tests.quick.clients.stand_in import Cable, restarting_midway

COUNT = 1_100_000
COUNTS = {"bytes": 9_000_000, "normal": COUNT, "uuids": 150_000}


def break_streams(stand_in, *codes):
    """Ends a stream after its first piece with each code in turn. Returns the unused codes."""
    left = list(codes)
    stand_in.fault = lambda call: call.pieces == 1 and left and call.fail(left.pop())
    return left


@pytest.mark.parametrize("job", ["skipped", "order", "subset", "choices", "uuids"])
def test_a_broken_stream_goes_on_where_it_was(client, daemon, stand_in, job):
    left = break_streams(stand_in, StatusCode.UNAVAILABLE, StatusCode.INTERNAL)
    count = COUNTS.get(job, COUNT)
    assert same(client.draw(stand_in, job, count), expected(daemon, job, count))
    assert not left
    (_, last), *_ = stand_in.calls[-1].request.draw.ListFields()
    assert last.offset > 7


def test_fresh_values_are_made_up_to_their_count(client, stand_in):
    left = break_streams(stand_in, StatusCode.CANCELLED, StatusCode.UNKNOWN)
    assert all_differ(client.draw(stand_in, "normal", COUNT, seed=None), COUNT)
    assert not left
    assert stand_in.calls[-1].request.draw.get_numbers.count < COUNT


def test_a_fresh_order_starts_again(client, stand_in):
    left = break_streams(stand_in, StatusCode.UNAVAILABLE)
    assert is_an_order(client.draw(stand_in, "order", COUNT, seed=None), COUNT)
    assert not left


def test_a_fresh_subset_starts_again(client, stand_in):
    left = break_streams(stand_in, StatusCode.UNAVAILABLE)
    assert all_differ(client.draw(stand_in, "subset", COUNT, seed=None), COUNT)
    assert not left
    assert stand_in.calls[-1].request.draw.sample.count == COUNT


def test_a_fresh_order_that_always_breaks_is_given_up(client, stand_in):
    stand_in.fault = lambda call: call.pieces == 1 and call.fail(StatusCode.UNAVAILABLE)
    with pytest.raises(Refused):
        client.draw(stand_in, "order", COUNT, seed=None, timeout=0.4)


def test_a_stream_that_ends_early_gives_no_short_result(client, stand_in):
    stand_in.fault = lambda call: call.pieces == 1 and call.end()
    with pytest.raises(Refused):
        client.draw(stand_in, "normal", COUNT)


@pytest.mark.parametrize(
    "job, count", [("bytes", 9_000_000), ("each", 200_000), ("assign", 200_000)]
)
def test_a_cut_connection_changes_nothing(client, daemon, job, count):
    with Cable(daemon, after=400_000, fault=lambda: True) as cable:
        assert same(client.draw(cable, job, count), expected(daemon, job, count))
        assert cable.connections > 1


@pytest.mark.parametrize("job, ending", [("normal", "stop"), ("normal", "kill"), ("bytes", "stop")])
def test_a_restart_changes_nothing(client, daemon, job, ending):
    with restarting_midway(ending) as cable:
        assert same(client.draw(cable, job, COUNTS[job]), expected(daemon, job, COUNTS[job]))
        assert cable.connections > 1
