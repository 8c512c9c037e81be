"""The Rng and its record. A call is a kind's name, a count and a dict of arguments."""

import hashlib
import math
import struct
from base64 import b64decode, urlsafe_b64encode
from itertools import chain, count, groupby
from types import SimpleNamespace

from tests.support.model import rpcs
from tests.support.model.draw import SEGMENTS_PER_PART, Draw, Reader
from tests.support.model.get_numbers import INTEGER_PARAMETERS, json_name
from tests.support.model.primitives import chacha20_block, field, siphash24, u64
from tests.support.model.session_token import token

# Each kind's parameters, with their defaults. None means that there is none.
OTHER_KINDS = {
    "bytes": {},
    "uuid": {},
    "text": {"length": 32, "alphabet": rpcs.ALPHABET},
    "symbols": {"length": 32, "symbols": None},
    "shuffle": {"size": None},
    "sample": {"population": None},
    "choice": {"population": None},
    "weighted_sample": {"weights": None},
    "weighted_choice": {"weights": None},
}
DISTRIBUTIONS = {
    "integer": {"min": 0, "max": None},
    "uniform": {"min": 0, "max": 1},
    "normal": {"mean": 0, "stddev": 1},
    "exponential": {"rate": 1},
    "bernoulli": {"p": None},
    "lognormal": {"mu": 0, "sigma": 1},
    "gamma": {"shape": None, "scale": 1},
    "beta": {"alpha": None, "beta": None},
    "student_t": {"df": None},
    "weibull": {"shape": None, "scale": 1},
    "pareto": {"shape": None, "scale": 1},
    "laplace": {"location": 0, "scale": 1},
    "gumbel": {"location": 0, "scale": 1},
    "triangular": {"min": None, "mode": None, "max": None},
    "truncated_normal": {"mean": 0, "stddev": 1, "min": -math.inf, "max": math.inf},
    "poisson": {"mean": None},
    "binomial": {"n": None, "p": None},
    "geometric": {"p": None},
    "negative_binomial": {"n": None, "p": None},
    "hypergeometric": {"good": None, "bad": None, "draws": None},
    "zipf": {"exponent": None, "max": 2**63 - 1},
    "discrete_laplace": {"scale": None},
    "discrete_gaussian": {"sigma": None},
    "dirichlet": {"alpha": None},
    "multinomial": {"n": None, "p": None},
    "multivariate_normal": {"mean": None, "covariance": None},
}
IDS = {kind: i for i, kind in chain(enumerate(OTHER_KINDS), enumerate(DISTRIBUTIONS, 16))}
VECTOR_PARAMETERS = {
    "dirichlet": ("alpha",),
    "multinomial": ("p",),
    "multivariate_normal": ("mean", "covariance"),
}
MAX_CONTENTS = 3000


def G(size, key, label, a=b"", b=b""):
    return hashlib.blake2b(key + field(label) + u64(len(a)) + a + b, digest_size=size).digest()


def C(key, nonce, offset=0):
    """Yields the key stream from `offset` on, in pieces."""
    first, skip = divmod(offset, 64)
    yield chacha20_block(key, first, nonce)[skip:]
    for block in count(first + 1):
        yield chacha20_block(key, block, nonce)


def var(n):
    return bytes([n]) if n < 128 else bytes([n % 128 + 128]) + var(n >> 7)


def blob(x):
    return var(len(x)) + x


