"""What careless clients do. Each is a context in which the daemon has taken the whole blow."""

from contextlib import ExitStack, contextmanager

import grpc
import numpy
from randen.v1 import random_pb2 as pb

from tests.harness.observe import MIB, eventually, failure, total
from tests.load.deaf_client import DeafClient

MEMORY_LIMIT_MIB = 192
ENDLESS = pb.StreamBytesRequest(unbounded=True)


def raw_call(daemon, method):
    """A unary method that takes and returns encoded messages."""
    return daemon.channel.unary_unary(f"/randen.v1.RandomService/{method}")


@contextmanager
def unread(daemon, method, request, calls, connections=1, wide_open=False):
    before = total(daemon, "grpc_server_started_total")
    with ExitStack() as clients:
        for _ in range(connections):
            client = clients.enter_context(DeafClient(daemon, wide_open))
            client.call(method, request, calls // connections)
        eventually(lambda: total(daemon, "grpc_server_started_total") >= before + calls)
        yield


def stalled_streams(daemon):
    return unread(daemon, "StreamBytes", ENDLESS, 1000)


def stalled_streams_on_many_connections(daemon):
    return unread(daemon, "StreamBytes", ENDLESS, 1000, connections=500, wide_open=True)


def pipelined_calls(daemon):
    return unread(daemon, "GetBytes", pb.GetBytesRequest(size=MIB), 2000)


@contextmanager
def compressed_requests(daemon):
    for algorithm in (grpc.Compression.Gzip, grpc.Compression.Deflate):
        code, _ = failure(raw_call(daemon, "Shuffle"), bytes(200 * MIB), compression=algorithm)
        assert code == grpc.StatusCode.UNIMPLEMENTED
    yield


@contextmanager
def empty_items(daemon):
    request = pb.ShuffleRequest(items=[b""]).SerializeToString() * 4_000_000
    calls = [raw_call(daemon, "Shuffle").future(request) for _ in range(4)]
    for call in calls:
        code, message = failure(call.result)
        assert code == grpc.StatusCode.INVALID_ARGUMENT
        assert "the number of items is 4000000" in message and "max_items" in message
    yield


@contextmanager
def hungriest_calls(daemon):
    """The valid requests that take the most memory, all at once."""
    session = pb.Session(seed="hungry")
    weights = numpy.ones(1_000_000)
    requests = [
        ("Sample", pb.SampleRequest(session=session, population=2**63, offset=10**6, count=10**5)),
        ("Sample", pb.SampleRequest(weights=weights, count=1_000_000)),
        ("Shuffle", pb.ShuffleRequest(items=[b"ab"] * 1_000_000)),
        ("GetTokens", pb.GetTokensRequest(count=1_000_000, text={"length": 1})),
    ]
    encoded = [(raw_call(daemon, rpc), request.SerializeToString()) for rpc, request in requests]
    for call in [method.future(request) for method, request in encoded for _ in range(2)]:
        assert call.result()
    yield


ABUSES = {
    "1,000 stalled streams": stalled_streams,
    "1,000 stalled streams on 500 connections": stalled_streams_on_many_connections,
    "2,000 pipelined 1 MiB calls": pipelined_calls,
    "compressed requests of 200 MiB": compressed_requests,
    "4 million empty items": empty_items,
    "the largest valid requests": hungriest_calls,
}
