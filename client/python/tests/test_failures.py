"""Deadlines, retries, restarts and replies that are not to be trusted."""

import math
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import randen

from client.python.tests.stand_in import StandIn


@pytest.fixture
def place():
    return "daemon"


def refusing(code, times):
    refusals = iter(range(times))

    def answer(request, context, forward):
        if next(refusals, None) is not None:
            context.abort(code, "not now")
        return forward(request)

    return answer


def test_retries_leave_the_programs_own_generator_alone(daemon, session):
    global_state = random.getstate()
    with StandIn(daemon, refusing(grpc.StatusCode.UNAVAILABLE, 3)) as proxy:
        cursor = randen.Client(proxy.address, retry_for=120).session(session.token).cursor()
        assert cursor.bytes(8) == session.bytes(8)
    assert cursor.position.draw == 1
    assert random.getstate() == global_state


def test_a_pushback_that_is_no_number_is_ignored(daemon):
    refuse_once = refusing(grpc.StatusCode.UNAVAILABLE, 1)

    def answer(request, context, forward):
        context.set_trailing_metadata([("grpc-retry-pushback-ms", "soon")])
        return refuse_once(request, context, forward)

    with StandIn(daemon, answer) as proxy:
        assert len(randen.Client(proxy.address, retry_for=120).bytes(8)) == 8


def test_a_request_limit_that_has_grown_is_noticed(daemon):
    limits = iter([1 << 20, 4 << 20])

    def answer(request, context, forward):
        reply = forward(request)
        if hasattr(reply, "limits"):
            reply.limits.max_request_bytes = next(limits)
        return reply

    with StandIn(daemon, answer) as proxy:
        client, weights = randen.Client(proxy.address, retry_for=120), [1.0] * 200_000
        with pytest.raises(randen.InvalidArgumentError, match="max_request_bytes"):
            client.sample_indices(len(weights), 1, weights=weights)
        assert len(client.sample_indices(len(weights), 1, weights=weights)) == 1


def test_a_bad_request_is_not_retried(daemon):
    with StandIn(daemon) as proxy, pytest.raises(ValueError, match="stddev"):
        randen.Client(proxy.address, retry_for=120).normal(1, stddev=-1)
    assert len(proxy.seen) == 1


def test_lasting_overload(daemon):
    with StandIn(daemon, refusing(grpc.StatusCode.RESOURCE_EXHAUSTED, 10**6)) as proxy:
        with pytest.raises(randen.OverloadedError, match="not now"):
            randen.Client(proxy.address, retry_for=2).bytes(1)
        assert len(proxy.seen) < 20


def test_no_daemon(tmp_path):
    address = f"unix:{tmp_path}/absent"
    with pytest.raises(
        (ConnectionError, TimeoutError), match=f"no result from {address} in 2 s"
    ) as raised:
        randen.Client(address, retry_for=2).session(seed=1).bytes(1)
    assert f"randend --listen={address}" in str(raised.value) and "in_process()" in str(
        raised.value
    )
    with pytest.raises(randen.DeadlineExceededError, match="timeout of 0.1 s"):
        randen.Client(address, timeout=0.1, retry_for=math.inf).bytes(1)


def test_a_daemon_that_never_answers(daemon):
    released = threading.Event()

    def stall(request, context, forward):
        released.wait()
        return forward(request)

    with StandIn(daemon, stall) as proxy:
        session = randen.Client(proxy.address, retry_for=120).session(seed="p")
        hurried = session.with_timeout(0.05).child("q")
        try:
            for call in (
                lambda: hurried.bytes(1),
                lambda: hurried.cursor().normal(10**6),
                lambda: next(hurried.stream()),
                lambda: randen.Client(proxy.address, retry_for=0.05).info(),
            ):
                with pytest.raises(randen.DeadlineExceededError):
                    call()
        finally:
            released.set()
        assert len(session.bytes(1)) == 1


def test_a_stream_that_falls_silent(daemon):
    released = threading.Event()

    def stall(request, context, forward):
        yield next(forward(request))
        released.wait()

    with StandIn(daemon, stall) as proxy:
        try:
            with pytest.raises(randen.DeadlineExceededError, match="no result from"):
                randen.Client(proxy.address, retry_for=0.3).bytes(10**7)
        finally:
            released.set()


def test_the_timeout_covers_all_pieces(client):
    with pytest.raises(TimeoutError, match="timeout of 0.02 s"):
        client.with_timeout(0.02).bytes(2 * 10**9)


def test_a_lost_session_is_noticed(daemon):
    def drop_session(request, context, forward):
        for draw in getattr(request, "draws", []):
            draw.get_bytes.ClearField("session")
        if hasattr(request, "session"):
            request.ClearField("session")
        return forward(request)

    with StandIn(daemon, drop_session) as proxy:
        client = randen.Client(proxy.address, retry_for=120)
        session, batch = client.session(seed="p"), client.batch()
        batch.bytes(1), batch.of(session).bytes(1)
        for call in (
            session.bytes,
            session.normal,
            session.uuids,
            lambda n: next(session.stream(n)),
        ):
            with pytest.raises(randen.ProtocolError, match="MODE_FRESH, not MODE_SEEDED"):
                call(1)
        with pytest.raises(randen.ProtocolError, match="MODE_FRESH, not MODE_SEEDED"):
            batch.send()


def test_a_fresh_call_refuses_a_seeded_reply(daemon):
    def add_session(request, context, forward):
        request.session.seed = "known"
        return forward(request)

    with StandIn(daemon, add_session) as proxy, pytest.raises(randen.ProtocolError, match="mode"):
        randen.Client(proxy.address, retry_for=120).bytes(32)


def test_a_short_reply_is_noticed(daemon):
    def ask_for_less(request, context, forward):
        setattr(request, "count" if hasattr(request, "count") else "size", 1)
        return forward(request)

    with StandIn(daemon, ask_for_less) as proxy:
        client = randen.Client(proxy.address, retry_for=120)
        for call in (client.bytes, client.normal, client.uuids):
            with pytest.raises(randen.ProtocolError, match="size"):
                call(2)


def test_closing_one_client_does_not_disturb_another(daemon):
    arrived, released = threading.Event(), threading.Event()

    def stall(request, context, forward):
        arrived.set()
        released.wait()
        return forward(request)

    with StandIn(daemon, stall) as proxy, ThreadPoolExecutor() as pool:
        with randen.Client(proxy.address, retry_for=120) as client:
            result = pool.submit(randen.Client(proxy.address, retry_for=120).bytes, 4)
            arrived.wait(120)
        released.set()
        assert len(result.result()) == 4 and len(proxy.seen) == 1
        client.close()
        assert len(client.bytes(4)) == 4
