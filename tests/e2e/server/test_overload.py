import os
import threading
from contextlib import contextmanager

import grpc
import pytest
from randen.v1 import random_pb2 as pb

from tests.harness.daemon import Daemon
from tests.harness.observe import MIB, eventually, failure, memory_mib, sanitized, total
from tests.load import abuses

EXHAUSTED = grpc.StatusCode.RESOURCE_EXHAUSTED
REFUSALS = "randen_overload_refusals_total"
LARGE = pb.GetBytesRequest(size=MIB)
LARGEST = pb.GetBytesRequest(size=4_000_000)


def in_progress(daemon):
    return total(daemon, "grpc_server_started_total") - total(daemon, "grpc_server_handled_total")


@pytest.mark.parametrize("name", abuses.ABUSES)
def test_memory_stays_bounded_and_small_calls_succeed(name):
    with Daemon() as daemon:
        with abuses.ABUSES[name](daemon):
            assert len(daemon.stub.GetBytes(pb.GetBytesRequest(size=32)).data) == 32
            stream = daemon.stub.StreamBytes(pb.StreamBytesRequest(size=100_000))
            assert sum(len(chunk.data) for chunk in stream) == 100_000
        eventually(lambda: in_progress(daemon) == 0)
        assert sanitized() or memory_mib(daemon, "VmHWM") < abuses.MEMORY_LIMIT_MIB
        assert len(daemon.stub.GetBytes(LARGE).data) == MIB


def test_idle_memory():
    if sanitized():
        pytest.skip("a sanitizer's memory is not the daemon's")
    with Daemon() as daemon:
        assert memory_mib(daemon) < 32


@contextmanager
def no_room_for_the_largest(daemon):
    with abuses.unread(daemon, "GetBytes", LARGEST, 40, connections=8):
        eventually(lambda: in_progress(daemon) == 0)
        yield


@pytest.mark.parametrize("wide_open", [False, True])
def test_a_client_that_stops_reading_leaves_room_for_others(wide_open):
    with Daemon() as daemon, abuses.unread(daemon, "GetBytes", LARGEST, 30, wide_open=wide_open):
        eventually(lambda: in_progress(daemon) == 0)
        assert total(daemon, REFUSALS, limit="reply_memory") > 0
        assert len(daemon.stub.GetBytes(LARGEST).data) == LARGEST.size


def test_calls_that_wait_are_limited():
    with Daemon() as daemon, abuses.pipelined_calls(daemon):
        eventually(lambda: total(daemon, REFUSALS, limit="queued_calls") > 0)


def test_many_unread_replies_refuse_large_calls_but_not_smaller_ones():
    with Daemon() as daemon, no_room_for_the_largest(daemon):
        assert daemon.stub.GetBytes(LARGE).data
        code, message = failure(daemon.stub.GetBytes, LARGEST)
        assert code == EXHAUSTED and "reply_memory" in message


def test_a_call_that_waits_for_memory_holds_no_worker():
    costly_but_small = pb.SampleRequest(weights=[1] * 3000, count=1)
    with Daemon("--workers=1") as daemon, no_room_for_the_largest(daemon):
        waiting = daemon.stub.GetBytes.future(LARGEST)
        eventually(lambda: in_progress(daemon) == 1)
        assert daemon.stub.Sample(costly_but_small).indices
        assert in_progress(daemon) == 1
        assert waiting.code() == EXHAUSTED


def test_waiting_requests_are_bounded():
    request = pb.ShuffleRequest(items=[bytes(MIB)] * 7, count=3)
    with Daemon() as daemon, no_room_for_the_largest(daemon):
        # With the replies' memory taken, each of these waits until it is refused.
        calls = [daemon.stub.Shuffle.future(request) for _ in range(8)]
        refusals = [failure(call.result) for call in calls]
        assert {code for code, _ in refusals} == {EXHAUSTED}
        assert any("request_memory" in message for _, message in refusals)


def test_a_burst_of_large_calls_waits_its_turn(daemon):
    calls = [daemon.stub.GetBytes.future(LARGE) for _ in range(60)]
    assert len({call.result().data[-16:] for call in calls}) == 60


