"""Which failures a client tries again, when, and for how long."""

import time

import pytest
from grpc import StatusCode

from tests.quick.clients.drivers import Refused
from tests.quick.clients.expected import expected

PASSING = "UNAVAILABLE", "RESOURCE_EXHAUSTED", "CANCELLED", "INTERNAL", "UNKNOWN"
FINAL = "INVALID_ARGUMENT", "FAILED_PRECONDITION", "PERMISSION_DENIED", "UNAUTHENTICATED"
# A count for the unary call, and one for StreamDraw.
SMALL, LARGE = 5, 600_000


@pytest.mark.parametrize("code", PASSING)
def test_a_passing_failure_is_retried(client, daemon, stand_in, code):
    stand_in.fault = lambda call: len(stand_in.calls) <= 2 and call.fail(StatusCode[code])
    assert client.draw(stand_in, "order", 52) == expected(daemon, "order", 52)
    assert [call.rpc for call in stand_in.calls] == ["Shuffle"] * 3


@pytest.mark.parametrize("code", FINAL)
def test_a_refusal_is_not_retried(client, stand_in, code):
    stand_in.fault = lambda call: call.fail(StatusCode[code], "the very cause")
    with pytest.raises(Refused, match="the very cause"):
        client.draw(stand_in, "order", 52)
    assert len(stand_in.calls) == 1


@pytest.mark.parametrize("rpc, count", [("GetNumbers", SMALL), ("StreamDraw", LARGE)])
def test_a_retry_waits_for_the_pushback(client, stand_in, rpc, count):
    arrivals = []

    def push_back(call):
        if call.rpc == rpc and call.pieces == 0:
            arrivals.append(call.arrived)
            if len(arrivals) == 1:
                call.fail(StatusCode.RESOURCE_EXHAUSTED, pushback_ms=200)

    stand_in.fault = push_back
    assert len(client.draw(stand_in, "normal", count)) == 8 * count
    assert arrivals[1] - arrivals[0] >= 0.2


def test_retries_back_off_and_end_with_the_timeout(client, stand_in):
    stand_in.fault = lambda call: call.fail(StatusCode.RESOURCE_EXHAUSTED)
    with pytest.raises(Refused):
        client.draw(stand_in, "normal", SMALL, timeout=0.3)
    assert len(stand_in.calls) < 15


def test_a_pushback_does_not_outlast_the_timeout(client, stand_in):
    stand_in.fault = lambda call: call.fail(StatusCode.RESOURCE_EXHAUSTED, pushback_ms=3_600_000)
    with pytest.raises(Refused):
        client.draw(stand_in, "normal", SMALL, timeout=0.2)
    assert len(stand_in.calls) <= 1


def test_a_stream_that_falls_silent_times_out(client, stand_in):
    stand_in.fault = lambda call: call.pieces == 1 and call.hang()
    with pytest.raises(Refused):
        client.draw(stand_in, "normal", LARGE, timeout=0.3)


def test_a_stream_that_makes_progress_outlasts_the_timeout(client, stand_in):
    pauses = []
    stand_in.fault = lambda call: len(pauses) < 11 and pauses.append(time.sleep(0.2))
    assert len(client.draw(stand_in, "normal", 2_000_000, timeout=2)) == 16_000_000
    assert len(pauses) == 11
