"""Each RPC's session result. Requests and responses are dicts in the proto's JSON form."""

import string
import uuid
from base64 import b64encode

from tests.support.model import orders, weights
from tests.support.model.distributions import below
from tests.support.model.draw import Draw
from tests.support.model.get_numbers import get_numbers
from tests.support.model.session_token import kind_of, spelled_out

ALPHABET = string.digits + string.ascii_uppercase + string.ascii_lowercase


def positions_of(request, end=None):
    """The slice asked for. With no count it runs to `end`, or else holds one element."""
    offset = int(request.get("offset", 0))
    return range(offset, offset + int(request.get("count", 1 if end is None else end - offset)))


def sequence(draw, request, purpose, sampler):
    positions = positions_of(request)
    return draw.sequence(purpose, sampler, positions.start, len(positions))


def decimal(numbers):
    return list(map(str, numbers))


def get_bytes(draw, request):
    data = draw.reader("bytes", int(request.get("offset", 0))).read(int(request["size"]))
    return {"data": b64encode(data).decode()}


def shuffle(draw, request):
    items = request.get("items", [])
    n = int(request.get("size", len(items)))
    order = orders.order(draw.reader("shuffle"), n, orders.SHUFFLE_LIMIT, positions_of(request, n))
    return {"items": [items[i] for i in order]} if items else {"indices": decimal(order)}


def permute(draw, request):
    n = int(request["size"])
    reader, positions = draw.reader(f"permute {n}"), positions_of(request, n)
    return {"indices": decimal(orders.order(reader, n, orders.PERMUTE_LIMIT, positions))}


def sample(draw, request):
    items, weighted = request.get("items", []), request.get("weights", [])
    n, positions = int(request.get("population", len(items or weighted))), positions_of(request)
    if request.get("withReplacement"):
        sampler = weights.running_sums(weighted) if weighted else lambda reader: below(reader, n)
        indices = sequence(draw, request, "sample", sampler)
    elif weighted:
        indices = weights.race(draw, weighted)[positions.start : positions.stop]
    else:
        indices = orders.subset(draw, n, positions)
    return {"indices": decimal(indices), "items": [items[i] for i in indices if items]}


def get_tokens(draw, request):
    positions = positions_of(request)
    if "uuid" in request:
        reader = draw.reader("uuid", 16 * positions.start)
        return {"tokens": [str(uuid.UUID(bytes=reader.read(16), version=4)) for _ in positions]}
    text = request["text"]
    length, alphabet = text.get("length", 32), text.get("symbols") or text.get("alphabet", ALPHABET)
    letters = draw.sequence(
        "text",
        lambda reader: alphabet[below(reader, len(alphabet))],
        positions.start * length,
        len(positions) * length,
    )
    return {"tokens": ["".join(letters[i : i + length]) for i in range(0, len(letters), length)]}


def assign(draw, request):
    arms, units = request["arms"], request.get("units", [])
    if "range" in arms[0]:
        ranges = [(arm["range"].get("from", 0), arm["range"]["to"]) for arm in arms]
        return {"indices": decimal(weights.assign_by_ranges(draw, ranges, units))}
    pairs = [(arm["name"], arm["weight"]) for arm in arms]
    return {"indices": decimal(weights.assign(draw, pairs, units))}


RPCS = {
    "GetBytes": get_bytes,
    "StreamBytes": get_bytes,
    "Shuffle": shuffle,
    "Permute": permute,
    "Sample": sample,
    "GetNumbers": get_numbers,
    "GetTokens": get_tokens,
    "Assign": assign,
}


def call(rpc, request, keys=()):
    """Returns the response of a daemon that holds `keys`, with StreamBytes' chunks joined."""
    if rpc == "Batch":
        results = [
            {name: call(name[0].upper() + name[1:], single, keys) for name, single in draw.items()}
            for draw in request.get("draws", [])
        ]
        return {"results": results} if results else {}
    session = spelled_out(request["session"])
    mode = "MODE_SEEDED" if kind_of(session) == "seed" else "MODE_KEYED"
    response = RPCS[rpc](Draw(session, keys), request)
    return {"mode": mode} | {name: value for name, value in response.items() if value}
