import os
import threading
from contextlib import ExitStack, contextmanager

import grpc
import numpy
import pytest
from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.soak import abuses, bursts
from tests.long.soak.abuses import REFUSALS
from tests.long.soak.raw_client import RawClient
from tests.support.daemon import Daemon
from tests.support.observe import (
    MIB,
    eventually,
    failure,
    held_by_calls,
    in_progress,
    memory_mib,
    pushback_seconds,
    sanitized,
    total,
)
from tests.support.programs import randen

EXHAUSTED = grpc.StatusCode.RESOURCE_EXHAUSTED
LARGE = pb.GetBytesRequest(size=MIB)
LARGEST = pb.GetBytesRequest(size=4_000_000)


@pytest.mark.parametrize("name", abuses.ABUSES)
def test_memory_stays_bounded_and_small_calls_succeed(name):
    with Daemon(connect=True) as daemon:
        with abuses.ABUSES[name](daemon):
            assert len(daemon.stub.GetBytes(pb.GetBytesRequest(size=32)).data) == 32
            stream = daemon.stub.StreamBytes(pb.StreamBytesRequest(size=100_000))
            assert sum(len(chunk.data) for chunk in stream) == 100_000
        eventually(lambda: in_progress(daemon) == held_by_calls(daemon) == 0)
        assert sanitized() or memory_mib(daemon, "VmHWM") < abuses.MEMORY_LIMIT_MIB
        assert len(daemon.stub.GetBytes(LARGE).data) == MIB


def test_idle_memory():
    if sanitized():
        pytest.skip("a sanitizer's memory is not the daemon's")
    with Daemon() as daemon:
        assert memory_mib(daemon) < 32


@contextmanager
def no_room_for_the_largest(daemon):
    with abuses.unread(daemon, "GetBytes", LARGEST, 80, connections=8):
        eventually(lambda: in_progress(daemon) == 0)
        yield


@pytest.mark.parametrize("wide_open", [False, True])
def test_a_client_that_stops_reading_leaves_room_for_others(wide_open):
    with Daemon() as daemon, abuses.unread(daemon, "GetBytes", LARGEST, 30, wide_open=wide_open):
        eventually(lambda: in_progress(daemon) == 0)
        assert total(daemon, REFUSALS, limit="reply_memory") > 0
        assert len(daemon.stub.GetBytes(LARGEST).data) == LARGEST.size


def test_calls_that_wait_for_a_client_that_does_not_read_are_refused():
    with Daemon() as daemon, abuses.pipelined_calls(daemon):
        eventually(lambda: in_progress(daemon) == 0)
        assert total(daemon, REFUSALS, limit="reply_memory") > 1000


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


def test_an_upload_without_room_is_refused_before_it_is_sent():
    request = pb.ShuffleRequest(items=[bytes(MIB)] * 7, count=1)
    with Daemon() as daemon, ExitStack() as hoarders:
        for _ in range(16):
            hoarders.enter_context(RawClient(daemon.address)).start_uploads(8_000_000)
        eventually(lambda: total(daemon, REFUSALS, limit="request_memory") > 0)
        error = daemon.stub.Shuffle.future(request).exception()
        assert error.code() == EXHAUSTED and error.details().endswith("(request_memory)")
        assert pushback_seconds(error) > 0
        assert total(daemon, "randen_budget_used", budget="request_memory") > 60 * MIB
        assert daemon.stub.Sample(pb.SampleRequest(weights=[1] * 10_000, count=1)).indices
        hoarders.close()
        eventually(lambda: total(daemon, "randen_budget_used", budget="request_memory") == 0)
        assert daemon.stub.Shuffle(request).items


@pytest.mark.parametrize("burst", bursts.BURSTS)
def test_a_client_that_is_alone_and_reads_its_replies_is_never_refused(burst):
    with Daemon() as daemon:
        assert bursts.failures(daemon, burst) == total(daemon, REFUSALS) == 0
        assert sanitized() or memory_mib(daemon, "VmHWM") < abuses.MEMORY_LIMIT_MIB


def test_stalled_streams_shrink_the_pieces_of_others_but_change_no_result():
    request = pb.StreamBytesRequest(session={"seed": "s"}, size=MIB)
    with Daemon() as daemon:
        unhindered = [chunk.data for chunk in daemon.stub.StreamBytes(request)]
        with abuses.stalled_streams_on_many_connections(daemon):
            hindered = [chunk.data for chunk in daemon.stub.StreamBytes(request)]
            assert len(hindered) > len(unhindered) and b"".join(hindered) == b"".join(unhindered)
        eventually(lambda: held_by_calls(daemon) == 0)


def test_a_streamed_draw_is_the_same_when_its_request_is_parsed_for_each_piece():
    items = [b"%d" % i for i in range(700_000)]
    sample = {
        "session": {"seed": "s"},
        "items": items,
        "with_replacement": True,
        "count": 1_200_000,
    }
    request = pb.StreamDrawRequest(draw={"sample": sample})

    def pieces(memory):
        with Daemon(f"--memory={memory}") as daemon:
            stream = daemon.stub.StreamDraw(request)
            first = next(stream)
            held = total(daemon, "randen_budget_used", budget="request_memory")
            return [first, *stream], held

    (parsed_again, little), (kept, much) = pieces("256M"), pieces("1G")
    assert len(kept) > 2 and parsed_again == kept
    assert little < 2 * request.ByteSize() < much


