"""Collects the benchmarks' rows, and writes them as Markdown."""

import re
from pathlib import Path

from tests.tools.bench.distribution_cases import CASES
from tests.tools.bench.headlines import HEADLINES
from tests.tools.bench.targets import PAPER_SPEED_UPS, TARGETS, workload_speed_up

OURS = "randen"
# These have tables of their own.
TABLED = tuple(case.label for case in CASES)
FIXED = [case for case in CASES if not case.columns]
VARYING = [case for case in CASES if case.columns]


class Results:
    def __init__(self):
        # (group, case) -> who -> the best nanoseconds a unit.
        self.times = {}
        self.units = {}
        # Rows with a value and a limit in place of a time.
        self.figures = []

    def add(self, row):
        if "ns" not in row:
            self.figures.append(row)
            return
        key = row["group"], row["case"]
        self.units[key] = row["unit"]
        times = self.times.setdefault(key, {})
        times[row["who"]] = min(row["ns"], times.get(row["who"], row["ns"]))

    def nanos(self, group, case, who=OURS):
        return self.times[group, case][who]

    def in_group(self, group):
        return [key for key in self.times if key[0] == group]

    def speed_up(self, group, case, peer=None):
        peers = {who: ns for who, ns in self.times[group, case].items() if who != OURS}
        return (peers[peer] if peer else min(peers.values())) / self.nanos(group, case)

    def ratios(self, target):
        try:
            return target.ratios(self)
        except KeyError:
            return []


def table(title, header, rows):
    lines = [f"| {' | '.join(map(str, cells))} |" for cells in [header, *rows]]
    lines.insert(1, "|" + "---|" * len(header))
    return f"## {title}\n\n" + "\n".join(lines) + "\n" if len(lines) > 2 else ""


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def ratio(value):
    return f"{value:.2g}" if value < 0.1 else f"{value:.2f}" if value < 10 else number(value)


def duration(ns):
    for unit, size in ("ms", 1e6), ("µs", 1e3):
        if ns >= size:
            return f"{number(ns / size)} {unit}"
    return f"{number(ns)} ns"


def target_rows(results):
    for target in TARGETS:
        ratios = results.ratios(target)
        reached, verdict = "", "not measured"
        if ratios:
            reached = " to ".join(dict.fromkeys(map(ratio, (min(ratios), max(ratios)))))
            met = [value >= target.goal for value in ratios]
            verdict = "met" if all(met) else "met in part" if any(met) else "**missed**"
        yield target.what, target.against, ratio(target.goal), reached, verdict


def paper_rows(results):
    measured = results.times.get(("workloads", "loop"), {})
    for peer, paper in PAPER_SPEED_UPS.items():
        if peer in measured:
            yield peer, ratio(workload_speed_up(results, peer)), paper


def case_cells(results, key, chosen_peers=None):
    unit, times = results.units[key], results.times[key]

    def speed(ns):
        return f"{number(1 / ns)} GB/s" if unit == "byte" else duration(ns)

    peers = [
        f"{who} {speed(ns)}" + (f" ({ratio(ns / times[OURS])})" if OURS in times else "")
        for who, ns in times.items()
        if who != OURS and who in (chosen_peers or times)
    ]
    return (
        "" if unit == "byte" else unit,
        speed(times[OURS]) if OURS in times else "",
        "; ".join(peers),
    )


def case_table(title, rows):
    return table(title, ["case", "per", "randen", "peers (ratio)"], rows)


def distribution_table(results, title, group, cases):
    """Times are for the largest size, and ratios are to the fastest peer at each size."""
    counts = [
        n
        for n in cases[0].counts
        if any((group, f"{c.label}, {n}") in results.times for c in cases)
    ]

    def rows():
        for case in cases:
            keys = [(group, f"{case.label}, {count}") for count in counts]
            if keys and (times := results.times.get(keys[-1])):
                peers = [f"{who} {number(ns)}" for who, ns in times.items() if who != OURS]
                ratios = [
                    ratio(results.speed_up(*key)) if len(results.times[key]) > 1 else ""
                    for key in keys
                ]
                yield case.label, number(times[OURS]), "; ".join(peers), *ratios

    header = ["case", f"ns a value of {cases[0].counts[-1]:,}", "peers"]
    return table(title, header + [f"ratio at {count:,}" for count in counts], rows())


def cpu():
    info = Path("/proc/cpuinfo").read_text()
    name, family, model = (
        re.search(rf"^{field}\s*: (.*)", info, re.MULTILINE)[1]
        for field in ("model name", "cpu family", "model")
    )
    return f"{name} (family {family}, model {model})"


def page(results):
    """The manual's page."""
    parts = [
        "# Figures\n\nThese come from one run of `./dev bench`, which prints many more cases, on\n"
        f"{cpu()}. A ratio is our speed over the peer's, so higher is better.\n"
        "[Performance](performance.md) gives the method, and the limits of the hardware.\n"
    ]
    for title, headlines in HEADLINES.items():
        rows = [
            (job, *case_cells(results, (group, case), peers))
            for job, group, case, peers in headlines
            if (group, case) in results.times
        ]
        parts.append(case_table(title, rows))
    footprint = [(row["case"], f"{number(row['value'])} {row['unit']}") for row in results.figures]
    parts.append(table("The daemon's footprint", ["when", "measured"], footprint))
    return "\n".join(filter(None, parts))


def other_cases(results):
    varying, python = ", with parameters for each value", "python in-process"
    parts = [
        table("Targets", ["what", "against", "goal", "reached", ""], target_rows(results)),
        table("The paper's workloads", ["against", "ours", "the paper's"], paper_rows(results)),
        distribution_table(results, "Distributions in the library", "distributions", FIXED),
        distribution_table(
            results, f"Distributions in the library{varying}", "distributions", VARYING
        ),
        distribution_table(results, "Distributions in Python", python, FIXED),
        distribution_table(results, f"Distributions in Python{varying}", python, VARYING),
    ]
    for group in dict.fromkeys(group for group, _ in results.times):
        keys = [key for key in results.in_group(group) if not key[1].startswith(TABLED)]
        rows = [(key[1], *case_cells(results, key)) for key in keys]
        parts.append(case_table(f"All cases: {group}", rows))
    return "\n".join(filter(None, parts))
