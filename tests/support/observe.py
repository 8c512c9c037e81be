"""Watches a daemon that a test started."""

import functools
import re
import time
from pathlib import Path

import grpc
import pytest

from tests.support.programs import RANDEND

MIB = 1 << 20


def eventually(check, seconds=60):
    """Polls until `check` returns something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def failure(call, *args, **options):
    """The status code and the message of a call that must fail."""
    with pytest.raises(grpc.RpcError) as raised:
        call(*args, **options)
    return raised.value.code(), raised.value.details()


def pushback_seconds(error):
    """How long a refusal says to wait, or None if the error is no refusal."""
    wait = dict(error.trailing_metadata() or ()).get("grpc-retry-pushback-ms")
    return None if wait is None else int(wait) / 1000


def total(daemon, name, **labels):
    """The sum of the metric's series that have these labels."""
    wanted = [f'{label}="{value}"' for label, value in labels.items()]
    found = [
        value
        for series, value in daemon.metrics().items()
        if series.split("{")[0] == name and all(label in series for label in wanted)
    ]
    assert found, f"no series {name} with {labels}"
    return sum(found)


def held_by_calls(daemon):
    """The bytes of the pool that are in use, but for those of connections and callers."""
    used = {name: value for name, value in daemon.metrics().items() if "budget_used" in name}
    return sum(value for name, value in used.items() if "connection_memory" not in name)


def in_progress(daemon):
    calls = daemon.metrics().items()
    started = sum(value for name, value in calls if name.startswith("grpc_server_started_total"))
    return started - sum(
        value for name, value in calls if name.startswith("grpc_server_handled_total")
    )


def memory_mib(daemon, field="VmRSS"):
    """Resident memory now, or with "VmHWM" at its peak."""
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) / 1024


@functools.cache
def sanitized():
    """Whether the daemon was built with a sanitizer, whose memory is not ours to judge."""
    return re.search(rb"__[at]san_init", RANDEND.read_bytes()) is not None
