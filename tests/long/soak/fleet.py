"""Ten thousand clients."""

import resource
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import randen

from tests.long.soak.raw_client import RawClient
from tests.long.soak.report import Figure, peak_memory
from tests.support.certificates import Authority
from tests.support.daemon import Daemon
from tests.support.observe import memory_mib, total

CLIENTS = 10_000


@contextmanager
def on_mutual_tls(*flags):
    """A daemon, the TLS context of a client, and an ExitStack for connections."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with tempfile.TemporaryDirectory() as directory:
        ca = Authority(directory)
        tls = [*ca.issue("server").server_flags(), f"--tls_client_ca={ca.cert}"]
        with Daemon(*tls, *flags, tcp=True, connect=True) as daemon, ExitStack() as stack:
            yield daemon, ca.context(ca.issue("client")), stack


def connect_and_draw(daemon, tls, stack, count):
    clients = []
    for _ in range(count):
        clients.append(stack.enter_context(RawClient(daemon.tcp, tls)))
        assert clients[-1].draw()
    return clients


def fleet():
    """They all stay connected, and each draws twice."""
    with on_mutual_tls("--memory=2G") as (daemon, tls, stack):
        idle = memory_mib(daemon)
        clients = connect_and_draw(daemon, tls, stack, CLIENTS)
        assert all(client.draw() for client in clients)
        assert total(daemon, "randen_connections") == CLIENTS
        yield peak_memory("10,000 mutual-TLS clients, with --memory=2G", daemon)
        yield Figure("each of them", (memory_mib(daemon) - idle) * 1024 / CLIENTS, "KiB", 50)
        cpu = total(daemon, "process_cpu_seconds_total")
        time.sleep(5)
        used = total(daemon, "process_cpu_seconds_total") - cpu
        yield Figure("holding them while they are idle", 100 * used / 5, "% of a core", 5)


def visitors():
    """Our Python clients, many times the cap. None disconnects, and each draws again later."""

    def draw(client):
        try:
            return len(client.bytes(16)) == 16
        except randen.RandenError:
            return False

    with Daemon(tcp=True) as daemon, ExitStack() as stack, ThreadPoolExecutor(4) as threads:
        # Clients whose settings are equal would share a connection.
        options = ({"grpc.primary_user_agent": str(i)} for i in range(CLIENTS))
        clients = [
            stack.enter_context(randen.Client(daemon.tcp, channel_options=o)) for o in options
        ]
        failed = [*threads.map(draw, clients), *threads.map(draw, clients)].count(False)
        assert total(daemon, "randen_connections_closed_total", reason="idle") > CLIENTS
        case = "10,000 clients that come and go"
        yield Figure(case, failed, "failed calls of 20,000", 0)
        yield peak_memory(case, daemon)
