"""The Python client beside its peers.

Its argument is a daemon's address; or "engine", which needs MKL and GrowthBook; or "epoch", which
needs PyTorch. BENCH_ONLY keeps the cases that contain it.
"""

import asyncio
import hmac
import itertools
import os
import random
import secrets
import string
import sys
import timeit
import uuid
from collections import deque
from functools import partial

import numpy as np
import randen

from tests.tools.bench.distribution_cases import CASES
from tests.tools.bench.measure import best_nanos, report

PLACE = sys.argv[1]
IS_REMOTE = ":" in PLACE
GROUP = "python client" if IS_REMOTE else "python in-process"
client = randen.Client(PLACE) if IS_REMOTE else randen.Client.in_process()
session = client.session(seed="bench").child("python")
rng = np.random.default_rng(1)
SIZES = {"52": 52, "1000": 1000, "10007": 10_007, "10^6": 10**6}


def time(case, count, unit, ours, **peers):
    if os.environ.get("BENCH_ONLY", "") in case:
        for who, run in ({"randen": ours} | peers).items():
            if run is not None:
                report(GROUP, case, who, best_nanos(run, 0.1 if IS_REMOTE else 0.02) / count, unit)


def small_calls():
    cursor, loop = session.cursor(), asyncio.new_event_loop()
    awaited = randen.AsyncClient(PLACE) if IS_REMOTE else randen.AsyncClient.in_process()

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
    few, x = n // 10, rng.random(n)
    cases = {
        "normal": (n, lambda: client.normal(n), lambda: rng.standard_normal(n)),
        "uniform": (n, lambda: client.uniform(n), lambda: rng.random(n)),
        "exponential": (n, lambda: client.exponential(n), lambda: rng.standard_exponential(n)),
        "integers": (n, lambda: client.integers(n, max=10**9), lambda: rng.integers(10**9, size=n)),
        "Bernoulli": (n, lambda: client.bernoulli(n, p=0.3), lambda: rng.random(n) < 0.3),
        "permutation": (n, lambda: client.shuffle_indices(n), lambda: rng.permutation(n)),
        "shuffled array": (n, lambda: client.shuffled(x), lambda: rng.permutation(x)),
        "bootstrap": (n, lambda: client.sample(x, n, replace=True), lambda: rng.choice(x, n)),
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


def assign(n):
    units = [f"user-{i}" for i in range(n)]
    time(f"assign, {n}", n, "value", lambda: session.assign(units, {"a": 9, "b": 1}))


def stock_stubs(size=830_000, count=100_000):
    """The size is near the largest whose indices fit in one reply when they are not packed.

    The large arrays before it have made glibc keep freed memory. In a program with only the stubs
    it doesn't, and protobuf's parsing takes 4,000 page faults for each of these shuffles.
    """
    import grpc
    from randen.v1 import random_pb2 as pb
    from randen.v1.random_pb2_grpc import RandomServiceStub

    with grpc.insecure_channel(PLACE) as channel:
        stub, case = RandomServiceStub(channel), f"stock stubs, shuffle of {size}, heap kept"
        shuffle = partial(stub.Shuffle, pb.ShuffleRequest(size=size))
        time(case, size, "value", shuffle, NumPy=partial(rng.permutation, size))
        parse = partial(pb.ShuffleResponse.FromString, shuffle().SerializeToString())
        time(f"{case}, the client's parsing alone", size, "value", parse)
        for name, kind in ("UUIDs", {"uuid": {}}), ("tokens of 32", {"text": {"length": 32}}):
            tokens = partial(stub.GetTokens, pb.GetTokensRequest(count=count, **kind))
            time(f"stock stubs, {count} fresh {name}", count, "value", tokens)


def one_at_a_time():
    def many(source):
        return lambda: [source.random() for _ in range(100_000)]

    peers = {"stdlib": many(random.Random(1)), "SystemRandom": many(random.SystemRandom())}
    time("Random.random()", 100_000, "value", many(randen.Random(client)), **peers)


def distributions():
    """Each of our calls takes a new draw and makes a new array, which NumPy is spared at times."""
    from tests.tools.bench.distribution_peers import mkl, numpy, scipy

    cursor = session.cursor()
    for case in CASES:
        method = getattr(cursor, "integers" if case.name == "integer" else case.name)
        for count in (52, 1000, case.counts[-1]):
            given = case.values(count)
            values, label = list(given.values()), f"{case.label}, {count}"
            if "covariance" in given:
                given["covariance"] = given["covariance"].reshape(len(given["mean"]), -1)
            if os.environ.get("BENCH_ONLY", "") not in label:
                continue
            peers = {
                "NumPy": numpy(case, values, count),
                "MKL": mkl(case, values, count),
                "SciPy": scipy(case, values, count) if count < 10**6 else None,
            }
            time(label, count, "value", partial(method, count, **given), **peers)


def single_calls():
    from growthbook import Experiment, GrowthBook

    cursor, ids, arms = session.cursor(), itertools.count(), {"control": 0.9, "green": 0.1}
    book = GrowthBook()
    experiment = Experiment(key="button", variations=list(arms), weights=list(arms.values()))

    def growthbook():
        book.set_attributes({"id": f"user-{next(ids)}"})
        return book.run(experiment).value

    def seeded():
        return np.random.default_rng(next(ids)).normal()

    time("one normal", 1, "call", lambda: cursor.normal(), NumPy=lambda: rng.normal())
    time("52 normals", 1, "call", lambda: cursor.normal(52), NumPy=lambda: rng.normal(size=52))
    time(
        "a child's first value", 1, "call", lambda: session.child(next(ids)).normal(), NumPy=seeded
    )
    time(
        "one arm", 1, "call", lambda: session.arm(f"user-{next(ids)}", arms), GrowthBook=growthbook
    )


def requests():
    """A handler takes an Rng, draws ten small values, and gets its record."""
    rngs, ids, key = client.rngs(), itertools.count(), os.urandom(32)
    service = client.open_session()

    def draw_ten(source):
        for _ in range(2):
            source.integer(1, 6)
            source.uniform()
            source.bernoulli(p=0.25)
            source.integer(0, 999)
            source.normal(mean=100, stddev=15)

    def ours():
        draw_ten(rng := next(rngs))
        return rng.record

    def numpy():
        digest = hmac.digest(key, f"request-{next(ids)}".encode(), "sha256")
        rng = np.random.default_rng(int.from_bytes(digest, "little"))
        for _ in range(2):
            rng.integers(1, 7)
            rng.random()
            _ = rng.random() < 0.25
            rng.integers(1000)
            rng.normal(100, 15)

    def calls():
        draw_ten((session := service.child(f"request-{next(ids)}")).cursor())
        return session.token

    case = "a request with ten small draws"
    if os.environ.get("BENCH_ONLY", "") in case:
        # A turn outlasts the stock of keys, so its time includes their fetching.
        turns = {"randen": (ours, 100_000), "NumPy from an HMAC": (numpy, 20_000)}
        turns |= {"a call for each draw": (calls, 300)} if IS_REMOTE else {}
        for who, (run, count) in turns.items():
            seconds = min(timeit.repeat(run, number=count, repeat=4)[1:])
            report(GROUP, case, who, seconds / count * 1e9, "request")
    rngs.close()


def one_value_of_an_rng():
    ours, deck = randen.Rng.from_seed("bench"), list(range(52))
    cases = {
        "uniform": (lambda: ours.uniform(), lambda: rng.random()),
        "normal": (lambda: ours.normal(), lambda: rng.normal()),
        "integer": (lambda: ours.integer(1, 6), lambda: rng.integers(1, 7)),
        "Poisson": (lambda: ours.poisson(mean=4), lambda: rng.poisson(4)),
        "choice": (lambda: ours.choice(deck), lambda: rng.choice(deck)),
        "shuffled deck": (lambda: ours.shuffled(deck), lambda: rng.permutation(deck)),
    }
    for case, (run, peer) in cases.items():
        time(f"an Rng's {case}", 1, "call", run, NumPy=peer)


def rngs_of_other_shapes():
    """NumPy's side of a child is a new generator, seeded with a hash of the name."""
    names, x = itertools.count(), rng.random(n := 100_003)

    def normals(source, count):
        for i in range(count):
            source(i)

    def request(count):
        ours = randen.Rng.from_seed("bench")
        normals(lambda i: ours.normal(mean=i), count)
        return ours

    def child(name, depth):
        part = randen.Rng.from_seed("bench")
        for _ in range(depth):
            part = part.child(name)
        return part.normal()

    def seeded(name):
        digest = hmac.digest(b"bench", name.encode(), "sha256")
        return np.random.default_rng(int.from_bytes(digest, "little"))

    for count in 1, 137, 10_000:
        time(
            f"an Rng of {count} different draws, and its record",
            count,
            "draw",
            lambda count=count: request(count).record,
            NumPy=lambda count=count: normals(seeded("bench").normal, count),
        )
    for name, depth in ("n" * 1000, 1), ("part", 60):
        time(
            f"an Rng's child {depth} deep, with names of {len(name)} bytes",
            1,
            "call",
            partial(child, name, depth),
            NumPy=lambda path=name * depth: seeded(path).normal(),
        )
    full, ours = request(300), randen.Rng.from_seed("bench")
    time("an Rng's full record", 1, "call", lambda: full.record)
    time("an Rng's full record, opened", 1, "call", partial(randen.Rng.replay, full.record))
    time("an Rng's new child", 1, "call", lambda: ours.child(next(names)).normal())
    for case, run, peer in [
        ("normals", partial(ours.normal, n), partial(rng.normal, size=n)),
        ("uniforms", partial(ours.uniform, n), partial(rng.random, n)),
        ("shuffled array", partial(ours.shuffled, x), partial(rng.permutation, x)),
        ("bootstrap", partial(ours.sample, x, n, replace=True), partial(rng.choice, x, n)),
    ]:
        time(f"an Rng's {case}, {n}", n, "value", run, NumPy=peer)


def epoch(size=1_281_167):
    from torch.utils.data import BatchSampler, DistributedSampler

    for batch_size, ranks in ((256, 8), (32, 1)):
        ours = randen.EpochSampler(session, size, batch_size, world_size=ranks)
        theirs = BatchSampler(DistributedSampler(range(size), ranks, 0), batch_size, False)
        case = f"an ImageNet epoch, batches of {batch_size} on one of {ranks} ranks"
        time(case, 1, "epoch", partial(deque, ours, 0), PyTorch=partial(deque, theirs, 0))


def main():
    if PLACE == "epoch":
        return epoch()
    small_calls()
    bulk()
    for name, size in SIZES.items():
        arrays(name, size)
    ten_million()
    for size in (52, 10_007):
        lists(size)
    for size in (52, 10_007, 200_000):
        assign(size)
    one_at_a_time()
    requests()
    if IS_REMOTE:
        stock_stubs()
    else:
        single_calls()
        one_value_of_an_rng()
        rngs_of_other_shapes()
        distributions()


if __name__ == "__main__":
    main()
