"""The sources of Rngs, while daemons come and go, rotate their keys, and are forked from."""

import asyncio
import gc
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import randen

from client.python.tests.programs import environment
from client.python.tests.stand_in import StandIn
from tests.support.daemon import KEY, KEY_ID, Daemon


def session_of(rng):
    return randen.Client().session(rng.token)


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def next_or_none(rngs):
    try:
        return next(rngs)
    except randen.RandenError:
        return None


@pytest.fixture
def own_daemon():
    with Daemon(keys={"current": KEY}) as daemon:
        yield daemon


def test_each_rng_is_new_and_is_that_of_its_token(client):
    with client.rngs() as rngs, ThreadPoolExecutor(4) as pool:
        taken = list(pool.map(next, [rngs] * 3000))
        taken += [rngs.next(), next(pickle.loads(pickle.dumps(rngs)))]
    values = [rng.bytes(16) for rng in taken]
    assert len(set(values)) == len({rng.token for rng in taken}) == 3002
    for rng, value in list(zip(taken, values, strict=True))[::300]:
        session = client.session(rng.token)
        assert (session.key_id, session.path, session.rng().bytes(16)) == (KEY_ID, (), value)
    with pytest.raises(randen.UnknownKeyError, match="record export"):
        randen.Rng.replay(taken[0].record)


def test_asyncio(awaited):
    rngs = awaited.rngs()

    async def handle():
        return (await anext(rngs)).bytes(16)

    async def serve():
        return await asyncio.gather(*(handle() for _ in range(1000)))

    assert len({*asyncio.run(serve()), *asyncio.run(serve())}) == 2000


def test_a_task_that_waits_blocks_no_other_and_may_be_cancelled(own_daemon):
    rngs = randen.AsyncClient(own_daemon.address).with_timeout(120).rngs()
    own_daemon.kill()

    async def serve():
        impatient, patient = (asyncio.create_task(rngs.next()) for _ in range(2))
        await asyncio.sleep(0.1)
        assert impatient.cancel()
        own_daemon.start()
        return await patient

    assert session_of(asyncio.run(serve())).key_id == KEY_ID


def test_requests_go_on_while_the_daemon_restarts(own_daemon):
    rngs = randen.Client(own_daemon.address, retry_for=1).rngs()
    until(lambda: next_or_none(rngs))
    own_daemon.kill()
    served = 0
    with pytest.raises(randen.UnavailableError, match="no key for an Rng is in hand.*no result"):
        for rng in rngs:
            served += rng.token.startswith("randen1.keyed.")
    assert served >= 255
    own_daemon.start()
    until(lambda: next_or_none(rngs))


def test_keys_expire_so_a_rotation_shows(own_daemon):
    rngs = randen.Client(own_daemon.address).with_timeout(120).rngs(max_age=1)
    assert session_of(next(rngs)).key_id == KEY_ID
    own_daemon.kill()
    (own_daemon.keys / "current").write_text(KEY[::-1].hex())
    own_daemon.start()
    time.sleep(1)
    assert session_of(next(rngs)).key_id not in (KEY_ID, None)


def test_keys_are_wiped_when_used_expired_or_closed(own_daemon):
    client = randen.Client(own_daemon.address).with_timeout(120)
    brief, lasting = client.rngs(max_age=2), client.rngs()
    next(brief), next(lasting)
    expiring, kept = (rngs._keys._batches[0].entries for rngs in (brief, lasting))
    own_daemon.kill()
    assert not any(kept[-64:]) and any(kept[-96:-64])
    lasting.close()
    assert not any(kept)
    with pytest.raises(randen.InvalidArgumentError, match="closed"):
        next(lasting)
    until(lambda: not any(expiring))


