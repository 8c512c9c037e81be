"""Pieces that are drawn ahead, or sent as several messages, keep their order and their budgets."""

import json

import numpy
import pytest
from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.soak import abuses
from tests.support.daemon import Daemon
from tests.support.observe import MIB, eventually, held_by_calls, total

SESSION = {"seed": "ahead"}
ENDLESS = pb.StreamDrawRequest(draw={"shuffle": {"size": 2**32, "packed": True}})


def used(daemon, budget):
    return total(daemon, "randen_budget_used", budget=budget)


def stalled(channel, request):
    stream = RandomServiceStub(channel).StreamDraw(request)
    next(stream)
    return stream


@pytest.mark.parametrize("generator", ["GENERATOR_RANDEN", "GENERATOR_TRIVIUM"])
def test_pieces_from_several_workers_arrive_in_order(daemon, generator):
    fields = {"session": SESSION | {"generator": generator}, "size": 2**40, "packed": True}
    request = pb.StreamDrawRequest(draw={"permute": fields | {"count": 2_000_000}})
    got = b"".join(piece.result.permute.packed.data for piece in daemon.stub.StreamDraw(request))
    slices = (
        daemon.stub.Permute(pb.PermuteRequest(offset=offset, count=500_000, **fields))
        for offset in range(0, 2_000_000, 500_000)
    )
    assert got == b"".join(one.packed.data for one in slices)


def test_a_stalled_stream_holds_four_pieces_and_gives_them_back():
    with Daemon("--memory=1G") as daemon, daemon.connect() as channel:
        stream = stalled(channel, ENDLESS)
        eventually(lambda: used(daemon, "stream_memory") == 4 * MIB)
        assert all(used(daemon, "stream_memory") <= 4 * MIB for _ in range(20))
        stream.cancel()
        eventually(lambda: held_by_calls(daemon) == 0)


def test_drawing_ahead_takes_a_third_of_the_pool_at_most():
    with Daemon() as daemon, daemon.connect() as channel:
        third = total(daemon, "randen_budget_limit", budget="stream_memory") / 3
        streams = []
        for _ in range(20):
            streams.append(stalled(channel, ENDLESS))
            assert used(daemon, "stream_memory") <= third
        for stream in streams:
            stream.cancel()
        eventually(lambda: held_by_calls(daemon) == 0)


def test_drawing_ahead_keeps_to_the_quota(tmp_path_factory):
    # The directory of `tmp_path` has a long name, and a socket's path must be short.
    directory = tmp_path_factory.mktemp("q")
    socket, callers = directory / "s", directory / "callers.json"
    caller = {"name": "a", "identities": [f"socket:{socket}"], "work_per_second": 1000}
    callers.write_text(json.dumps({"callers": [caller]}))
    with (
        Daemon(f"--callers={callers}", f"--listen=unix:{socket}") as daemon,
        daemon.connect(f"unix:{socket}") as channel,
    ):
        # The first piece alone is a quarter of an hour's work.
        stream = stalled(channel, ENDLESS)
        eventually(lambda: used(daemon, "stream_memory") == 0)
        assert total(daemon, "randen_queue_wait_seconds_count") == 1
        stream.cancel()


def test_a_wide_sample_is_drawn_once_and_is_the_same_with_little_memory():
    sample = {"session": SESSION, "population": 10**12, "count": 10**6, "packed": True}

    def draw(daemon):
        pieces = daemon.stub.StreamDraw(pb.StreamDrawRequest(draw={"sample": sample}))
        data = b"".join(piece.result.sample.packed.data for piece in pieces)
        return data, total(daemon, "randen_queue_wait_seconds_count")

    with Daemon() as daemon:
        once, jobs = draw(daemon)
    with (
        Daemon("--memory=160M") as daemon,
        abuses.unread(daemon, "GetBytes", pb.GetBytesRequest(size=MIB), 34, connections=2),
    ):
        in_pieces, more_jobs = draw(daemon)
    assert jobs == 1 and more_jobs > 1
    assert once == in_pieces and len(numpy.unique(numpy.frombuffer(once, "<u8"))) == 10**6


@pytest.mark.parametrize("size", [1024, 2**14 + 1, 2**21 + 1, 2**32, 2**32 + 1, 2**64 - 1])
@pytest.mark.parametrize("count", [1023, 1024, 20_000])
def test_a_long_list_of_indices_is_the_packed_array(daemon, size, count):
    fields = {"session": SESSION, "size": size, "count": min(size, count)}
    packed = daemon.stub.Shuffle(pb.ShuffleRequest(packed=True, **fields)).packed
    expected = numpy.frombuffer(packed.data, f"<u{packed.width}").tolist()
    assert daemon.stub.Shuffle(pb.ShuffleRequest(**fields)).indices == expected
    (piece,) = daemon.stub.StreamDraw(pb.StreamDrawRequest(draw={"shuffle": fields}))
    assert piece.result.shuffle.indices == expected
