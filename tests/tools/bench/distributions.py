"""Times the distributions beside their peers. BENCH_ONLY keeps the cases that contain it."""

import os
import subprocess
import time
import timeit

import numpy as np

from tests.long.cross.questions import numbers_question, spell
from tests.support.programs import BIN
from tests.tools.bench.distribution_cases import CASES
from tests.tools.bench.distribution_peers import PEERS
from tests.tools.bench.measure import report

TURN_SECONDS, SECONDS_EACH = 0.001, 0.015


class Library:
    """distributions.cc, which times its own draws."""

    def __init__(self, process):
        self.process = process

    def timer(self, case, count):
        values = {field: np.asarray(value).tolist() for field, value in case.values(count).items()}
        question = map(spell, numbers_question(case.name, values))
        print("draw", count, " ".join(question), file=self.process.stdin)
        return self.seconds

    def seconds(self, repeats):
        print("time", repeats, file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def take_turns(timers):
    """Returns the seconds of one call in each contender's best turn."""
    repeats, best = {}, {}
    for who, timer in timers.items():
        repeats[who] = 1
        while (seconds := timer(repeats[who])) < TURN_SECONDS:
            repeats[who] *= 4
        best[who] = seconds
    turns = spent = 0
    while turns < 2 or spent < SECONDS_EACH * len(timers):
        for who, timer in timers.items():
            seconds = timer(repeats[who])
            best[who], spent = min(best[who], seconds), spent + seconds
        turns += 1
    return {who: best[who] / repeats[who] for who in timers}


def compare(library, case, count):
    timers, sizes = {"randen": library.timer(case, count)}, {"randen": count}
    for who, (call_of, most) in PEERS.items():
        sizes[who] = min(count, most)
        if call := call_of(case, list(case.values(sizes[who]).values()), sizes[who]):
            timers[who] = timeit.Timer(call, timer=time.process_time).timeit
    for who, seconds in take_turns(timers).items():
        report("distributions", f"{case.label}, {count}", who, seconds / sizes[who] * 1e9, "value")


def main():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([BIN / "tests/tools/bench/distributions"], **pipes) as process:
        for case in CASES:
            if os.environ.get("BENCH_ONLY", "") in f"distributions {case.label}":
                for count in case.counts:
                    compare(Library(process), case, count)


if __name__ == "__main__":
    main()
