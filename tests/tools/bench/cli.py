"""Whole commands, start-up included, beside the usual tools. Output goes to /dev/null."""

import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.programs import RANDEN
from tests.tools.bench.measure import CLIENT_CPU, pinned, row

MILLION = 1_000_000


def compare(case, units, unit, ours, peer=None):
    if units < 1000:
        units, unit = 1, "run"
    commands = {"randen": [RANDEN, *ours]} | ({peer[0]: peer} if peer else {})
    for _ in range(5):
        for who, command in commands.items():
            start = time.perf_counter_ns()
            subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
            yield row("CLI", case, who, (time.perf_counter_ns() - start) / units, unit)


def on_lines(directory, count):
    file = Path(directory, f"{count}.txt")
    with file.open("w") as lines:
        subprocess.run(["seq", "-f", "user-%.0f", str(count)], stdout=lines, check=True)
    case = f"{count} lines"
    yield from compare(f"shuffle, {case}", count, "line", ["shuffle", file], ["shuf", file])
    ten = ["-n", 10, file]
    yield from compare(f"sample -n 10, {case}", count, "line", ["sample", *ten], ["shuf", *ten])
    if count >= 10 * MILLION:
        return
    assign = ["--seed=s", "assign", "--arm=a=1", "--arm=b=2", file]
    yield from compare(f"assign, {case}", count, "line", assign)
    if count < MILLION:
        return
    for options in "-r -n 10", "-n 500000":
        picks = [*options.split(), file]
        ours, peer = ["sample", *picks], ["shuf", *picks]
        yield from compare(f"sample {options}, {case}", count, "line", ours, peer)


def on_table(directory, count):
    file = Path(directory, "towns.csv")
    rows = (f"town-{i},{i % 5000},0.{i % 997:03}\r\n" for i in range(count))
    file.write_text("town,n,p\r\n" + "".join(rows))
    for name, ours in [
        ("sample --column", ["sample", "-n", 10, "--column=town"]),
        ("numbers --each", ["numbers", "binomial", "--each=n", "--each=p"]),
    ]:
        yield from compare(f"{name}, {count} rows", count, "row", [*ours, file])


def on_start():
    yield from compare("start: int 1 6", 1, "run", ["int", 1, 6], ["shuf", "-n1", "-i1-6"])
    yield from compare("start: token", 1, "run", ["token"], ["openssl", "rand", "-hex", 16])
    yield from compare("start: uuid", 1, "run", ["uuid"])


def measure():
    with tempfile.TemporaryDirectory() as directory, pinned(CLIENT_CPU):
        yield from on_start()
        for count in (52, 1_000_003, 10 * MILLION):
            yield from on_lines(directory, count)
        yield from on_table(directory, MILLION)
        for size, form in (32, []), (2 * 10**9, []), (2 * 10**7, ["hex"]), (2 * 10**8, ["base64"]):
            ours = ["bytes", size, *(f"--{name}" for name in form)]
            peer = ["openssl", "rand", *(f"-{name}" for name in form), size]
            yield from compare(" ".join(map(str, ours)), size, "byte", ours, peer)
        n = ["-n", 3 * MILLION]
        for ours, peer in [
            (["int", 1, 1000, *n], ["shuf", "-r", "-i", "1-1000", *n]),
            (["permute", 3 * MILLION, "--seed=s"], ["shuf", "-i", f"1-{3 * MILLION}"]),
            (["numbers", "normal", *n], None),
            (["token", *n], None),
            (["uuid", *n], None),
        ]:
            yield from compare(f"{ours[0]}, 3000000", 3 * MILLION, "value", ours, peer)
