"""What careless clients do. Each is a context in which the daemon has taken the whole blow.

Each comes on connections of its own, so that they can be combined.
"""

import functools
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import grpc
import numpy
from randen.v1 import random_pb2 as pb

from tests.long.soak.raw_client import RawClient, connect
from tests.support.connect import ConnectStub
from tests.support.observe import MIB, eventually, pushback_seconds, total

MEMORY_LIMIT_MIB = 256
ENDLESS = pb.StreamBytesRequest(unbounded=True)
REFUSALS = "randen_overload_refusals_total"
REFLECTION = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"
INVALID = grpc.StatusCode.INVALID_ARGUMENT


def raw_call(channel, method):
    """A unary method that takes and returns encoded messages."""
    return channel.unary_unary(f"/randen.v1.RandomService/{method}")


def insist(call):
    """Retries a call while it is refused with a time to wait. Returns its error, if any."""
    deadline = time.monotonic() + 300
    while True:
        try:
            call()
            return None
        except grpc.RpcError as error:
            if (wait := pushback_seconds(error)) is None:
                return error
            assert time.monotonic() < deadline, error.details()
            time.sleep(wait)


def all_at_once(calls):
    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(insist, calls))


@contextmanager
def unread(daemon, method, request, calls, connections=1, wide_open=False, address=None):
    """Clients that make calls and never read, like processes that hang."""
    started, refused = total(daemon, "grpc_server_started_total"), total(daemon, REFUSALS)
    with ExitStack() as stack:
        clients = []
        for _ in range(connections):
            clients.append(RawClient(address or daemon.address, wide_open=wide_open))
            stack.enter_context(clients[-1]).start_calls(method, request, calls // connections)
        eventually(
            lambda: (
                total(daemon, "grpc_server_started_total") >= started + calls
                or total(daemon, REFUSALS) > refused
            )
        )
        yield clients


def stalled_streams(daemon):
    return unread(daemon, "StreamBytes", ENDLESS, 1536)


def stalled_streams_on_many_connections(daemon):
    return unread(daemon, "StreamBytes", ENDLESS, 1000, connections=250, wide_open=True)


def stalled_draws(daemon):
    """Each piece of these is as large as a reply, and can't shrink."""
    request = pb.StreamDrawRequest(draw={"shuffle": {"size": 1_000_000}})
    return unread(daemon, "StreamDraw", request, 40, connections=4)


def pipelined_calls(daemon):
    return unread(daemon, "GetBytes", pb.GetBytesRequest(size=MIB), 2000)


def unread_small_replies(daemon):
    return unread(daemon, "GetBytes", pb.GetBytesRequest(size=4000), 16_000, connections=8)


def many_stopped_readers(daemon):
    request = pb.GetBytesRequest(size=4000)
    return unread(daemon, "GetBytes", request, 38_400, connections=300, wide_open=True)


@contextmanager
def compressed_requests(daemon):
    with daemon.connect() as channel:
        for algorithm in (grpc.Compression.Gzip, grpc.Compression.Deflate):
            call = raw_call(channel, "Shuffle")
            error = insist(functools.partial(call, bytes(50 * MIB), compression=algorithm))
            assert error.code() == grpc.StatusCode.UNIMPLEMENTED
    yield


@contextmanager
def empty_items(daemon):
    request = pb.ShuffleRequest(items=[b""]).SerializeToString() * 4_000_000
    with daemon.connect() as channel:
        for error in all_at_once([lambda: raw_call(channel, "Shuffle")(request)] * 4):
            assert error.code() == INVALID and "the number of items is 4000000" in error.details()
    yield


@contextmanager
def uploads(daemon):
    request = pb.ShuffleRequest(items=[bytes(8000)] * 1000, count=1).SerializeToString()
    with ExitStack() as stack:
        calls = [raw_call(stack.enter_context(daemon.connect()), "Shuffle") for _ in range(8)]
        assert not any(all_at_once([functools.partial(call, request) for call in calls] * 8))
    yield


@contextmanager
def large_side_requests(daemon):
    """Requests of 8 MB to the reflection and health services, made of unknown fields."""
    request = b"\x78\x00" * 4_000_000
    with daemon.connect() as channel:
        reflect = channel.stream_stream(REFLECTION)
        errors = all_at_once([lambda: list(reflect(iter([request])))] * 7)
        assert {error.code() for error in errors} == {INVALID}
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        assert not any(all_at_once([lambda: check(request)] * 7))
    yield


@contextmanager
def hungriest_calls(daemon):
    """The valid requests that take the most memory, all at once."""
    session = pb.Session(seed="hungry")
    items = pb.ShuffleRequest(items=[b"ab"] * 1_000_000)
    requests = [
        ("Sample", pb.SampleRequest(session=session, population=2**63, offset=10**6, count=10**5)),
        ("Sample", pb.SampleRequest(weights=numpy.ones(1_000_000), count=1_000_000)),
        ("Shuffle", items),
        ("GetTokens", pb.GetTokensRequest(count=1_000_000, text={"length": 1})),
    ]
    streamed = pb.StreamDrawRequest(draw={"shuffle": items}).SerializeToString()
    with daemon.connect() as channel:
        calls = [
            functools.partial(raw_call(channel, rpc), request.SerializeToString())
            for rpc, request in requests
        ]
        stream = channel.unary_stream("/randen.v1.RandomService/StreamDraw")
        assert not any(all_at_once([*calls, lambda: list(stream(streamed))] * 2))
    yield


def http_head(rpc, length):
    return (
        f"POST /randen.v1.RandomService/{rpc} HTTP/1.1\r\n"
        f"Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
    ).encode()


def http_request(rpc, body):
    return http_head(rpc, len(body)) + body


@contextmanager
def hung_over_http(daemon, data, connections):
    """Clients that send what their sockets take of the data, and never read."""
    with ExitStack() as stack:
        for _ in range(connections):
            client = stack.enter_context(connect(daemon.connect_socket))
            client.setblocking(False)
            with suppress(OSError):
                client.send(data)
        # By then the requests that found no room have been refused.
        time.sleep(3)
        yield


def unread_over_http(daemon):
    return hung_over_http(daemon, http_request("Shuffle", b'{"size":200000}') * 100, 40)


def pipelined_over_http(daemon):
    return hung_over_http(daemon, http_request("GetBytes", b'{"size":2000}') * 1000, 300)


def stalled_uploads_over_http(daemon):
    return hung_over_http(daemon, http_head("Shuffle", 8_000_000) + b" " * 100_000, 64)


@contextmanager
def hungriest_json(daemon):
    """Uploads, the most entries that are allowed, far more than that, and the longest reply."""
    post = ConnectStub(daemon.connect_socket).post
    valid = [
        *[("Shuffle", {"items": ["A" * 8000] * 1000, "count": 1})] * 8,
        ("Shuffle", {"items": ["YWI"] * 1_000_000, "count": 1}),
        ("Sample", {"weights": [1] * 1_000_000, "count": 1}),
        ("GetNumbers", {"count": 500_000, "normal": {}}),
    ]
    invalid = [("Shuffle", {"items": [""] * 2_600_000}), ("Batch", {"draws": [{}] * 2_600_000})]
    calls = [
        functools.partial(post, rpc, json.dumps(fields, separators=",:"))
        for rpc, fields in valid + invalid
    ]
    *served, too_many_items, too_many_draws = all_at_once(calls)
    assert not any(served) and too_many_items.code() == too_many_draws.code() == INVALID
    yield


ABUSES = {
    "1,536 stalled streams": stalled_streams,
    "1,000 stalled streams on 250 connections": stalled_streams_on_many_connections,
    "40 stalled draws of a million values": stalled_draws,
    "2,000 unread 1 MiB calls": pipelined_calls,
    "16,000 unread small calls": unread_small_replies,
    "300 stopped readers of small replies": many_stopped_readers,
    "compressed requests of 50 MiB": compressed_requests,
    "4 million empty items": empty_items,
    "64 uploads of 8 MB": uploads,
    "8 MB requests to reflection and health": large_side_requests,
    "the largest valid requests": hungriest_calls,
    "40 unread large replies over HTTP": unread_over_http,
    "300 pipelining stopped readers over HTTP": pipelined_over_http,
    "64 stalled uploads over HTTP": stalled_uploads_over_http,
    "the largest JSON requests and reply": hungriest_json,
}
