"""Prints the daemon's figures under load, one JSON object a line: python -m tests.load.figures"""

import json
import statistics
import subprocess
import time

from randen.v1 import random_pb2 as pb

from tests.harness.daemon import KEY, Daemon
from tests.harness.observe import eventually, memory_mib, total
from tests.harness.programs import RANDEN
from tests.load.abuses import ABUSES, MEMORY_LIMIT_MIB

SMALL = pb.GetBytesRequest(size=32)


def report(case, value, unit, limit):
    row = {"group": "load", "case": case, "value": round(value, 2), "unit": unit, "limit": limit}
    print(json.dumps(row), flush=True)


def footprint():
    with Daemon(keys={"current": KEY}) as daemon:
        report("idle", memory_mib(daemon), "MiB resident", 32)
        starts = []
        for _ in range(5):
            daemon.stop()
            began = time.perf_counter()
            daemon.start()
            starts.append(time.perf_counter() - began)
        report("start to ready", 1000 * statistics.median(starts), "ms", 100)


def peak_memory(name, abuse):
    with Daemon() as daemon, abuse(daemon):
        daemon.stub.GetBytes(SMALL, timeout=30)
        report(name, memory_mib(daemon, "VmHWM"), "MiB at peak", MEMORY_LIMIT_MIB)


def latency_beside_shufflers(seconds=5):
    case = "beside 16 callers of million-item shuffles"
    with Daemon() as daemon:
        command = [RANDEN, "bench", f"--server={daemon.address}", "--call=shuffle"]
        command += ["--size=1000000", "--in-flight=16", f"--duration={seconds + 2}", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as shufflers:
            eventually(lambda: total(daemon, "grpc_server_started_total") >= 16)
            latencies = []
            end = time.perf_counter() + seconds
            while (began := time.perf_counter()) < end:
                daemon.stub.GetBytes(SMALL, timeout=30)
                latencies.append(time.perf_counter() - began)
                time.sleep(0.001)
            assert json.load(shufflers.stdout)["calls"] >= 16
        p99 = statistics.quantiles(latencies, n=100)[-1]
        report(f"32-byte call {case}", 1000 * p99, "ms at p99", 10)
        report(f"memory {case}", memory_mib(daemon, "VmHWM"), "MiB at peak", MEMORY_LIMIT_MIB)


if __name__ == "__main__":
    footprint()
    for name, abuse in ABUSES.items():
        peak_memory(name, abuse)
    latency_beside_shufflers()
