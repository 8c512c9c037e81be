"""How long a probe takes beside a thousand other clients of the metrics port."""

import resource
import time
from contextlib import ExitStack, suppress

from tests.long.soak.raw_client import connect
from tests.long.soak.report import Figure
from tests.support.daemon import Daemon

NEIGHBOURS = {
    "1,000 silent connections": b"",
    "1,000 unfinished requests": b"GET /healthz HTTP/1.1\r\nCookie: ",
    "1,000 requests for /metrics": b"GET /metrics HTTP/1.0\r\n\r\n",
}


def probe_ms(daemon):
    began = time.perf_counter()
    with connect(daemon.http) as probe:
        probe.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        assert b" 200 " in probe.recv(1000)
    return 1000 * (time.perf_counter() - began)


def probes():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    for name, request in NEIGHBOURS.items():
        with Daemon() as daemon, ExitStack() as stack:
            neighbours = [stack.enter_context(connect(daemon.http)) for _ in range(1000)]
            for neighbour in neighbours:
                with suppress(ConnectionError):
                    neighbour.sendall(request)
            yield Figure(f"a probe behind {name}", probe_ms(daemon), "ms", 100)
