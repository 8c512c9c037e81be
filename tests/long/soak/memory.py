"""The daemon's memory under each abuse, and under all of them at once."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from randen.v1 import random_pb2 as pb

from tests.long.soak.abuses import ABUSES
from tests.long.soak.fairness import endless_streams
from tests.long.soak.fleet import connect_and_draw, on_mutual_tls
from tests.long.soak.raw_client import RawClient
from tests.long.soak.report import Figure, most_kernel_mib, peak_memory
from tests.support.daemon import Daemon
from tests.support.observe import eventually, held_by_calls, memory_mib, total

SMALL = pb.GetBytesRequest(size=32)


def abuses():
    for name, abuse in ABUSES.items():
        with Daemon(connect=True) as daemon, abuse(daemon):
            daemon.stub.GetBytes(SMALL, timeout=30)
            yield peak_memory(name, daemon)


def idle_again(case, daemon):
    eventually(lambda: held_by_calls(daemon) == 0)
    # The daemon trims its heap every five seconds.
    time.sleep(7)
    return Figure(f"idle again after {case}", memory_mib(daemon), "MiB resident", 48)


def killed_streams():
    case = "900 fast streams whose client is killed, four times"
    with Daemon() as daemon:
        for _ in range(4):
            with endless_streams(daemon=daemon):
                time.sleep(3)
        yield peak_memory(case, daemon)
        yield idle_again(case, daemon)


def together():
    """All abuses at once, with the connections at their cap, beside a client that behaves."""

    def hold(abuse):
        with abuse(daemon):
            struck.wait()

    case = "all of these at once, with the cap full of mutual-TLS clients"
    with on_mutual_tls("--stall_timeout=10s") as (daemon, tls, stack):
        connect_and_draw(daemon, tls, stack, int(total(daemon, "randen_connections_limit")) - 1)
        polite = stack.enter_context(RawClient(daemon.tcp, tls, wide_open=True))
        # Until then they count as active, and the abusers would be refused.
        time.sleep(1)
        struck = threading.Barrier(len(ABUSES), timeout=300)
        kernel_mib = 0
        with ThreadPoolExecutor(len(ABUSES)) as threads:
            running = [threads.submit(hold, abuse) for abuse in ABUSES.values()]
            while not all(abuse.done() for abuse in running):
                assert polite.draw() and daemon.get("/readyz")
                kernel_mib = max(kernel_mib, most_kernel_mib(daemon))
                time.sleep(0.05)
        for abuse in running:
            abuse.result()
        yield peak_memory(case, daemon, kernel_mib)
        stack.close()
        yield idle_again("that", daemon)
