"""Prints the daemon's footprint, one JSON object a line: python -m tests.long.soak.figures"""

import dataclasses
import json
import statistics
import time

from tests.long.soak.report import Figure
from tests.support.daemon import KEY, Daemon
from tests.support.observe import memory_mib


def footprint():
    with Daemon(keys={"current": KEY}) as daemon:
        yield Figure("idle", memory_mib(daemon), "MiB resident", 32)
        starts = []
        for _ in range(5):
            daemon.stop()
            began = time.perf_counter()
            daemon.start()
            starts.append(time.perf_counter() - began)
        yield Figure("start to ready", 1000 * statistics.median(starts), "ms", 100)


if __name__ == "__main__":
    for figure in footprint():
        row = {"group": "load", **dataclasses.asdict(figure), "value": round(figure.value, 2)}
        print(json.dumps(row), flush=True)
