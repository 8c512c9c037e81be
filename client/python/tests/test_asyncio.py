import asyncio
import threading

import grpc
import pytest
import randen

from client.python.tests.stand_in import StandIn
from tests.support.daemon import KEY_ID


def test_everything_matches_the_blocking_client(awaited, session):
    async def main():
        async with awaited as client:
            same = client.session(session.token)
            assert await same.bytes(5_000_000) == session.bytes(5_000_000)
            chunks = [chunk async for chunk in same.stream(100, chunk_size=7)]
            assert b"".join(chunks) == session.bytes(100)
            async with client.batch() as batch:
                fresh, seeded = batch.bytes(3), batch.of(same).choice(range(999))
            assert (len(fresh.result()), seeded.result()) == (3, session.choice(range(999)))
            assert len(set(await client.shuffled(range(1_000_001)))) == 1_000_001
            assert (await client.open_session()).key_id == KEY_ID
            assert (await client.info()).current_key_id == KEY_ID
            with pytest.raises(randen.InvalidArgumentError, match="stddev"):
                await client.normal(1, stddev=-1)

    asyncio.run(main())


def test_draws_follow_the_order_of_calls_not_of_awaits(awaited, session):
    async def main():
        cursor = awaited.session(session.token).cursor()
        calls = [cursor.bytes(8) for _ in range(50)]
        return await asyncio.gather(*reversed(calls))

    assert asyncio.run(main())[::-1] == [session.at(draw).bytes(8) for draw in range(50)]


def test_last_token_is_that_of_this_task(awaited, session):
    async def draw(cursor):
        return await cursor.bytes(8), cursor.last_token

    async def main():
        cursor = awaited.session(session.token).cursor()
        return await asyncio.gather(*(draw(cursor) for _ in range(5)))

    assert asyncio.run(main()) == [(at.bytes(8), at.token) for at in map(session.at, range(5))]


def test_the_loop_runs_on_and_cancelling_reaches_the_server(daemon):
    arrived, cancelled = threading.Event(), threading.Event()

    def stall(request, context, forward):
        context.add_callback(cancelled.set)
        arrived.set()
        cancelled.wait(120)
        return forward(request)

    async def main(client):
        task = asyncio.create_task(client.bytes(1))
        assert await asyncio.to_thread(arrived.wait, 120)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    with StandIn(daemon, stall) as proxy:
        asyncio.run(main(randen.AsyncClient(proxy.address, retry_for=600)))
        assert cancelled.wait(120)


def test_retries_and_deadlines(daemon, session, tmp_path):
    def refuse_twice(request, context, forward):
        if len(proxy.seen) <= 2:
            context.abort(grpc.StatusCode.UNAVAILABLE, "not now")
        return forward(request)

    with StandIn(daemon, refuse_twice) as proxy:
        same = randen.AsyncClient(proxy.address, retry_for=120).session(session.token)
        assert asyncio.run(same.bytes(8)) == session.bytes(8)
    with pytest.raises(randen.DeadlineExceededError):
        asyncio.run(randen.AsyncClient(f"unix:{tmp_path}/absent", timeout=0.05).bytes(1))
