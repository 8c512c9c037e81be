"""Runs the daemon's load scenarios, prints their figures, and fails if one is past its limit."""

import argparse
import functools
import sys

from tests.long.soak.bursts import bursts
from tests.long.soak.callers import callers
from tests.long.soak.crowd import crowd
from tests.long.soak.fairness import fairness
from tests.long.soak.fleet import fleet, visitors
from tests.long.soak.memory import abuses, killed_streams, together
from tests.long.soak.probes import probes
from tests.long.soak.steady import steady

SCENARIOS = [
    abuses,
    together,
    killed_streams,
    bursts,
    fairness,
    probes,
    crowd,
    fleet,
    visitors,
    callers,
    steady,
]


def main():
    by_name = {scenario.__name__: scenario for scenario in SCENARIOS}
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("scenario", nargs="*", choices=by_name, help="the default is all")
    parser.add_argument("--seconds", type=int, default=600, help="how long `steady` runs")
    options = parser.parse_args()
    by_name["steady"] = functools.partial(steady, options.seconds)
    missed = False
    for name in options.scenario or by_name:
        for figure in by_name[name]():
            verdict = "" if figure.value <= figure.limit else ": MISSED"
            missed |= bool(verdict)
            line = f"{figure.case}: {figure.value:.1f} {figure.unit} (limit {figure.limit:g})"
            print(line + verdict, flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main())
