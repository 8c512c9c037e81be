"""Health, the loss of entropy, and shutdown."""

import signal
import subprocess
import time

import grpc
import pytest
from randen.v1 import random_pb2 as pb

from tests.long.soak import abuses
from tests.long.soak.raw_client import DATA, END_STREAM, RESET, RawClient, connect, frame
from tests.quick.server.starting import refused_start
from tests.support.daemon import Daemon
from tests.support.observe import MIB, eventually, failure, in_progress, total

SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"
SMALL = pb.GetBytesRequest(size=32)


def health(daemon, service=b""):
    check = daemon.channel.unary_unary("/grpc.health.v1.Health/Check")
    return check(b"\x0a%c%s" % (len(service), service))


def test_health(daemon):
    assert health(daemon) == health(daemon, b"randen.v1.RandomService") == SERVING
    assert daemon.page("/healthz") == daemon.page("/readyz") == (200, "ok\n")
    assert daemon.page("/other")[0] == 404


def test_without_entropy_nothing_fresh_is_served(faulty_env, tmp_path):
    fault = tmp_path / "no-entropy"
    with Daemon(env=faulty_env) as daemon:
        stub = daemon.stub
        stream = stub.StreamBytes(abuses.ENDLESS)
        next(stream)
        fault.touch()
        for call, request in [
            (stub.GetBytes, SMALL),
            (stub.GetBytes, pb.GetBytesRequest(size=32, key_grade=True)),
            (stub.Shuffle, pb.ShuffleRequest(size=1_000_000)),
            (stub.Sample, pb.SampleRequest(population=9, count=1)),
            (stub.GetNumbers, pb.GetNumbersRequest(normal={})),
            (stub.GetTokens, pb.GetTokensRequest(uuid={})),
            (stub.OpenSession, pb.OpenSessionRequest()),
            (all, stream),
        ]:
            code, message = failure(call, request)
            assert code == grpc.StatusCode.UNAVAILABLE and "no entropy" in message
        results = stub.Batch(pb.BatchRequest(draws=[{"get_bytes": SMALL}] * 2)).results
        assert all("no entropy" in result.error.message for result in results)
        assert stub.GetBytes(pb.GetBytesRequest(size=1, session={"seed": "s"})).data

        eventually(lambda: health(daemon) == NOT_SERVING)
        for path in ("/healthz", "/readyz"):
            status, text = daemon.page(path)
            assert status == 503 and "no entropy" in text
        assert total(daemon, "randen_entropy_failing") == 1
        assert total(daemon, "randen_entropy_failures_total") >= 10
        assert "no entropy" in refused_start(env=faulty_env)

        fault.unlink()
        eventually(lambda: health(daemon) == SERVING)
        assert daemon.page("/readyz")[0] == 200 and stub.GetBytes(SMALL).data


def test_it_is_unready_but_serves_during_the_delay():
    with Daemon("--shutdown_delay=1h") as daemon:
        daemon.process.send_signal(signal.SIGHUP)
        daemon.process.terminate()
        eventually(lambda: daemon.page("/readyz") == (503, "shutting down\n"))
        assert health(daemon) == NOT_SERVING and daemon.page("/healthz")[0] == 200
        assert daemon.stub.GetBytes(SMALL).data
        daemon.process.send_signal(signal.SIGINT)
        assert daemon.process.wait(60) == 0
        assert not daemon.socket.exists()


def test_finite_calls_finish_and_endless_ones_are_not_waited_for():
    with Daemon("--shutdown_timeout=1h") as daemon:
        watch = daemon.channel.unary_stream("/grpc.health.v1.Health/Watch")(b"")
        endless = daemon.stub.StreamBytes(abuses.ENDLESS)
        finite = daemon.stub.StreamBytes(pb.StreamBytesRequest(size=64 * MIB))
        assert next(watch) == SERVING and next(endless).data
        received = len(next(finite).data)
        daemon.process.terminate()
        assert next(watch) == NOT_SERVING
        with pytest.raises(subprocess.TimeoutExpired):
            daemon.process.wait(0.5)
        assert received + sum(len(chunk.data) for chunk in finite) == 64 * MIB
        assert daemon.process.wait(60) == 0
        assert failure(all, endless)[0] == grpc.StatusCode.UNAVAILABLE


@pytest.mark.parametrize("wide_open", [False, True])
def test_a_frozen_client_does_not_hold_up_the_exit(wide_open):
    request = pb.StreamBytesRequest(size=1 << 40)
    with (
        Daemon("--shutdown_timeout=500ms") as daemon,
        abuses.unread(daemon, "StreamBytes", request, 4, wide_open=wide_open),
    ):
        daemon.process.terminate()
        # Loose, but below the default of 10 s.
        assert daemon.process.wait(7) == 0


def test_a_stream_that_shutdown_cuts_ends_with_its_connection():
    with Daemon("--shutdown_timeout=1s") as daemon, RawClient(daemon.address) as client:
        client.start_calls("StreamBytes", abuses.ENDLESS)
        eventually(lambda: in_progress(daemon) == 1)
        daemon.process.terminate()
        # A reset would be INTERNAL to grpc-go, where a closed connection is UNAVAILABLE.
        with pytest.raises(ConnectionError):
            while True:
                assert client.read_frame()[0] != RESET


def test_old_connections_are_asked_to_leave():
    with Daemon("--max_connection_age=1s") as daemon:
        states = []
        daemon.stub.GetBytes(SMALL)
        daemon.channel.subscribe(states.append)
        eventually(lambda: grpc.ChannelConnectivity.IDLE in states)
        daemon.channel.unsubscribe(states.append)
        assert daemon.stub.GetBytes(SMALL).data


def test_a_stop_waits_for_requests_that_are_on_their_way():
    with (
        Daemon("--shutdown_timeout=1h", connect=True) as daemon,
        RawClient(daemon.address) as over_grpc,
        connect(daemon.connect_socket) as over_http,
    ):
        request = pb.GetBytesRequest(size=16).SerializeToString()
        over_grpc.send(over_grpc.calls("GetBytes", b"\0\0\0\0%c" % len(request), 1, flags=0))
        over_http.sendall(abuses.http_head("GetInfo", 2))
        eventually(lambda: total(daemon, "randen_connections") == 2)
        daemon.process.terminate()
        over_grpc.await_goaway()
        time.sleep(1)
        over_grpc.send(frame(DATA, END_STREAM, 1, request))
        assert len(over_grpc.finish_draw()) == 16
        time.sleep(1)
        over_http.sendall(b"{}")
        assert over_http.recv(15) == b"HTTP/1.1 200 OK"
        assert daemon.process.wait(60) == 0