def test_streams_are_limited_and_stalled_ones_change_no_result():
    request = pb.StreamBytesRequest(session={"seed": "s"}, size=MIB)
    with Daemon() as daemon:
        unhindered = [chunk.data for chunk in daemon.stub.StreamBytes(request)]
        with abuses.unread(daemon, "StreamBytes", abuses.ENDLESS, 1500):
            hindered = [chunk.data for chunk in daemon.stub.StreamBytes(request)]
            assert len(hindered) > len(unhindered) and b"".join(hindered) == b"".join(unhindered)
            with abuses.unread(daemon, "StreamBytes", abuses.ENDLESS, 40):
                eventually(lambda: total(daemon, REFUSALS, limit="streams") >= 4)
                code, message = failure(list, daemon.stub.StreamBytes(request))
                assert code == EXHAUSTED and "1536 streams" in message
        eventually(lambda: in_progress(daemon) == 0)
        assert list(daemon.stub.StreamBytes(request))


def test_cancelled_work_stops():
    slow = pb.BatchRequest(draws=[{"shuffle": {"size": 1_000_000, "count": 10_000}}] * 100)
    with Daemon("--workers=1") as daemon:
        with abuses.unread(daemon, "Batch", slow, 50):
            pass
        stream = daemon.stub.StreamBytes(abuses.ENDLESS)
        next(stream)
        stream.cancel()
        eventually(lambda: in_progress(daemon) == 0)
        cancelled = {"name": "grpc_server_handled_total", "grpc_code": "Canceled"}
        assert total(daemon, grpc_method="StreamBytes", **cancelled) == 1
        assert total(daemon, grpc_method="Batch", **cancelled) > 0
        assert total(daemon, "randen_generated_items_total") < 50 * 100 * 10_000


def test_a_batch_stops_in_the_middle():
    slow = pb.BatchRequest(draws=[{"shuffle": {"size": 1_000_000, "count": 1000}}] * 1000)
    with Daemon("--kernel=portable") as daemon:
        with abuses.unread(daemon, "Batch", slow, 1):
            eventually(lambda: total(daemon, "randen_generated_items_total") > 0)
        eventually(lambda: in_progress(daemon) == 0)
        assert total(daemon, "randen_generated_items_total") < 1000 * 1000


def test_reflection_streams_take_few_threads():
    done = threading.Event()

    def list_services_then_wait():
        yield b"\x3a\x00"
        done.wait()

    with Daemon() as daemon:
        reflect = daemon.channel.stream_stream(
            "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"
        )
        try:
            streams = []
            for _ in range(7):
                streams.append(reflect(list_services_then_wait()))
                assert b"RandomService" in next(streams[-1])
            assert failure(next, reflect(list_services_then_wait()))[0] == EXHAUSTED
            assert daemon.stub.GetBytes(LARGE).data
        finally:
            done.set()


def test_workers_yield_to_the_threads_of_small_calls():
    def lowered():
        threads = map(int, os.listdir(f"/proc/{daemon.process.pid}/task"))
        usual = os.getpriority(os.PRIO_PROCESS, daemon.process.pid)
        return sum(os.getpriority(os.PRIO_PROCESS, thread) > usual for thread in threads)

    with Daemon("--workers=3") as daemon:
        eventually(lambda: lowered() == 3)


@pytest.mark.parametrize("padding", [0, 20_000], ids=["small", "large"])
@pytest.mark.parametrize(
    "flaw", [b"\xff", b"\x0a\x05\x0a", b"\x0a\x03\x0a\x01\xff", b"\x00\x00"], ids=bytes.hex
)
@pytest.mark.parametrize("method", ["GetBytes", "StreamBytes"])
def test_a_request_that_does_not_parse(daemon, method, flaw, padding):
    code, message = failure(abuses.raw_call(daemon, method), b"\x10\x01" * padding + flaw)
    assert code == grpc.StatusCode.INVALID_ARGUMENT and f"randen.v1.{method}Request" in message


@pytest.mark.parametrize(
    ("entry", "name"), [(b"\x0a\x00", "draws"), (b"\x78\x00", "unknown fields")]
)
def test_entries_are_counted_before_parsing(daemon, entry, name):
    _, message = failure(abuses.raw_call(daemon, "Batch"), entry * 2_000_000)
    assert f"the number of {name} is 2000000" in message


def test_a_request_past_the_size_limit(daemon):
    code, message = failure(abuses.raw_call(daemon, "Shuffle"), bytes(8 * MIB + 1))
    assert code == EXHAUSTED and str(8 * MIB) in message
