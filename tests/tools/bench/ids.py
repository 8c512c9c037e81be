"""A value for each of a million ids, beside JAX. Its argument is a daemon's address, if any."""

import sys
from functools import partial

import jax
import numpy as np
import polars as pl
import pyarrow as pa
import randen

from tests.tools.bench.measure import best_nanos, report

SIZE = 10**6
ARMS = {"train": 80, "test": 20}


def by_jax(name, ids):
    """Its default of 32 bits is quicker than 64, and the ids are on its device already."""
    key, sampler = jax.random.key(1), getattr(jax.random, name)
    draw = jax.jit(jax.vmap(lambda id: sampler(jax.random.fold_in(key, id))))
    on_device = jax.device_put(ids.astype(np.uint32))
    return lambda: draw(on_device).block_until_ready()


def main(address=None):
    client = randen.Client(address) if address else randen.Client.in_process()
    session = client.session(seed="bench")
    group = "python client" if address else "python in-process"

    def time(case, who, run):
        report(group, f"{case}, 10^6", who, best_nanos(run) / SIZE, "id")

    ids = np.random.default_rng(1).integers(10**9, size=SIZE)
    for name in "uniform", "normal":
        case = f"a {name} for each integer id"
        time(case, "randen", lambda name=name: getattr(session.per(ids), name)())
        time(case, "JAX", by_jax(name, ids))
    texts = list(map(str, ids.tolist()))
    case = "an arm for each integer id"
    time(case, "randen", partial(session.assign, pa.array(ids), ARMS))
    time(case, "as Arrow text", partial(session.assign, pa.array(texts), ARMS))
    time(case, "as a list of text", partial(session.assign, texts, ARMS))
    names = [f"user-{text}" for text in texts]
    for kind, make in ("NumPy", np.array), ("Arrow", pa.array), ("Polars", pl.Series):
        column = make(names)
        time(f"a normal for each {kind} text", "randen", lambda c=column: session.per(c).normal())


if __name__ == "__main__":
    main(*sys.argv[1:])
