"""NumPy on the cases of samplers.cc. It writes into an existing array wherever it can."""

from functools import partial

import numpy as np

from tests.tools.bench.measure import best_nanos, report

rng = np.random.default_rng(1)


def time(group, name, count, run):
    report(group, f"{name}, {count}", "NumPy", best_nanos(run) / count, "value")


def numbers(count):
    out = np.empty(count)
    for bound in (6, 10**9, 10**12):
        time("numbers", f"integers below {bound}", count, partial(rng.integers, bound, size=count))
    time("numbers", "uniform", count, lambda: rng.random(out=out))
    time("numbers", "uniform from -3 to 7", count, lambda: rng.uniform(-3, 7, count))
    time("numbers", "normal", count, lambda: rng.standard_normal(out=out))
    time("numbers", "exponential", count, lambda: rng.standard_exponential(out=out))
    time("numbers", "Bernoulli", count, lambda: rng.random(out=out) < 0.3)


def weighted(size, with_replacement, without):
    p = rng.random(size)
    p /= p.sum()
    for word, count in (("with", with_replacement), ("without", without)):
        run = partial(rng.choice, size, count, replace=word == "with", p=p)
        time("weighted", f"{word} replacement from {size}", count, run)


if __name__ == "__main__":
    for count in (52, 10_007, 10**6, 10**7):
        numbers(count)
    weighted(52, 10**6, 5)
    weighted(10_007, 10_007, 5003)
    weighted(10**6, 10**6, 10**5)
    for count in (52, 10**5, 10**6):
        time("others", "sample from 10^12", count, partial(rng.choice, 10**12, count, False))
