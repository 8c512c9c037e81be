"""Requests past one reply give what the daemon gives for slices of them."""

import asyncio
import gc
import threading
import weakref

import grpc
import numpy as np
import pytest
import randen
from randen.v1 import random_pb2 as pb

from client.python.tests.stand_in import StandIn
from tests.support.observe import eventually

SESSION = pb.Session(seed="p", path=["q"])


def pieces(call, request_type, field, start, count, step, **fields):
    """The same results from the bare stub, in slices."""
    values = []
    for offset in range(start, start + count, step):
        place = {"offset": offset, "count": min(step, start + count - offset)}
        values += getattr(call(request_type(session=SESSION, **place, **fields)), field)[:]
    return values


@pytest.mark.parametrize("size", [4_194_000, 4_194_001, 11_000_001])
def test_bytes(session, daemon, size):
    chunks = daemon.stub.StreamBytes(pb.StreamBytesRequest(session=SESSION, size=size, offset=7))
    expected = b"".join(chunk.data for chunk in chunks)
    assert session.bytes(size, offset=7) == expected
    assert b"".join(session.stream(size, offset=7, chunk_size=300_007)) == expected


def test_numbers(session, daemon):
    expected = pieces(
        daemon.stub.GetNumbers, pb.GetNumbersRequest, "reals", 5, 600_001, 99_991, normal={}
    )
    assert session.normal(600_001, offset=5).tolist() == expected


@pytest.mark.parametrize(("size", "count"), [(10**6, 10**6), (1_100_003,) * 2, (2**40, 600_000)])
def test_shuffle_and_permute(session, daemon, size, count):
    for method, call, request in (
        (session.shuffle_indices, daemon.stub.Shuffle, pb.ShuffleRequest),
        (session.permute, daemon.stub.Permute, pb.PermuteRequest),
    ):
        expected = pieces(call, request, "indices", 0, count, 399_989, size=size)
        assert method(size, count=count).tolist() == expected


@pytest.mark.parametrize(
    ("population", "count", "fields"),
    [
        (1_200_000, 1_000_003, {}),
        (2**33, 530_000, {}),
        (2**33, 530_000, {"with_replacement": True}),
        (3, 1_000_003, {"with_replacement": True, "weights": [1, 0, 3]}),
    ],
)
def test_sample(session, daemon, population, count, fields):
    weights, replace = fields.get("weights"), "with_replacement" in fields
    fields = fields if weights else fields | {"population": population}
    expected = pieces(daemon.stub.Sample, pb.SampleRequest, "indices", 0, count, 510_007, **fields)
    result = session.sample_indices(population, count, weights=weights, replace=replace)
    assert result.tolist() == expected


@pytest.mark.parametrize(("count", "length", "alphabet"), [(70, 65_536, "a🎲"), (300_000, 1, "ab")])
def test_strings(session, daemon, count, length, alphabet):
    text = {"length": length, "alphabet": alphabet}
    expected = pieces(
        daemon.stub.GetTokens, pb.GetTokensRequest, "tokens", 0, count, count // 7, text=text
    )
    assert session.strings(count, length=length, alphabet=alphabet) == expected


@pytest.mark.parametrize(
    ("units", "arms", "padding"), [(120_000, 2, ""), (6_000, 1024, ""), (300, 2, "🎲" * 9_000)]
)
def test_assign(session, units, arms, padding):
    units = [f"user-{i}{padding}" for i in range(units)]
    arms = {f"arm-{i}": 1 + i for i in range(arms)}
    result = session.assign(iter(units), arms)
    assert len(result) == len(units)
    for i in (*range(0, len(units), len(units) // 40), -1):
        assert result[i] == session.arm(units[i], arms)


def test_a_result_that_was_too_large_for_one_call_is_freed_at_once(daemon):
    client = randen.Client(daemon.address, retry_for=120)
    gc.disable()
    try:
        # These fit in gRPC's limit for a reply, but pass the daemon's for values.
        result = weakref.ref(client.shuffle_indices(1_000_001))
        assert result() is None
    finally:
        gc.enable()


def test_wide_indices_go_straight_to_a_stream(daemon):
    with StandIn(daemon) as proxy:
        randen.Client(proxy.address, retry_for=120).sample_indices(2**40, 600_000, replace=True)
        assert proxy.methods() == ["StreamDraw"]


def test_a_million_weights(session):
    weights = np.zeros(10**6, np.float32)
    weights[[5, 999_999]] = 1
    assert sorted(session.sample_indices(10**6, 2, weights=weights)) == [5, 999_999]


def test_an_endless_stream_reads_one_chunk_ahead(daemon):
    with StandIn(daemon) as proxy:
        session = randen.Client(proxy.address, retry_for=120).session(seed="p")
        stream = session.stream(chunk_size=10)
        got = next(stream) + next(stream)
        eventually(lambda: len(proxy.seen) == 3)
        stream.close()
        assert got == session.bytes(20)
        assert sorted(request.offset for _, request in proxy.seen) == [0, 0, 10, 20]


def test_a_cancelled_task_cancels_the_chunks_that_it_asked_for_ahead(daemon):
    ended = []

    def stall_after_the_first(request, context, forward):
        if request.offset > 0:
            ended.append(end := threading.Event())
            if not context.add_callback(end.set):
                end.set()
            end.wait(120)
        return forward(request)

    async def read(client):
        async for _ in client.stream(chunk_size=10):
            pass

    async def main(address):
        client = randen.AsyncClient(address, retry_for=600).session(seed="p")
        task = asyncio.create_task(read(client))
        await asyncio.to_thread(eventually, lambda: len(ended) == 2)
        task.cancel()
        await asyncio.to_thread(eventually, lambda: all(end.is_set() for end in ended))

    with StandIn(daemon, stall_after_the_first) as proxy:
        asyncio.run(main(proxy.address))


def test_a_chunk_that_was_refused_ahead_of_time_is_asked_for_again(daemon):
    refused = set()

    def refuse_each_once(request, context, forward):
        if request.offset not in refused:
            refused.add(request.offset)
            context.abort(grpc.StatusCode.UNAVAILABLE, "not now")
        return forward(request)

    with StandIn(daemon, refuse_each_once) as proxy:
        session = randen.Client(proxy.address, retry_for=120).session(seed="p")
        assert b"".join(session.stream(35, chunk_size=10)) == session.bytes(35)


def test_parameters_for_more_values_than_one_request_holds(session):
    means = np.arange(2_500_000.0)
    result = session.normal(mean=means, offset=3)
    assert np.array_equal(result, means + session.at(0).normal(len(means), offset=3))
