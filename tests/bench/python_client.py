"""The Python client beside NumPy and the standard library. Takes the daemon's address."""

import asyncio
import os
import random
import secrets
import string
import sys
import uuid
from functools import partial

import numpy as np
import randen

from tests.bench.measure import best_nanos, report

client = randen.Client(sys.argv[1])
session = client.session(seed="bench").child("python")
rng = np.random.default_rng(1)
SIZES = {"52": 52, "10007": 10_007, "10^6": 10**6}


def time(case, count, unit, ours, **peers):
    for who, run in ({"randen": ours} | peers).items():
        report("python client", case, who, best_nanos(run, seconds=0.1) / count, unit)


def small_calls():
    cursor, loop = session.cursor(), asyncio.new_event_loop()
    awaited = randen.AsyncClient(sys.argv[1])

    def batched():
        with client.batch() as batch:
            for _ in range(1000):
                batch.bytes(32)

    async def gathered():
        await asyncio.gather(*(awaited.bytes(32) for _ in range(64)))

    time("32 bytes", 1, "call", partial(client.bytes, 32), urandom=partial(os.urandom, 32))
    time("32 bytes of a session", 1, "call", partial(cursor.bytes, 32))
    time("32 bytes, 1000 in a batch", 1000, "draw", batched)
    time("32 bytes, asyncio, 64 at once", 64, "call", lambda: loop.run_until_complete(gathered()))
    time("child and its token", 1, "call", lambda: session.child("request-81").token)
    loop.close()


def bulk():
    def each_chunk(size):
        for _ in session.stream(size):
            pass

    for name, size in (("10007", 10_007), ("16 MiB", 16 << 20)):
        peers = {"NumPy": partial(rng.bytes, size), "urandom": partial(os.urandom, size)}
        time(f"bytes, {name}", size, "byte", partial(client.bytes, size), **peers)
    time("stream, 64 MiB", 64 << 20, "byte", partial(each_chunk, 64 << 20))


def arrays(name, n):
    weights = rng.random(n)
    weights /= weights.sum()
    few = n // 10
    cases = {
        "normal": (n, lambda: client.normal(n), lambda: rng.standard_normal(n)),
        "uniform": (n, lambda: client.uniform(n), lambda: rng.random(n)),
        "exponential": (n, lambda: client.exponential(n), lambda: rng.standard_exponential(n)),
        "integers": (n, lambda: client.integers(n, max=10**9), lambda: rng.integers(10**9, size=n)),
        "Bernoulli": (n, lambda: client.bernoulli(n, p=0.3), lambda: rng.random(n) < 0.3),
        "permutation": (n, lambda: client.shuffle_indices(n), lambda: rng.permutation(n)),
        "permute": (n, lambda: session.permute(n), lambda: rng.permutation(n)),
        "sample from 10^12": (
            n,
            lambda: client.sample_indices(10**12, n),
            lambda: rng.choice(10**12, n, replace=False),
        ),
        "weighted with replacement": (
            n,
            lambda: client.sample_indices(n, n, weights=weights, replace=True),
            lambda: rng.choice(n, n, p=weights),
        ),
        "a tenth, weighted without replacement": (
            few,
            lambda: client.sample_indices(n, few, weights=weights),
            lambda: rng.choice(n, few, replace=False, p=weights),
        ),
    }
    for case, (count, ours, peer) in cases.items():
        time(f"{case}, {name}", count, "value", ours, NumPy=peer)


def ten_million():
    n = 10**7
    time("normal, 10^7", n, "value", lambda: client.normal(n), NumPy=lambda: rng.standard_normal(n))
    peer = partial(rng.permutation, n)
    time("permutation, 10^7", n, "value", partial(client.shuffle_indices, n), NumPy=peer)


def lists(n):
    units, letters = [f"user-{i}" for i in range(n)], string.digits + string.ascii_letters
    cases = {
        "shuffled list": (lambda: client.shuffled(units), lambda: random.shuffle(units[:])),
        "UUIDs": (lambda: client.uuids(n), lambda: [str(uuid.uuid4()) for _ in units]),
        "strings of 8": (
            lambda: client.strings(n, length=8),
            lambda: ["".join(secrets.choice(letters) for _ in range(8)) for _ in units],
        ),
    }
    for case, (ours, peer) in cases.items():
        time(f"{case}, {n}", n, "value", ours, stdlib=peer)
    time(f"assign, {n}", n, "value", lambda: session.assign(units, {"a": 9, "b": 1}))


def one_at_a_time():
    def many(source):
        return lambda: [source.random() for _ in range(100_000)]

    peers = {"stdlib": many(random.Random(1)), "SystemRandom": many(random.SystemRandom())}
    time("Random.random()", 100_000, "value", many(randen.Random(client)), **peers)


if __name__ == "__main__":
    small_calls()
    bulk()
    for name, size in SIZES.items():
        arrays(name, size)
    ten_million()
    for size in (52, 10_007):
        lists(size)
    one_at_a_time()
