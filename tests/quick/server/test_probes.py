"""The HTTP port answers beside clients that stall, and what those can take is bounded."""

import http.client
import json
import resource
import select
import signal
import socket
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from tests.support.certificates import Authority
from tests.support.daemon import Daemon
from tests.support.observe import eventually, memory_mib, sanitized

MAX_CONNECTIONS = 128
PAGES = ("/healthz", "/readyz", "/metrics")


@pytest.fixture(scope="module")
def daemon():
    with Daemon() as running:
        yield running


@pytest.fixture
def connect():
    """Opens a connection and sends the bytes. It stays open until the test ends."""
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limits[1], limits[1]))
    with ExitStack() as stack:

        def one(daemon, data=b""):
            host, port = daemon.http.split(":")
            client = stack.enter_context(socket.create_connection((host, port), timeout=60))
            with suppress(ConnectionError):
                client.sendall(data)
            return client

        yield one
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def still_open(clients):
    poller = select.poll()
    for client in clients:
        poller.register(client, select.POLLRDHUP)
    closed = {descriptor for descriptor, _ in poller.poll(0)}
    return [client for client in clients if client.fileno() not in closed]


def read_all(client):
    pieces = []
    with suppress(ConnectionResetError):
        while piece := client.recv(1 << 16):
            pieces.append(piece)
    return b"".join(pieces)


def threads(daemon):
    return len(list(Path(f"/proc/{daemon.process.pid}/task").iterdir()))


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/healthz", 200),
        ("GET", "/readyz?verbose", 200),
        ("GET", "/", 404),
        ("GET", "/healthz/more", 404),
        ("POST", "/healthz", 405),
        ("OPTIONS", "/metrics", 405),
    ],
)
def test_statuses(daemon, method, path, status):
    client = http.client.HTTPConnection(daemon.http, timeout=60)
    client.request(method, path)
    with client.getresponse() as reply:
        assert reply.status == status


def test_head_has_the_length_and_no_body(daemon, connect):
    reply = read_all(connect(daemon, b"HEAD /healthz HTTP/1.1\r\nHost: a\r\n\r\n"))
    assert b"Content-Length: 3\r\n" in reply and reply.endswith(b"\r\n\r\n")


def test_a_client_may_close_its_sending_side_as_nc_does(daemon, connect):
    client = connect(daemon, b"GET /metrics HTTP/1.0\r\n\r\n")
    client.shutdown(socket.SHUT_WR)
    assert b"process_start_time_seconds" in read_all(client)


@pytest.mark.parametrize(
    "request_",
    [
        b"GET /healthz HTTP/1.1\r\nCookie: " + b"a" * 9000 + b"\r\n\r\n",
        b"GET /healthz HTTP/1.1\r\n" + b"a:\r\n" * 3000 + b"\r\n",
        b"POST /healthz HTTP/1.1\r\nContent-Length: 1000000000\r\n\r\n",
        b"\x16\x03\x01\x02\x00\x01\n\n",
    ],
    ids=["a long header", "many headers", "a body", "TLS"],
)
def test_an_unfit_request_is_refused(daemon, connect, request_):
    reply = read_all(connect(daemon, request_))
    assert reply == b"" or reply.split()[1].startswith(b"4")
    assert daemon.get("/healthz") == "ok\n"


def test_probes_pass_beside_a_thousand_silent_and_a_thousand_dripping_clients(daemon, connect):
    threads_before, memory_before = threads(daemon), memory_mib(daemon)
    start = b"GET /healthz HTTP/1.1\r\n" + b"a:\r\n" * 90 + b"Cookie: " + b"a" * 7000
    silent = [connect(daemon) for _ in range(1000)]
    dripping = [connect(daemon, start) for _ in range(1000)]
    for page in PAGES:
        for client in still_open(dripping):
            with suppress(ConnectionError):
                client.send(b"a")
        assert daemon.get(page)
    assert still_open(silent + dripping), "the probes waited for the others to time out"
    assert len(still_open(dripping)) <= MAX_CONNECTIONS
    assert not still_open(dripping[:100]), "the oldest make room"
    assert threads(daemon) < threads_before + 10
    assert sanitized() or memory_mib(daemon) < memory_before + 8


def test_scrapes_that_waited_together_share_a_page_and_a_later_one_is_fresh(daemon, connect):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        burst = [connect(daemon, b"GET /metrics HTTP/1.0\r\n\r\n") for _ in range(50)]
        time.sleep(0.1)  # The kernel times their arrival coarsely.
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    # Each page that is made shows more CPU time. A few may precede the stop.
    pages = [read_all(client).partition(b"\r\n\r\n")[2].decode() for client in burst]
    assert all("process_cpu_seconds_total" in page for page in pages) and len(set(pages)) < 10
    assert len({pages[-1], daemon.get("/metrics"), daemon.get("/metrics")}) == 3


def test_dripping_does_not_keep_a_connection_open(daemon, connect):
    client = connect(daemon, b"GET /")

    def closed():
        with suppress(ConnectionError):
            client.send(b"a")
        return not still_open([client])

    eventually(closed)


def test_large_pages_that_nobody_reads_are_not_all_kept(connect, tmp_path):
    callers = [{"name": f"team-{i}", "identities": [f"urn:{i}"]} for i in range(2000)]
    (tmp_path / "callers").write_text(json.dumps({"callers": callers}))
    authority = Authority(tmp_path)
    flags = [*authority.issue("server").server_flags(), f"--tls_client_ca={authority.cert}"]
    with Daemon(*flags, f"--callers={tmp_path}/callers", tcp=True) as daemon:
        page = daemon.get("/metrics")
        assert page.count("\nranden_caller_connections{") == 2000
        assert page.count("# TYPE randen_caller_connections ") == 1
        size = len(page)
        readers = []
        for _ in range(10):
            readers.append(connect(daemon, b"GET /metrics HTTP/1.0\r\n\r\n"))
            # Each gets a page of its own.
            assert readers[-1].recv(1, socket.MSG_PEEK)
        newest = read_all(readers[-1])
        assert len(read_all(readers[0])) < size < len(newest)


def test_probes_pass_when_stalled_clients_could_take_every_descriptor(connect):
    with Daemon() as daemon:
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (64, 64))
        stalled = [connect(daemon, b"GET") for _ in range(300)]
        assert daemon.get("/healthz") == "ok\n"
        assert 0 < len(still_open(stalled)) < 64


def test_with_no_descriptor_to_be_had_it_waits_without_spinning(connect):
    def cpu_seconds():
        fields = Path(f"/proc/{daemon.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / 100

    with Daemon() as daemon:
        limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        before = cpu_seconds()
        probe = connect(daemon, b"GET /healthz HTTP/1.0\r\n\r\n")
        probe.settimeout(1)
        with pytest.raises(TimeoutError):
            probe.recv(1)
        assert cpu_seconds() - before < 0.2
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, limits)
        probe.settimeout(60)
        assert read_all(probe).endswith(b"ok\n")
