"""The requests of rpc_ranges_symbols_tokens.json."""

import math

from tests.support.model.draw import BLOCK, Draw
from tests.support.model.session_token import token
from tests.support.model.weights import places
from tests.tools.vectors.rpc_cases import ARMS, LAST, UNITS, around, case, in_every_mode
from tests.tools.vectors.token_cases import EXPORTED, KEYED, SEEDED, SESSIONS

TRIVIUM = SEEDED | {"generator": "GENERATOR_TRIVIUM"}


def arms(*ranges):
    """A `from` of 0 is left out, as the JSON mapping has it."""
    return [
        {"name": name, "range": ({"from": start} if start else {}) | {"to": end}}
        for name, start, end in ranges
    ]


def range_cases():
    ramp = arms(("holdout", 0, 10), ("control", 10, 60), ("green", 60, 100))
    yield from in_every_mode("Assign", "ranges", units=UNITS, arms=ramp)
    yield case("Trivium, ranges", "Assign", TRIVIUM, units=UNITS, arms=ramp)
    layouts = {
        "ranges reversed": ramp[::-1],
        "ranges with gaps": arms(("a", 12.5, 40), ("b", 70, 95.25)),
        "two ranges of one arm": arms(("a", 0, 25), ("b", 25, 50), ("a", 75, 100)),
        "one range of everything": arms(("all", 0, 100)),
        "empty ranges": arms(("a", 0, 0), ("b", 0, 50), ("c", 50, 50), ("d", 100, 100)),
        "a hundred ranges": arms(*((f"arm {n}", n, n + 1) for n in range(100))),
    }
    for name, layout in layouts.items():
        yield case(name, "Assign", units=UNITS, arms=layout)
    yield case("ranges, no units", "Assign", arms=ramp)
    lengths = ["u" * n for n in (1, *around(8), *around(16), *around(256))] + ["grüße 🎲"]
    yield case("ranges, units of many lengths", "Assign", units=lengths, arms=ramp)
    # These pin a place to its last bit.
    (place,) = places(Draw(SEEDED), UNITS[:1])
    after = math.nextafter(place, 100)
    edges = {
        "a range of one place": arms(("a", 0, place), ("b", place, after), ("c", after, 100)),
        "a gap of one place": arms(("a", 0, place), ("c", after, 100)),
    }
    for name, layout in edges.items():
        yield case(name, "Assign", units=UNITS[:4], arms=layout)


def symbol_cases():
    fruit = {"length": 6, "symbols": ["🍎", "🍐", "❤\ufe0f"]}
    yield from in_every_mode("GetTokens", "symbols", count=2, text=fruit)
    yield case("Trivium, symbols", "GetTokens", TRIVIUM, count=2, text=fruit)
    yield case("symbols across a block", "GetTokens", offset=BLOCK // 6, count=2, text=fruit)
    yield case("symbols, default length", "GetTokens", text={"symbols": ["0", "1"]})
    lists = {
        "code points": list("aé€🎲"),
        "words": ["correct ", "horse ", "battery ", "staple "],
        "joined and combined": ["👩\u200d🚀", "e\u0301", "é", "🇩🇪"],
        "1 and 64 bytes": ["a", "b" * 64],
        "300 numbers": [f"{n}," for n in range(300)],
    }
    for name, symbols in lists.items():
        yield case(f"symbols, {name}", "GetTokens", count=3, text={"length": 9, "symbols": symbols})


def token_cases():
    for name, session in (SESSIONS | {"Trivium": TRIVIUM}).items():
        yield case(f"by token, {name}", "GetBytes", {"token": token(session)}, size=16)
    for mode, session in ("seeded", SEEDED), ("keyed", KEYED), ("exported", EXPORTED):
        for name, further in (
            ("a child", {"path": ["deck"]}),
            ("a draw", {"draw": str(LAST)}),
            ("a child's draw", {"path": ["deck", ""], "draw": "7"}),
        ):
            named = {"token": token(session)} | further
            yield case(f"by token, {name}, {mode}", "GetBytes", named, size=16)
    keyed = {"token": token(KEYED)}
    yield case("by token, to 64 parts", "GetBytes", keyed | {"path": ["x"] * 63}, size=16)
    yield case("by token", "StreamBytes", keyed, size=48)
    yield case("by token", "Shuffle", keyed, size=10)
    yield case("by token", "Permute", keyed, size=10)
    yield case("by token", "Sample", keyed, population=49, count=6)
    yield case("by token", "GetNumbers", keyed, count=6, normal={})
    yield case("by token", "GetTokens", keyed, count=2, uuid={})
    yield case("by token", "Assign", keyed, units=UNITS, arms=ARMS)
    sessions = keyed, keyed | {"draw": "1"}, KEYED | {"draw": "2"}
    draws = [{"getBytes": {"session": each, "size": "8"}} for each in sessions]
    yield {"name": "Batch: by token", "rpc": "Batch", "request": {"draws": draws}}


def range_symbol_and_token_cases():
    return [*range_cases(), *symbol_cases(), *token_cases()]