def base64(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


class RngDraw(Draw):
    """One draw of a name. Whatever the purpose, it has one stream."""

    generator = SimpleNamespace(SEGMENT=65_536)
    part = SEGMENTS_PER_PART * generator.SEGMENT

    def __init__(self, stream_key, number):
        self.stream_key, self.number = stream_key, number

    def reader(self, purpose, offset=0):
        head = next(C(self.stream_key, 0, 16 * self.number))[:16]
        rest = C(self.stream_key, self.number + 1, max(offset - 16, 0))
        return Reader(chain([head[offset:]], rest))


def is_integer(kind, parameter):
    return parameter in ("length", "size", "population", *INTEGER_PARAMETERS.get(kind, ()))


def values(draw, kind, size, arguments, single):
    """The samplers are the API's, so this puts the call as a request."""
    request = {"count": size}
    if kind == "bytes":
        return [draw.reader(kind).read(size).hex()]
    if kind in ("uuid", "text", "symbols"):
        request["uuid" if kind == "uuid" else "text"] = arguments
        return rpcs.get_tokens(draw, request)["tokens"]
    if kind in OTHER_KINDS:
        request |= arguments | {"withReplacement": kind.endswith("choice")}
        return (rpcs.shuffle if kind == "shuffle" else rpcs.sample)(draw, request)["indices"]
    columns = {
        name: value
        for name, value in arguments.items()
        if isinstance(value, list) and name not in VECTOR_PARAMETERS.get(kind, ())
    }
    request[json_name(kind)] = {name: x for name, x in arguments.items() if name not in columns}
    request["each"] = [{"parameter": name, "reals": x} for name, x in columns.items()]
    response = rpcs.get_numbers(draw, request | {"single": single})
    return response.get("integers", response.get("reals"))


def hashed(data):
    return u64(siphash24(bytes(16), data))


def written_argument(kind, parameter, value):
    if parameter in ("alphabet", "symbols"):
        if parameter == "symbols":
            text = b"".join(symbol.encode() + b"\xff" for symbol in value)
        else:
            text = b"" if value == rpcs.ALPHABET else value.encode()
        return var(len(text)) + (text if len(text) <= 256 else hashed(text))
    whole = is_integer(kind, parameter)

    def number(x):
        if whole:
            return var(2 * x if x >= 0 else -2 * x - 1)
        return var(int.from_bytes(struct.pack("<d", x), "big"))

    if not isinstance(value, list):
        return var(0) + number(value)
    if len(value) <= 64:
        return var(len(value) + 1) + b"".join(map(number, value))
    return var(len(value) + 1) + hashed(
        struct.pack(f"<{len(value)}{'q' if whole else 'd'}", *value)
    )


class Name:
    def __init__(self, secret):
        self.node, self.stream_key = secret[:32], secret[32:]
        self.calls = []

    def runs(self):
        """The number of each run's first draw, its call, and its bytes."""
        first, runs = 0, []
        for call, same in groupby(self.calls):
            draws = len(list(same))
            runs.append((first, call, blob(call) + var(draws)))
            first += draws
        return runs

    def term(self, n, x):
        return siphash24(u64(int.from_bytes(self.node[:8], "little") ^ n) + self.node[8:16], x)

    def sum(self, listed):
        terms = [self.term(first, call) for first, call, _ in self.runs()[listed:]]
        return (self.term(len(self.calls), b"") + sum(terms)) % 2**64


def written_contents(names, listed):
    """`listed` has the number of listed runs for each listed path."""
    out = var(len(listed))
    for path, size in listed.items():
        name, runs = names[path], names[path].runs()
        out += blob(path) + var(len(name.calls)) + blob(b"".join(run[2] for run in runs[:size]))
        out += u64(name.sum(size)) if size < len(runs) else b""
    rest = [name for path, name in names.items() if path not in listed]
    out += var(len(rest))
    if rest:
        out += var(sum(len(name.calls) for name in rest))
        out += u64(sum(name.sum(0) for name in rest) % 2**64)
    return out


def abridged(runs):
    used, listed = 30, {}
    for path in runs:
        if used + 22 + len(path) > 1500:
            break
        used += 22 + len(path)
        listed[path] = 0
    turns = list(listed)
    while turns:
        path = turns.pop(0)
        if listed[path] < len(runs[path]):
            size = len(runs[path][listed[path]][2])
            if used + size <= MAX_CONTENTS:
                used += size
                listed[path] += 1
                turns.append(path)
    return listed


def seal(key, token, contents):
    padded = contents + bytes(-len(contents) % 32)
    tag = G(16, key, "tag", token.encode(), padded)
    stream = Reader(C(G(32, key, "cipher", tag), 0)).read(len(padded))
    return base64(tag + bytes(a ^ b for a, b in zip(padded, stream, strict=True)))


class Rng:
    def __init__(self, session, keys=()):
        child = session | {"path": [*session.get("path", []), "randen.rng"]}
        data = rpcs.call("GetBytes", {"session": child, "size": 32}, keys)["data"]
        self.key, self.token = b64decode(data), token(session)
        self.commitment = G(32, self.key, "commitment").hex()
        self.names = {b"": Name(G(64, self.key, "root"))}

    def name(self, parts):
        path = b""
        for part in map(str.encode, parts):
            parent, path = self.names[path], path + blob(part)
            self.names.setdefault(path, Name(G(64, parent.node, "child", part)))
        return self.names[path]

    def draw(self, parts, kind, size, arguments, single=False):
        """Returns a function that gives the values, since they are slow to work out."""
        name, arguments = self.name(parts), (OTHER_KINDS | DISTRIBUTIONS)[kind] | arguments
        draw = RngDraw(name.stream_key, len(name.calls))
        written = (written_argument(kind, *argument) for argument in arguments.items())
        name.calls.append(var(IDS[kind] + 64 * single) + var(size) + b"".join(written))
        return lambda: values(draw, kind, size, arguments, single)

    def contents(self):
        paths = sorted(self.names, key=lambda path: (len(path), path))
        names = {path: self.names[path] for path in paths if self.names[path].calls}
        runs = {path: name.runs() for path, name in names.items()}
        whole = written_contents(names, {path: len(each) for path, each in runs.items()})
        return whole if len(whole) <= MAX_CONTENTS else written_contents(names, abridged(runs))

    def record(self):
        return f"randen-record1.{self.token}.{seal(self.key, self.token, self.contents())}"

    def exported(self, contents=None):
        sealed = seal(self.key, self.token, self.contents() if contents is None else contents)
        return f"randen-secret-record1.{self.token}.{sealed}.{base64(self.key)}"
