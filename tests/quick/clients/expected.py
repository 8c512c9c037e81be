"""What each job gives for the seed "demo", from small unary calls."""

import functools

import numpy as np
from randen.v1 import random_pb2

from tests.quick.clients.drivers import units


def _reply(daemon, rpc, path=(), draw=0, **fields):
    session = {"seed": "demo", "path": list(path), "draw": draw}
    request = getattr(random_pb2, f"{rpc}Request")(session=session, **fields)
    return getattr(daemon.stub, rpc)(request, timeout=120)


def bytes_at(daemon, size, offset=0, **where):
    return _reply(daemon, "GetBytes", size=size, offset=offset, **where).data


def _words(daemon, rpc, **fields):
    packed = _reply(daemon, rpc, packed=True, **fields).packed
    return np.frombuffer(packed.data, f"<u{packed.width}").astype("<u8").tobytes()


def _slice(daemon, job, total, draw, offset, count):
    span = {"draw": draw, "offset": offset, "count": count}
    match job:
        case "bytes":
            return bytes_at(daemon, count, offset, draw=draw)
        case "normal":
            return _words(daemon, "GetNumbers", normal={}, **span)
        case "skipped":
            return _slice(daemon, "normal", total, draw, offset + 7, count)
        case "choices":
            return _words(daemon, "Sample", weights=[2, 3, 5], with_replacement=True, **span)
        case "each":
            noise = np.frombuffer(_slice(daemon, "normal", total, draw, offset, count), "<f8")
            return (np.arange(offset, offset + count) + noise).tobytes()
        case "order":
            return _words(daemon, "Shuffle", size=total, **span)
        case "subset":
            return _words(daemon, "Sample", population=2**40, **span)
        case "uuids":
            return "".join(_reply(daemon, "GetTokens", uuid={}, **span).tokens).encode()
        case "assign" | "long_assign":
            arms = [{"name": name, "weight": 1} for name in "ab"]
            times = 1000 if job == "long_assign" else 1
            sent = [unit * times for unit in units(total)[offset : offset + count]]
            return _words(daemon, "Assign", arms=arms, units=sent)
    raise ValueError(job)


@functools.cache
def expected(daemon, job, total, draw=0):
    step = 1000 if job == "long_assign" else 100_000
    return b"".join(
        _slice(daemon, job, total, draw, offset, min(step, total - offset))
        for offset in range(0, total, step)
    )


def same(got, want):
    """Keeps pytest from comparing megabytes for its report."""
    return got == want


def is_an_order(values, count):
    return np.array_equal(np.sort(np.frombuffer(values, "<u8")), np.arange(count))


def all_differ(values, count):
    words = np.sort(np.frombuffer(values, "<u8"))
    return len(words) == count and bool(np.all(words[1:] != words[:-1]))