def test_a_flood_of_costly_calls_does_not_keep_another_client_waiting():
    arms = [{"name": str(i), "weight": 1} for i in range(256)]
    units = [str(i) for i in range(2000)]
    request = pb.AssignRequest(session={"seed": "s"}, units=units, arms=arms)
    with Daemon() as daemon, daemon.connect() as greedy:
        flood = [RandomServiceStub(greedy).Assign.future(request) for _ in range(400)]
        eventually(lambda: in_progress(daemon) > 200)
        assert len(daemon.stub.Assign(request).indices) == 2000
        assert sum(not call.done() for call in flood) > 100
        assert total(daemon, "randen_queue_wait_seconds_sum") > 0


def test_two_thousand_small_calls_in_flight_all_succeed():
    with Daemon() as daemon:
        randen("bench", f"--server={daemon.address}", "--in-flight=2000", "--calls=10000")
        assert total(daemon, "grpc_server_handled_total", grpc_code="OK") >= 10_000
        assert total(daemon, "randen_transport_refusals_total") == total(daemon, REFUSALS) == 0


def test_memory_is_given_back():
    if sanitized():
        pytest.skip("a sanitizer's memory is not the daemon's")
    with Daemon() as daemon:
        with abuses.pipelined_calls(daemon), abuses.stalled_streams(daemon):
            eventually(lambda: memory_mib(daemon) > 48)
        eventually(lambda: memory_mib(daemon) < 32)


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

    def stops_short():
        """On a loaded machine, a batch may be over before its client has gone."""
        before = total(daemon, "randen_generated_items_total")
        with abuses.unread(daemon, "Batch", slow, 1):
            eventually(lambda: total(daemon, "randen_generated_items_total") > before)
        eventually(lambda: in_progress(daemon) == 0)
        return total(daemon, "randen_generated_items_total") < before + 1000 * 1000

    with Daemon("--kernel=portable") as daemon:
        eventually(stops_short)


def test_calls_start_no_threads():
    done = threading.Event()

    def list_services_then_wait():
        yield b"\x3a\x00"
        done.wait()

    def threads():
        return len(os.listdir(f"/proc/{daemon.process.pid}/task"))

    with Daemon() as daemon:
        before = threads()
        reflect = daemon.channel.stream_stream(abuses.REFLECTION)
        try:
            streams = [reflect(list_services_then_wait()) for _ in range(50)]
            assert all(b"RandomService" in next(stream) for stream in streams)
            with abuses.stalled_streams(daemon):
                assert threads() <= before + 1, "gRPC's timers may take a second thread"
        finally:
            done.set()


def test_workers_yield_to_the_threads_of_small_calls():
    def lowered():
        threads = map(int, os.listdir(f"/proc/{daemon.process.pid}/task"))
        usual = os.getpriority(os.PRIO_PROCESS, daemon.process.pid)
        return sum(os.getpriority(os.PRIO_PROCESS, thread) > usual for thread in threads)

    if os.getpriority(os.PRIO_PROCESS, 0) == 19:
        pytest.skip("the tests run at the lowest priority, so the workers can't have a lower one")
    with Daemon("--workers=3") as daemon:
        eventually(lambda: lowered() == 3)


@pytest.mark.parametrize("padding", [0, 20_000], ids=["small", "large"])
@pytest.mark.parametrize(
    "flaw", [b"\xff", b"\x0a\x05\x0a", b"\x0a\x03\x0a\x01\xff", b"\x00\x00"], ids=bytes.hex
)
@pytest.mark.parametrize("method", ["GetBytes", "StreamBytes"])
def test_a_request_that_does_not_parse(daemon, method, flaw, padding):
    code, message = failure(abuses.raw_call(daemon.channel, method), b"\x10\x01" * padding + flaw)
    assert code == grpc.StatusCode.INVALID_ARGUMENT and f"randen.v1.{method}Request" in message


@pytest.mark.parametrize(
    ("entry", "name"), [(b"\x0a\x00", "draws"), (b"\x78\x00", "unknown fields")]
)
def test_entries_are_counted_before_parsing(daemon, entry, name):
    _, message = failure(abuses.raw_call(daemon.channel, "Batch"), entry * 2_000_000)
    assert f"the number of {name} is 2000000" in message


def test_the_limit_on_a_request_grows_with_the_memory(daemon):
    request = pb.SampleRequest(weights=numpy.ones(1_500_000), count=1)
    code, message = failure(daemon.stub.Sample, request)
    assert code == EXHAUSTED and str(8 * MIB) in message
    assert total(daemon, "randen_transport_refusals_total") > 0
    with Daemon("--memory=0.5Gi") as larger:
        assert larger.stub.GetInfo(pb.GetInfoRequest()).limits.max_request_bytes == 16 * MIB
        assert larger.stub.Sample(request).indices
