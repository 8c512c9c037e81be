"""The contents of stream_v1.json: each step from a session to its bytes."""

import hashlib

from tests.support.model import keys
from tests.support.model.draw import Draw

KEY = bytes(range(32))
PURPOSE = "bytes"


def case(seed, path=(), draw=0, offset=0, size=64, key=None):
    session = {"seed": seed, "path": path, "draw": draw}
    keyed = {}
    if key:
        session["keyId"] = keys.key_id(key)
        keyed = {"key": key.hex(), "key_id": session["keyId"]}
    node = keys.node_key(session, [key])
    return keyed | {
        "seed": seed,
        "path": path,
        "draw": str(draw),
        "offset": str(offset),
        "node_key": node.hex(),
        "first_round_key": keys.round_keys(node)[:16].hex(),
        "draw_key": keys.draw_key(node, PURPOSE, draw).hex(),
        "bytes": Draw(session, [key]).reader(PURPOSE, offset).read(size).hex(),
    }


def stream_vectors():
    million = Draw({"seed": "0"}).reader(PURPOSE).read(1_000_000)
    return {
        "purpose": PURPOSE,
        "cases": [
            case("0"),
            case("0", draw=1),
            case("0", path=[""]),
            case("bug-4711", path=["worker-3", "deck"], draw=7),
            case("grüße 🎲", draw=2**64 - 1),
            case("0", offset=940, size=40),
            case("0", offset=245_740, size=40),
            case("0", offset=2**50 + 3, size=33),
            case("0", key=KEY),
            case("raffle", path=["2027"], offset=245_740, size=40, key=KEY),
        ],
        "sha256_of_first_million_bytes_of_seed_0": hashlib.sha256(million).hexdigest(),
    }
