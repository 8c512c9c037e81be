"""What a callers file with a thousand callers costs."""

import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.long.soak.report import Figure
from tests.support.certificates import Authority
from tests.support.daemon import Daemon
from tests.support.observe import memory_mib, total
from tests.support.programs import randen

CALLERS = 1000


def write_callers(directory, socket):
    """Returns the flags. The first caller has the socket, and a quota that it won't reach."""
    entries = []
    for name in map("team-{}".format, range(CALLERS)):
        (directory / name).mkdir()
        (directory / name / "current").write_text(os.urandom(32).hex())
        entries.append({"name": name, "identities": [f"spiffe://corp/{name}"], "keys": name})
    entries[0] |= {"identities": [f"socket:{socket}"], "work_per_second": 10**12}
    (directory / "callers.json").write_text(json.dumps({"callers": entries}))
    ca = Authority(directory)
    return [
        f"--keys={directory}",
        f"--callers={directory}/callers.json",
        f"--listen=unix:{socket},127.0.0.1:0",
        f"--tls_client_ca={ca.cert}",
        *ca.issue("server").server_flags(),
    ]


def cpu_seconds(daemon):
    """A scrape would take more than the calls do."""
    threads = Path(f"/proc/{daemon.process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def cpu_of_small_calls(daemon, address):
    before = cpu_seconds(daemon)
    randen("bench", f"--server={address}", "--in-flight=64", "--calls=10000")
    return cpu_seconds(daemon) - before


def callers():
    with tempfile.TemporaryDirectory() as directory, Daemon() as plain:
        socket = Path(directory) / "socket"
        flags = write_callers(Path(directory), socket)
        began = time.perf_counter()
        with Daemon(*flags) as daemon:
            start = 1000 * (time.perf_counter() - began)
            yield Figure("start to ready with 1,000 callers and a key each", start, "ms", 1000)
            assert total(daemon, "randen_key_info") == CALLERS
            yield Figure("their memory, with a scrape", memory_mib(daemon, "VmHWM"), "MiB", 44)
            pairs = [
                (
                    cpu_of_small_calls(daemon, f"unix:{socket}"),
                    cpu_of_small_calls(plain, plain.address),
                )
                for _ in range(15)
            ]
    ratio = statistics.median(with_file / without for with_file, without in pairs)
    yield Figure("a small call's CPU with that file", 100 * ratio, "% of that without", 105)
