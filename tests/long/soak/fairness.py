"""What a client that behaves sees, beside one that takes all it can."""

import functools
import statistics
import subprocess
import threading
import time
from contextlib import contextmanager

from randen.v1 import random_pb2 as pb

from tests.long.soak.abuses import raw_call
from tests.long.soak.raw_client import RawClient
from tests.long.soak.report import Figure
from tests.support.daemon import Daemon
from tests.support.observe import eventually, in_progress, total
from tests.support.programs import RANDEN


def assign(units, arms):
    return pb.AssignRequest(
        session={"seed": "s"},
        units=map(str, range(units)),
        arms=[{"name": str(arm), "weight": 1} for arm in range(arms)],
    )


@contextmanager
def bench(*options, daemon):
    command = [RANDEN, "bench", f"--server={daemon.address}", "--duration=600", *options]
    started = total(daemon, "grpc_server_started_total")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as client:
        try:
            eventually(lambda: total(daemon, "grpc_server_started_total") >= started + 16)
            yield
            assert client.poll() is None, "the greedy client failed"
        finally:
            client.kill()


@contextmanager
def assign_flood(daemon):
    request, done = assign(6000, 1024).SerializeToString(), threading.Event()

    def flood(call):
        calls = []
        while not done.is_set():
            calls = [one for one in calls if not one.done()]
            calls += [call.future(request) for _ in range(400 - len(calls))]
            done.wait(5)

    with daemon.connect() as channel:
        thread = threading.Thread(target=flood, args=[raw_call(channel, "Assign")])
        thread.start()
        try:
            eventually(lambda: in_progress(daemon) > 50)
            yield
        finally:
            done.set()
            thread.join()


endless_streams = functools.partial(
    bench, "--call=stream", "--size=100000000000", "--in-flight=900"
)

GREEDY = {
    "400 Assigns of 6,000 units and 1,024 arms": assign_flood,
    "2,000 small calls in flight": functools.partial(bench, "--in-flight=2000"),
    "400 shuffles of 100,000": functools.partial(
        bench, "--call=shuffle", "--size=100000", "--in-flight=400"
    ),
    "16 shuffles of a million": functools.partial(
        bench, "--call=shuffle", "--size=1000000", "--in-flight=16"
    ),
    "900 streams": endless_streams,
}


def timed(call, seconds):
    times, end = [], time.perf_counter() + seconds
    while (began := time.perf_counter()) < end:
        call()
        times.append(1000 * (time.perf_counter() - began))
        time.sleep(0.001)
    return times


def fairness(seconds=2):
    request = assign(2000, 16)
    for name, greedy in GREEDY.items():
        with Daemon() as daemon, RawClient(daemon.address) as polite, greedy(daemon=daemon):
            small = statistics.quantiles(timed(polite.draw, seconds), n=100, method="inclusive")
            assigns = timed(functools.partial(daemon.stub.Assign, request), seconds / 4)
        yield Figure(f"a small call beside {name}", small[-1], "ms at p99", 5)
        yield Figure(f"an Assign of 2,000 units beside {name}", max(assigns), "ms at worst", 1000)
