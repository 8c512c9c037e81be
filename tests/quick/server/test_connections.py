"""The cap on connections, stopped readers, lost sockets, and limits of the system."""

import json
import os
import resource
import signal
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import grpc
import pytest
from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.soak import abuses
from tests.long.soak.raw_client import DATA, RawClient, connect
from tests.long.soak.report import most_kernel_mib
from tests.quick.server.starting import refused_start
from tests.support.certificates import Authority
from tests.support.daemon import Daemon
from tests.support.observe import (
    MIB,
    eventually,
    failure,
    held_by_calls,
    in_progress,
    memory_mib,
    sanitized,
    total,
)
from tests.support.programs import RANDEN

SMALL = pb.GetBytesRequest(size=32)
CLOSED, REFUSED = "randen_connections_closed_total", "randen_connections_refused_total"


def gets_in(daemon):
    with daemon.connect() as channel:
        return not RandomServiceStub(channel).GetBytes.future(SMALL, timeout=60).exception()


def open_stream(channel):
    stream = RandomServiceStub(channel).StreamBytes(abuses.ENDLESS)
    next(stream)
    return stream


def read_past_the_buffers(stream):
    received = 0
    while received < 40 * MIB:
        received += len(next(stream).data)


def test_at_the_cap_the_longest_idle_is_asked_to_leave():
    with Daemon("--max_connections=3") as daemon, ExitStack() as stack:
        oldest, idlest, newest = (stack.enter_context(RawClient(daemon.address)) for _ in range(3))
        for client in (idlest, oldest, newest):
            client.draw()
            time.sleep(0.1)
        eventually(lambda: gets_in(daemon))
        assert idlest.await_goaway() == (0, "idle, and the server is full")
        assert oldest.draw() and newest.draw()
        assert total(daemon, CLOSED) == total(daemon, CLOSED, reason="idle") == 1


def test_at_the_cap_newcomers_are_refused_and_active_clients_stay():
    with Daemon("--max_connections=2") as daemon, daemon.connect() as one, daemon.connect() as two:
        streams = [open_stream(one), open_stream(two)]
        # Longer than a connection without calls counts as active.
        time.sleep(1.2)
        assert failure(daemon.stub.GetBytes, SMALL)[0] == grpc.StatusCode.UNAVAILABLE
        assert total(daemon, REFUSED, reason="max_connections") > 0
        assert total(daemon, "randen_connections") == total(daemon, "randen_connections_limit") == 2
        assert "raise --max_connections" in daemon.log() and daemon.get("/readyz")
        for stream in streams:
            read_past_the_buffers(stream)
        streams[0].cancel()
        eventually(lambda: gets_in(daemon))
        read_past_the_buffers(streams[1])


def test_a_health_watch_does_not_hold_a_slot():
    with Daemon("--max_connections=1") as daemon:
        watch = daemon.channel.unary_stream("/grpc.health.v1.Health/Watch")(b"")
        next(watch)
        eventually(lambda: gets_in(daemon))
        assert failure(next, watch)[0] == grpc.StatusCode.UNAVAILABLE


@pytest.mark.parametrize("secure", [False, True], ids=["plain", "TLS"])
def test_a_flood_of_unfinished_handshakes_keeps_nobody_out(tmp_path, secure):
    ca = Authority(tmp_path)
    flags = ca.issue("server").server_flags() if secure else []
    tls = ca.context(ca.issue("client")) if secure else None
    with Daemon(*flags, "--max_connections=8", tcp=True) as daemon, ExitStack() as stack:
        for _ in range(3):
            for _ in range(20):
                stack.enter_context(connect(daemon.tcp)).sendall(b"\x16")
            assert stack.enter_context(RawClient(daemon.tcp, tls)).draw()
        assert total(daemon, REFUSED, reason="max_connections") == 0


def test_a_named_caller_cannot_take_the_last_slots(tmp_path):
    with Daemon() as home:
        paths = {name: home.directory / name for name in ("greedy", "modest")}
        callers = [{"name": n, "identities": [f"socket:{p}"]} for n, p in paths.items()]
        (tmp_path / "callers").write_text(json.dumps({"callers": callers}))
        greedy, modest = (f"unix:{path}" for path in paths.values())
        flags = [f"--callers={tmp_path}/callers", f"--listen={greedy},{modest}"]
        with (
            Daemon(*flags, "--max_connections=32", "--stall_timeout=1h") as daemon,
            ExitStack() as stack,
        ):
            for _ in range(30):
                client = stack.enter_context(RawClient(greedy))
                client.start_calls("StreamBytes", abuses.ENDLESS)
                while client.read_frame()[0] != DATA:
                    pass
            with pytest.raises(ConnectionError), RawClient(greedy) as last:
                last.draw()
            assert stack.enter_context(RawClient(modest)).draw()
            assert total(daemon, REFUSED, reason="max_connections") == 1
            assert "the last slots are for others caller=greedy" in daemon.log()


