"""What measure.h does, for the benchmarks in Python."""

import contextlib
import json
import os
import time
import timeit

SERVER_CPU, CLIENT_CPU = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))


def best_nanos(run, seconds=0.15):
    """The time of one run in the best of several turns."""
    timer, repeats = timeit.Timer(run), 1
    while timer.timeit(repeats) < 0.002:
        repeats *= 2
    turns, end = [], time.monotonic() + seconds
    while len(turns) < 3 or time.monotonic() < end:
        turns.append(timer.timeit(repeats))
    return min(turns) / repeats * 1e9


def row(group, case, who, ns, unit):
    return {"group": group, "case": case, "who": who, "ns": ns, "unit": unit}


def report(*fields):
    print(json.dumps(row(*fields)), flush=True)


@contextlib.contextmanager
def pinned(cpu):
    """Processes started inside stay on that CPU."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {cpu})
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)
