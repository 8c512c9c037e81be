"""Measures randend beside its peers in one run, and prints the result as Markdown."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.daemon import KEY, Daemon
from tests.support.programs import BIN, ROOT
from tests.tools.bench import chart, cli, report, rpc
from tests.tools.bench.measure import CLIENT_CPU, SERVER_CPU, pinned

PROGRAMS = BIN / "tests/tools/bench"


def rows_of(*command):
    return map(json.loads, subprocess.check_output(command, text=True).splitlines())


def library():
    # Their last cases need two cores.
    yield from rows_of(PROGRAMS / "fill")
    yield from rows_of(PROGRAMS / "rng")
    with pinned(CLIENT_CPU):
        for name in ("workloads", "trivium", "prime_field", "samplers"):
            yield from rows_of(PROGRAMS / name)
        yield from rows_of(sys.executable, "-m", "tests.tools.bench.numpy_peer")


def distributions():
    with pinned(CLIENT_CPU):
        yield from rows_of(
            os.environ["RANDEN_PEERS_PYTHON"], "-m", "tests.tools.bench.distributions"
        )


def python():
    with pinned(CLIENT_CPU):
        for program, part in ("RANDEN_PEERS_PYTHON", "engine"), ("RANDEN_PYTORCH_PYTHON", "epoch"):
            yield from rows_of(os.environ[program], "-m", "tests.tools.bench.python_client", part)
        yield from rows_of(os.environ["RANDEN_PEERS_PYTHON"], "-m", "tests.tools.bench.ids")


def clients():
    with pinned(SERVER_CPU):
        daemon = Daemon(keys={"current": KEY})
    with daemon, tempfile.TemporaryDirectory() as scratch:
        command = ["go", "build", "-o", scratch, "./internal/bench", "./internal/rngbench"]
        subprocess.run(command, cwd="client/go", check=True)
        with pinned(CLIENT_CPU):
            yield from rows_of(PROGRAMS / "cpp_client", daemon.address)
            yield from rows_of(PROGRAMS / "rng", daemon.address, str(daemon.process.pid))
            yield from rows_of(
                sys.executable, "-m", "tests.tools.bench.python_client", daemon.address
            )
            peers = os.environ["RANDEN_PEERS_PYTHON"]
            yield from rows_of(peers, "-m", "tests.tools.bench.ids", daemon.address)
            for program in "bench", "rngbench":
                yield from rows_of(Path(scratch, program), daemon.address)
            yield from rows_of(ROOT / "dev", "bench-java", daemon.address)
            yield from rows_of("node", "tests/tools/bench/typescript.mjs", daemon.address)
        # These rows come only from a program that has both cores.
        for program in [Path(scratch, "rngbench")], [ROOT / "dev", "bench-java"]:
            rows = rows_of(*program, daemon.address)
            yield from (row for row in rows if row["group"] == "two threads")


def load():
    return rows_of(sys.executable, "-m", "tests.long.soak.figures")


PARTS = {
    "library": library,
    "distributions": distributions,
    "python": python,
    "rpc": rpc.measure,
    "cli": cli.measure,
    "clients": clients,
    "load": load,
}


def main():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="default: all")
    parser.add_argument(
        "--publish", action="store_true", help="rewrite docs/reference/figures.md and the chart"
    )
    options = parser.parse_args()
    if options.publish and options.parts:
        parser.error("--publish takes every part from one run")
    results = report.Results()
    for part in options.parts or PARTS:
        print(f"measuring: {part}", file=sys.stderr)
        for row in PARTS[part]():
            results.add(row)
    page = report.page(results)
    print(page, report.other_cases(results), sep="\n")
    if options.publish:
        (ROOT / "docs/reference/figures.md").write_text(page)
        (ROOT / "docs/reference/speed.svg").write_text(chart.draw(results))


if __name__ == "__main__":
    main()
