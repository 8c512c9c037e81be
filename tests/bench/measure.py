"""What measure.h does, for the benchmarks in Python."""

import json
import time
import timeit


def best_nanos(run, seconds=0.15):
    """The time of one run in the best of several turns."""
    timer, repeats = timeit.Timer(run), 1
    while timer.timeit(repeats) < 0.002:
        repeats *= 2
    turns, end = [], time.monotonic() + seconds
    while len(turns) < 3 or time.monotonic() < end:
        turns.append(timer.timeit(repeats))
    return min(turns) / repeats * 1e9


def report(group, case, who, ns, unit):
    print(json.dumps({"group": group, "case": case, "who": who, "ns": ns, "unit": unit}), flush=True)