def unsent_on_tcp(daemon):
    port = f":{int(daemon.tcp.split(':')[1]):04X}"
    rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
    return sum(int(row[4].split(":")[0], 16) for row in rows if row[1].endswith(port))


@pytest.mark.parametrize("tcp", [False, True], ids=["unix", "tcp"])
def test_the_kernel_holds_little_for_stopped_readers_and_others_stream_on(tcp):
    with Daemon("--max_connections=110", "--stall_timeout=1h", tcp=tcp) as daemon:
        with abuses.unread(
            daemon, "StreamBytes", abuses.ENDLESS, 100, 100, wide_open=True, address=daemon.tcp
        ) as stopped:
            drawn = [-1]

            def stalled():
                drawn.append(total(daemon, "randen_generated_bytes_total"))
                return drawn[-1] == drawn[-2] > 0

            eventually(stalled)
            held = unsent_on_tcp(daemon) if tcp else sum(one.unread_bytes() for one in stopped)
            assert 0 < held < most_kernel_mib(daemon) * MIB
            request = pb.StreamBytesRequest(session={"seed": "s"}, size=4 * MIB)
            with daemon.connect(daemon.tcp) as channel:
                hindered = b"".join(c.data for c in RandomServiceStub(channel).StreamBytes(request))
        eventually(lambda: held_by_calls(daemon) == 0)
        assert hindered == b"".join(chunk.data for chunk in daemon.stub.StreamBytes(request))


def test_the_kernel_holds_nothing_for_a_client_that_hung_up_with_a_reply_unread():
    with Daemon(tcp=True) as daemon, RawClient(daemon.tcp, wide_open=True) as client:
        # This is more than the client's kernel takes, but doesn't fill the daemon's socket.
        client.start_calls("GetBytes", pb.GetBytesRequest(size=200_000))
        eventually(lambda: client.unread_bytes() > 10_000 and unsent_on_tcp(daemon) > 10_000)
        client.stop_sending()
        eventually(lambda: unsent_on_tcp(daemon) == 0)


def test_stopped_readers_are_closed_but_a_paused_stream_is_not():
    largest = pb.GetBytesRequest(size=4_000_000)
    with Daemon("--stall_timeout=4s") as daemon, RawClient(daemon.address) as idle:
        paused = open_stream(daemon.channel)
        with (
            abuses.unread(daemon, "GetBytes", largest, 4, connections=2, wide_open=True),
            abuses.unread(daemon, "GetBytes", largest, 4, connections=2),
            abuses.unread(daemon, "StreamBytes", abuses.ENDLESS, 4, connections=2),
        ):
            eventually(lambda: total(daemon, CLOSED, reason="stalled") >= 6)
            eventually(lambda: total(daemon, "randen_budget_used", budget="reply_memory") == 0)
            eventually(lambda: in_progress(daemon) == 1)
        assert daemon.stub.GetBytes(largest).data and idle.draw()
        read_past_the_buffers(paused)
        assert total(daemon, CLOSED) == 6
        assert "stopped reading (--stall_timeout) address=" in daemon.log()


def test_stopped_readers_of_many_small_replies_take_half_of_the_pool():
    with Daemon("--stall_timeout=3s") as daemon, ExitStack() as stack:
        for _ in range(400):
            client = stack.enter_context(RawClient(daemon.address, wide_open=True))
            client.start_calls("GetBytes", pb.GetBytesRequest(size=4000), 128)
        eventually(lambda: total(daemon, CLOSED, reason="stalled") > 100)
        assert sanitized() or memory_mib(daemon, "VmHWM") < 170


def test_paused_streams_give_up_their_memory_only_when_others_wait_for_it():
    # The pieces of this draw can't shrink, so each counts as a reply of 4 MiB.
    sample = {"weights": [1] * 2000, "count": 10**9, "with_replacement": True, "packed": True}
    request = pb.StreamDrawRequest(draw={"sample": sample})
    largest = pb.GetBytesRequest(size=4_000_000)
    with Daemon("--stall_timeout=3s", "--memory=160M") as daemon, ExitStack() as stack:
        paused = []
        while (
            total(daemon, "randen_budget_limit", budget="reply_memory")
            - total(daemon, "randen_budget_used", budget="reply_memory")
            > 13 * MIB
        ):
            stub = RandomServiceStub(stack.enter_context(daemon.connect()))
            paused.append(stub.StreamDraw(request))
            next(paused[-1])
            time.sleep(0.2)
        time.sleep(5)
        assert in_progress(daemon) == len(paused)
        eventually(lambda: not daemon.stub.GetBytes.future(largest).exception())
        ended = total(
            daemon,
            "grpc_server_handled_total",
            grpc_method="StreamDraw",
            grpc_code="ResourceExhausted",
        )
        assert ended > 0 and total(daemon, CLOSED) == 0