def test_nothing_weaker_stands_in_for_a_key(own_daemon):
    rngs = randen.Client(own_daemon.address).with_timeout(120).rngs(max_age=1)
    next(rngs)
    own_daemon.kill()
    with Daemon(f"--listen={own_daemon.address}"):
        time.sleep(1)
        for source in rngs, pickle.loads(pickle.dumps(rngs)):
            with pytest.raises(randen.UnknownKeyError, match="had a key and now has none"):
                next(source)
        keyless = randen.Client(own_daemon.address).with_timeout(120).rngs()
        assert session_of(next(keyless)).kind == "seed"


def test_without_a_key_a_record_replays_as_it_is():
    pytest.importorskip("randen_engine")
    rng = next(randen.Client.in_process().rngs())
    assert rng.bytes(8) == randen.Rng.replay(rng.record).bytes(8)


def test_a_refusal_comes_at_once():
    with Daemon("--sessions=off") as strict, pytest.raises(randen.PermissionDeniedError):
        next(randen.Client(strict.address).with_timeout(600).rngs())


@pytest.mark.parametrize(
    ("spoil", "error"),
    [
        (lambda draws: draws[3].get_bytes.session.ClearField("key_id"), randen.ProtocolError),
        (lambda draws: setattr(draws[3].get_bytes, "size", 31), randen.ProtocolError),
        (lambda draws: draws.pop(), randen.ProtocolError),
        (lambda draws: setattr(draws[3].get_bytes.session, "key_id", "0" * 16), LookupError),
    ],
)
def test_a_wrong_reply_gives_no_rng(daemon, spoil, error):
    def answer(request, context, forward):
        if hasattr(request, "draws"):
            spoil(request.draws)
        return forward(request)

    with StandIn(daemon, answer) as proxy, pytest.raises(error):
        next(randen.Client(proxy.address).with_timeout(120).rngs())


def test_a_reply_may_have_new_fields(daemon):
    def answer(request, context, forward):
        reply = forward(request)
        reply.MergeFromString(b"\xc0\x3e\x01")
        return reply

    with StandIn(daemon, answer) as proxy:
        client = randen.Client(proxy.address).with_timeout(120)
        rng = next(client.rngs())
        assert rng.bytes(8) == client.session(rng.token).rng().bytes(8)


def test_a_silent_daemon_ends_the_wait(daemon):
    released = threading.Event()

    def hang(request, context, forward):
        released.wait()
        context.abort(grpc.StatusCode.UNAVAILABLE, "")

    with StandIn(daemon, hang) as proxy, pytest.raises(TimeoutError, match="no key for an Rng"):
        try:
            next(randen.Client(proxy.address).with_timeout(0.2).rngs())
        finally:
            released.set()


def test_a_source_that_is_dropped_stops_its_thread(daemon):
    before = set(threading.enumerate())
    next(randen.Client(daemon.address).with_timeout(120).rngs())
    (thread,) = (one for one in set(threading.enumerate()) - before if one.name == "randen-rngs")
    gc.collect()
    until(lambda: not thread.is_alive())


FORKS = """
import os, sys, randen
rngs = eval(sys.argv[1]).with_timeout(120).rngs()
old, children = next(rngs), []
for _ in range(3):
    if (child := os.fork()) == 0:
        for use in old.normal, lambda: old.child("a"), randen.Random(old).random:
            try:
                use()
                os._exit(1)
            except randen.ForkError:
                pass
        assert old.record
        break
    children.append(child)
for _ in range(600):
    os.write(1, next(rngs).bytes(16).hex().encode() + b"\\n")
if child != 0:
    assert [os.waitpid(one, 0)[1] for one in children] == [0] * 3
"""


@pytest.mark.parametrize("client", ["randen.Client()", "randen.Client.in_process()"])
def test_forks_share_no_rng(daemon, client):
    if "in_process" in client:
        pytest.importorskip("randen_engine")
    command = [sys.executable, "-c", FORKS, client]
    output = subprocess.check_output(command, env=environment(daemon), timeout=300)
    assert len(set(output.split())) == 2400
