"""Deadlines, retries, restarts and replies that are not to be trusted."""

import math
import random
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import randen

from client.python.tests.stand_in import StandIn
from tests.harness.daemon import KEY, KEY_ID, Daemon


def refusing(code, times):
    refusals = iter(range(times))

    def answer(request, context, forward):
        if next(refusals, None) is not None:
            context.abort(code, "not now")
        return forward(request)

    return answer


def test_a_gigabyte_stream_survives_a_kill_and_a_restart():
    size = 10**9
    with Daemon(keys={"current": KEY}) as daemon:
        session = randen.Client(daemon.address, retry_for=120).session(seed="p", key_id=KEY_ID)
        unbroken = [zlib.crc32(chunk) for chunk in session.stream(size)]
        restart, broken, received = threading.Timer(0.2, daemon.start), [], 0
        for chunk in session.stream(size):
            broken.append(zlib.crc32(chunk))
            received += len(chunk)
            if len(broken) == len(unbroken) // 2:
                daemon.kill()
                restart.start()
        restart.join()
    assert received == size
    assert broken == unbroken


@pytest.mark.parametrize("code", [grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED])
def test_retries_change_neither_the_result_nor_the_draw(daemon, session, code):
    global_state = random.getstate()
    with StandIn(daemon, refusing(code, 7)) as proxy:
        cursor = randen.Client(proxy.address, retry_for=120).session(session.token).cursor()
        assert cursor.bytes(3_000_000) == session.bytes(3_000_000)
        assert {request.session.draw for _, request in proxy.seen} == {0}
    assert cursor.position.draw == 1
    assert random.getstate() == global_state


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
    with pytest.raises((ConnectionError, TimeoutError), match=f"no result from {address} in 0.2 s"):
        randen.Client(address, retry_for=0.2).bytes(1)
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


def test_the_timeout_covers_all_slices(client):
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