def test_a_slow_reader_is_not_closed():
    with Daemon("--stall_timeout=3s") as daemon, RawClient(daemon.address, wide_open=True) as slow:
        slow.start_calls("StreamBytes", abuses.ENDLESS)
        for _ in range(50):
            slow.read_frame()
            time.sleep(0.1)
        assert total(daemon, CLOSED) == 0


def test_a_suspended_client_resumes_its_stream():
    with Daemon("--stall_timeout=3s") as daemon:
        command = [RANDEN, "--seed=s", "bytes", str(64 * MIB)]
        with subprocess.Popen(
            [*command, "--server", daemon.address], stdout=subprocess.PIPE
        ) as cli:
            first = cli.stdout.read(1000)
            cli.send_signal(signal.SIGSTOP)
            try:
                eventually(lambda: total(daemon, CLOSED, reason="stalled") == 1)
            finally:
                cli.send_signal(signal.SIGCONT)
            assert first + cli.stdout.read() == subprocess.check_output(command)


def test_a_lost_socket_is_made_again_or_the_daemon_is_unready():
    with Daemon() as home:
        directory = home.directory / "run"
        directory.mkdir()
        with Daemon(f"--listen=unix:{directory}/socket", "--socket_mode=600") as daemon:
            daemon.address = f"unix:{directory}/socket"
            (directory / "socket").unlink()
            eventually(lambda: gets_in(daemon))
            assert (directory / "socket").stat().st_mode & 0o777 == 0o600

            directory.rename(home.directory / "moved")
            eventually(lambda: total(daemon, "randen_ready") == 0)
            assert daemon.page("/readyz")[0] == 503 and daemon.page("/healthz")[0] == 200
            assert "a socket's file is lost" in daemon.log() and "No such file" in daemon.log()
            directory.mkdir()
            eventually(lambda: daemon.page("/readyz")[0] == 200)
            assert gets_in(daemon)
            assert "another randend" in refused_start(f"--listen={daemon.address}")


def test_the_cap_follows_the_limit_on_descriptors():
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))

    with Daemon(preexec_fn=few_files) as daemon, ExitStack() as stack:
        assert "the limit on open files" in daemon.log()
        established = stack.enter_context(RawClient(daemon.address))
        for _ in range(200):
            stack.enter_context(connect(daemon.address))
            assert established.draw()
        eventually(lambda: total(daemon, REFUSED) + total(daemon, CLOSED) > 100)
        assert total(daemon, "process_open_fds") < total(daemon, "process_max_fds") == 100


def test_without_descriptors_newcomers_are_refused_and_not_left_waiting():
    with Daemon() as daemon, RawClient(daemon.address) as established:
        pid = daemon.process.pid
        usual = resource.prlimit(pid, resource.RLIMIT_NOFILE)
        established.start_calls("StreamBytes", abuses.ENDLESS)
        eventually(lambda: in_progress(daemon) == 1)
        taken = {int(name) for name in os.listdir(f"/proc/{pid}/fd")}
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (max(taken), usual[1]))
        with ExitStack() as stack, pytest.raises(ConnectionError):
            for _ in range(10):
                stack.enter_context(RawClient(daemon.address))
        resource.prlimit(pid, resource.RLIMIT_NOFILE, usual)
        eventually(lambda: gets_in(daemon))
        assert total(daemon, REFUSED) > 0 and "refusing connections" in daemon.log()
        assert in_progress(daemon) == 1


def test_too_little_address_space_stops_the_start_with_one_line():
    if sanitized():
        pytest.skip("a sanitizer maps terabytes")

    def limit(mib):
        return lambda: resource.setrlimit(resource.RLIMIT_AS, (mib * MIB, mib * MIB))

    assert "address space" in refused_start(preexec_fn=limit(200))
    with Daemon(preexec_fn=limit(512)) as daemon, abuses.pipelined_calls(daemon):
        assert daemon.stub.Shuffle(pb.ShuffleRequest(size=1_000_000)).indices


@pytest.mark.parametrize("threads", [0, 4])
def test_too_few_threads_stop_the_start_with_one_line(faulty_env, threads):
    env = faulty_env | {"MOST_THREADS": str(threads)}
    assert "raise the limit on processes" in refused_start(env=env)
