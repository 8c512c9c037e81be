"""Bursts that are far larger than the daemon's memory, from one client that reads its replies."""

from randen.v1 import random_pb2 as pb

from tests.long.soak.report import Figure, peak_memory
from tests.support.daemon import Daemon
from tests.support.observe import MIB

BURSTS = {
    "200 requests of 1 MiB": (200, "Shuffle", pb.ShuffleRequest(items=[bytes(1024)] * 1024)),
    "1,000 replies of 64 KiB": (1000, "GetBytes", pb.GetBytesRequest(size=MIB // 16)),
    "200 shuffles of a million": (200, "Shuffle", pb.ShuffleRequest(size=10**6)),
}


def failures(daemon, burst):
    count, method, request = BURSTS[burst]
    with daemon.connect() as channel:
        call = channel.unary_unary(f"/randen.v1.RandomService/{method}", response_deserializer=len)
        encoded = request.SerializeToString()
        calls = [call.future(encoded) for _ in range(count)]
        return sum(one.exception() is not None for one in calls)


def bursts():
    for burst in BURSTS:
        with Daemon() as daemon:
            yield Figure(f"one client's {burst}", failures(daemon, burst), "calls refused", 0)
            yield peak_memory(f"one client's {burst}", daemon)
