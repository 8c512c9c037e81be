"""The Python client's driver. drivers.py gives the format."""

import sys
from pathlib import Path

import numpy as np
import randen

from tests.quick.clients.drivers import units

ARMS = {"a": 1, "b": 1}


def as_bytes(values):
    if isinstance(values, bytes):
        return values
    if isinstance(values, list):
        return np.array([name == "b" for name in values], "<u8").tobytes()
    return values.tobytes()


def batched(batch, session, job, count):
    match job:
        case "two_assigns":
            return [batch.of(session).assign(units(count), ARMS) for _ in range(2)]
        case "large_batch":
            first, second, third = (batch.of(session.at(draw)) for draw in range(3))
            return [first.bytes(count), second.normal(count), third.bytes(count)]
    draws = [*range(count), 0] if job == "repeating_batch" else range(count)
    return [batch.of(session.at(draw)).bytes(8) for draw in draws]


def draw(client, source, job, count):
    match job:
        case "bytes":
            return source.bytes(count)
        case "normal":
            return source.normal(count)
        case "skipped":
            return source.normal(count, offset=7)
        case "choices":
            return source.sample_indices(3, count, weights=[2, 3, 5], replace=True)
        case "spread":
            return b"".join(source.bytes(1) for _ in range(count))
        case "order":
            return source.shuffle_indices(count)
        case "subset":
            return source.sample_indices(2**40, count)
        case "weighted":
            return source.sample_indices(count, 1, weights=np.ones(count))
        case "uuids":
            return "".join(source.uuids(count)).encode()
        case "each":
            return source.normal(count, mean=np.arange(count, dtype=float))
        case "assign":
            return source.assign(units(count), ARMS)
        case "long_assign":
            return source.assign([unit * 1000 for unit in units(count)], ARMS)
        case "next_child":
            cursor = source.at(count).cursor()
            return cursor.next_child().bytes(8) + cursor.next_child().bytes(8)
        case "child":
            return source.at(count).child("c").bytes(8)
    with client.batch() as batch:
        results = batched(batch, source, job, count)
    return b"".join(as_bytes(each.result()) for each in results)


for line in sys.stdin:
    address, seconds, seed, file, job, count = line.split()
    options = {"grpc.lb_policy_name": "round_robin"} if job == "spread" else {}
    try:
        with randen.Client(address, retry_for=float(seconds), channel_options=options) as client:
            source = client if seed == "-" else client.session(seed=seed)
            Path(file).write_bytes(as_bytes(draw(client, source, job, int(count))))
        print("ok", flush=True)
    except randen.RandenError as error:
        print("error", repr(error), flush=True)
