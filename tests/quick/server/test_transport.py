"""What HTTP/2 clients get for odd frames, other protocols and stalls, and how that is counted."""

import http.client
import os
import struct
import subprocess
import threading
import time
from pathlib import Path

import grpc
import pytest
from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.soak import abuses
from tests.long.soak.raw_client import DATA, END_HEADERS, HEADERS, RESET, RawClient, frame
from tests.support.daemon import Daemon
from tests.support.observe import MIB, eventually, failure, held_by_calls, in_progress, total

Code = grpc.StatusCode
SMALL = pb.GetBytesRequest(size=32)
PROTOCOL_ERROR = 1


def counted(daemon):
    """The number of finished calls for each code."""
    handled = (item for item in daemon.metrics().items() if "handled_total" in item[0] and item[1])
    codes = {}
    for series, count in handled:
        code = series.split('"')[1]
        codes[code] = codes.get(code, 0) + count
    return codes


@pytest.mark.parametrize(
    "frames",
    [
        frame(HEADERS, END_HEADERS, 1 << 30, b"\x83") + frame(RESET, 0, 1 << 30, bytes(4)),
        frame(HEADERS, END_HEADERS, 9, b"\x83") + frame(HEADERS, END_HEADERS, 3, b"\x83"),
        frame(DATA, 0, 5, b"x"),
    ],
    ids=["an even id", "a falling id", "data with no call"],
)
def test_an_odd_frame_ends_its_connection_and_no_other(daemon, frames):
    with RawClient(daemon.address) as odd, RawClient(daemon.address) as bystander:
        odd.send(frames)
        assert odd.await_goaway()[0] == PROTOCOL_ERROR
        with pytest.raises(ConnectionError):
            odd.draw()
        assert bystander.draw()


def test_a_stalled_request_costs_only_its_own_stream():
    with Daemon("--stall_timeout=3s") as daemon, RawClient(daemon.address) as proxy:
        proxy.start_uploads(8_000_000)
        assert b"the request was begun and not sent" in proxy.await_frame(HEADERS)
        eventually(lambda: held_by_calls(daemon) == 0)
        assert proxy.draw()
        eventually(lambda: counted(daemon) == {"DeadlineExceeded": 1, "OK": 1})
        assert total(daemon, "randen_connections_closed_total") == 0


def test_a_reflection_stream_that_asks_nothing_costs_only_itself():
    done = threading.Event()
    with Daemon("--stall_timeout=3s") as daemon:
        neighbour = daemon.stub.StreamBytes(abuses.ENDLESS)
        silent = daemon.channel.stream_stream(abuses.REFLECTION)(iter(done.wait, True))
        try:
            assert failure(next, silent)[0] == Code.DEADLINE_EXCEEDED
        finally:
            done.set()
        assert all(next(neighbour).data for _ in range(50))


def test_a_refusal_sets_the_size_of_the_header_table(daemon):
    with RawClient(daemon.address, settings=struct.pack(">HI", 1, 0)) as client:
        client.start_uploads(100 * MIB)
        block = client.await_frame(HEADERS)
        assert block[0] == 0x20 and b"larger than max" in block
        assert client.draw()


def too_large(stub):
    return failure(stub.Shuffle, pb.ShuffleRequest(items=[bytes(9 * MIB)]))


def compressed(stub):
    request = pb.ShuffleRequest(items=[bytes(10_000)])
    return failure(stub.Shuffle, request, compression=grpc.Compression.Gzip)


def too_small_to_compress(stub):
    return failure(stub.GetBytes, SMALL, compression=grpc.Compression.Gzip)


def late(stub):
    return failure(all, stub.StreamBytes(abuses.ENDLESS, timeout=2))


@pytest.mark.parametrize(
    "call, code, words",
    [
        (too_large, Code.RESOURCE_EXHAUSTED, "larger than max"),
        (compressed, Code.UNIMPLEMENTED, "gzip"),
        (too_small_to_compress, Code.UNIMPLEMENTED, "gzip"),
        (late, Code.DEADLINE_EXCEEDED, "Deadline"),
    ],
)
def test_the_metrics_count_the_code_that_the_client_got(call, code, words):
    with Daemon() as daemon:
        got, message = call(daemon.stub)
        assert got == code and words in message
        assert eventually(lambda: counted(daemon)) == {code.name.title().replace("_", ""): 1}


def test_calls_that_the_gate_refuses_for_memory_are_counted_as_that():
    with Daemon() as daemon, abuses.unread_small_replies(daemon):
        eventually(lambda: "ResourceExhausted" in counted(daemon))
        assert counted(daemon).keys() == {"OK", "ResourceExhausted"}


def test_http_1_is_told_what_the_port_speaks():
    with Daemon(tcp=True) as daemon:
        client = http.client.HTTPConnection(daemon.tcp, timeout=60)
        client.request("POST", "/randen.v1.RandomService/GetBytes", b'{"size": 8}')
        with client.getresponse() as reply:
            assert reply.status == 505 and b"speaks gRPC" in reply.read()


def test_json_over_http_2_is_told_what_the_port_speaks(daemon):
    with RawClient(daemon.address) as client:
        client.send(client.calls("GetBytes", b'{"size": 8}', 1))
        assert b"this port speaks gRPC" in client.await_frame(HEADERS)


def test_grpcurl_can_check_health_by_reflection():
    with Daemon(tcp=True) as daemon:
        command = ["grpcurl", "-plaintext", daemon.tcp, "grpc.health.v1.Health/Check"]
        assert '"SERVING"' in subprocess.check_output(command, text=True)


def test_a_graceful_stop_ends_no_call_as_cancelled():
    codes = set()

    def call_until_it_fails(channel):
        stub = RandomServiceStub(channel)
        while (code := stub.GetBytes.future(SMALL, timeout=60).code()) == Code.OK:
            pass
        codes.add(code)

    with Daemon() as daemon:
        channels = [daemon.connect() for _ in range(25)]
        threads = [threading.Thread(target=call_until_it_fails, args=[c]) for c in channels * 4]
        for thread in threads:
            thread.start()
        eventually(lambda: total(daemon, "randen_connections") == 25)
        time.sleep(0.2)
        assert daemon.stop() == 0
        for thread in threads:
            thread.join()
        for channel in channels:
            channel.close()
    assert codes == {Code.UNAVAILABLE}


def test_a_call_that_is_on_its_way_at_a_stop_is_served():
    with Daemon("--shutdown_timeout=1h") as daemon, RawClient(daemon.address) as client:
        # A finite stream that nobody reads keeps the daemon from finishing.
        with abuses.unread(daemon, "StreamBytes", pb.StreamBytesRequest(size=1 << 30), 1):
            daemon.process.terminate()
            assert client.await_goaway() == (0, "shutting down")
            assert client.draw() and in_progress(daemon) == 1
        assert daemon.process.wait(60) == 0


@pytest.mark.parametrize(
    "flags, loops, workers", [([], 1, 1), (["--loops=3", "--workers=5"], 3, 5)]
)
def test_threads_follow_the_cpus_or_the_flags_and_leave_the_cap_alone(
    daemon, flags, loops, workers
):
    def on_one_cpu():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    def threads():
        tasks = Path(f"/proc/{pinned.process.pid}/task").iterdir()
        names = [(task / "comm").read_text().strip() for task in tasks]
        return names.count("loop"), names.count("worker")

    with Daemon(*flags, preexec_fn=on_one_cpu) as pinned:
        eventually(lambda: threads() == (loops, workers))
        cap = "randen_connections_limit"
        assert total(pinned, cap) == total(daemon, cap)
