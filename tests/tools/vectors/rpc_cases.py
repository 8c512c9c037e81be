"""The requests of rpc_v1.json: every RPC, each side of every boundary, and the rare paths."""

import sys
from base64 import b64encode
from itertools import count

from tests.support.model import distributions, trivium
from tests.support.model.draw import BLOCK, PART, Draw
from tests.support.model.orders import PERMUTE_LIMIT, SHUFFLE_LIMIT
from tests.support.model.randen_stream import SEGMENT
from tests.tools.vectors.token_cases import EXPORTED, KEYED, SEEDED, SESSIONS

LAST = 2**64 - 1
LARGEST = sys.float_info.max
ITEMS = [b64encode(item).decode() for item in (b"ace", b"", b"\xff\0", b"king", b"ace", b"ten")]
ARMS = [{"name": "control", "weight": 2.0}, {"name": "blue", "weight": 1.0}]
UNITS = [f"user-{n}" for n in range(16)]


def case(name, rpc, session=SEEDED, **fields):
    """Integers become strings and false goes, as the JSON mapping has it."""
    request = {"session": session} | {
        field: str(value) if type(value) is int and field != "chunkSize" else value
        for field, value in fields.items()
        if value is not False and (field, value) != ("offset", 0)
    }
    return {"name": f"{rpc}: {name}", "rpc": rpc, "request": request}


def around(n):
    return n - 1, n, n + 1


def in_every_mode(rpc, name, **fields):
    for mode, session in ("seeded", SEEDED), ("keyed", KEYED), ("exported", EXPORTED):
        yield case(f"{name}, {mode}", rpc, session, **fields)


def byte_cases():
    for name, session in SESSIONS.items():
        yield case(name, "GetBytes", session, size=16)
    for size in 0, 1, *around(960):
        yield case(f"size {size}", "GetBytes", size=size)
    for offset in 1, *around(960), *around(SEGMENT), PART - 1, 2**32 * SEGMENT - 1, LAST - 20:
        yield case(f"offset {offset}", "GetBytes", size=20, offset=offset)
    yield from in_every_mode("StreamBytes", "48 bytes", size=48)
    for chunk in 1, 7, 99, 100, 101:
        yield case(f"chunks of {chunk}", "StreamBytes", size=100, offset=900, chunkSize=chunk)


def order_cases():
    for rpc, limit in ("Shuffle", SHUFFLE_LIMIT), ("Permute", PERMUTE_LIMIT):
        yield from in_every_mode(rpc, "10 indices", size=10)
        for size in 0, 1, 2, 3, 6, 7, 8, 52:
            yield case(f"size {size}", rpc, size=size)
        for size in *around(limit), *around(2**20), *around(2**32), 2**53 + 1, 2**63 + 1, LAST:
            yield case(f"start of {size}", rpc, size=size, count=5)
        for size in 1003, limit, limit + 1, LAST:
            yield case(f"end of {size}", rpc, size=size, offset=size - 5)
        yield case("empty slice", rpc, size=10, offset=10)
    # A word rolls one die fewer from each of these sizes on.
    for size in 2**10, 2**12, 2**15:
        for each in around(size):
            yield case(f"dice at {each}", "Shuffle", size=each, count=14)
    yield case("items", "Shuffle", items=ITEMS)
    yield case("slice of items", "Shuffle", items=ITEMS, offset=2, count=3)
    yield case("draw 2^53+1", "Shuffle", SESSIONS["draw 2^53+1"], size=10)


def sample_cases():
    for replace in False, True:
        kind = "with replacement" if replace else "without replacement"

        def sample(name, replace=replace, kind=kind, **fields):
            return case(f"{name}, {kind}", "Sample", withReplacement=replace, **fields)

        yield from in_every_mode("Sample", kind, population=49, count=6, withReplacement=replace)
        yield sample("0 of nothing", population=0, count=0)
        yield sample("1 of 1", population=1, count=1)
        yield sample("all 9", population=9, count=9)
        for n in *around(2**20), *around(2**30), *around(2**32), 2**63 + 1, LAST:
            yield sample(f"population {n}", population=n, count=6)
        yield sample("across a block", population=10**12, offset=BLOCK - 3, count=6)
        yield sample("items", items=ITEMS, count=4)
        yield sample("weighted items", items=ITEMS, weights=[1.0, 2, 0, 4, 0.5, 3], count=4)
        yield sample("300 weights", weights=[n % 7 for n in range(300)], offset=200, count=12)
        for weights in [0.2, 0.3, 0.5], [LARGEST] * 3, [5e-324, 1e-323, 5e-324], [1e-300, 1, 1e300]:
            yield sample(f"weights {weights}", weights=weights, count=3)
    yield case(
        "weights across a block",
        "Sample",
        weights=[2, 3, 5],
        offset=BLOCK - 6,
        count=12,
        withReplacement=True,
    )
    for n in SHUFFLE_LIMIT + PERMUTE_LIMIT, SHUFFLE_LIMIT + PERMUTE_LIMIT + 1:
        yield case(f"past a million of {n}", "Sample", population=n, offset=999_996, count=8)


def first_offset(purpose, sampler, wanted):
    """Finds the first value of the seeded session for which `wanted(value, words read)` holds."""
    for block in count():
        reader = Draw(SEEDED).reader(purpose, block * PART)
        for index in range(BLOCK):
            start = reader.used
            if wanted(sampler(reader), (reader.used - start) // 8):
                return block * BLOCK + index


def rare_number_cases():
    paths = [("uniform", distributions.unit, "tiny", lambda x, words: words > 1)]
    for name in "normal", "exponential":
        z = getattr(distributions, name)
        paths += [
            (name, z, "wedge accepted", lambda x, words, z=z: words == 2 and abs(x) < z.R),
            (name, z, "wedge rejected", lambda x, words, z=z: words == 3 and abs(x) < z.R),
            (name, z, "tail", lambda x, words, z=z: abs(x) > z.R),
        ]
    for name, sampler, path, wanted in paths:
        offset = first_offset(name, sampler, wanted)
        yield case(f"{name}, {path}", "GetNumbers", offset=offset, count=3, **{name: {}})
    # With these, the first 32 bits of the first value equal those of p.
    digit = Draw(SEEDED).reader("bernoulli").half()
    for rest in 0, 2**-20, 1 - 2**-20:
        p = (digit + rest) / 2**32
        yield case(f"bernoulli, tie at {p}", "GetNumbers", count=12, bernoulli={"p": p})


def number_cases():
    plain = {"integer": {"min": "1", "max": "6"}, "bernoulli": {"p": 0.3}}
    for name in "integer", "uniform", "normal", "exponential", "bernoulli":
        distribution = {name: plain.get(name, {})}
        yield from in_every_mode("GetNumbers", name, count=6, **distribution)
        yield case(f"{name}, default count", "GetNumbers", **distribution)
        for offset in BLOCK - 3, BLOCK, BLOCK + 1, 2**40 * BLOCK // 16:
            yield case(f"{name} at {offset}", "GetNumbers", offset=offset, count=6, **distribution)
    yield case("no values", "GetNumbers", count=0, normal={})
    bounds = [{"max": str(n - 1)} for n in (1, 2, 2**31 + 1, *around(2**32), 2**53 + 2, 2**63)]
    bounds += [{"min": str(-(2**63)), "max": str(top)} for top in (0, 2**62 - 1, 2**63 - 1)]
    parameters = {
        "integer": [*bounds, {"min": "5", "max": "5"}, {"min": "-9", "max": "-3"}],
        "uniform": [
            {"min": -2.5, "max": 7.1},
            {"min": -1.0, "max": 0.0},
            {"min": 1.0, "max": 1 + 2**-52},
            {"min": 1e16, "max": 1e16 + 6},
            {"max": 2e-323},
            {"min": -LARGEST, "max": LARGEST},
        ],
        "normal": [
            {"mean": 100.0, "stddev": 15.1},
            {"mean": 3.0, "stddev": 0.0},
            {"stddev": 1e300},
        ],
        "exponential": [{"rate": rate} for rate in (3.0, 1e-300, 1e300)],
        "bernoulli": [{"p": p} for p in (0.0, 5e-324, 0.5, 1.0)],
    }
    for name, choices in parameters.items():
        for each in choices:
            label = " ".join(f"{field} {value}" for field, value in each.items())
            yield case(f"{name}, {label}", "GetNumbers", count=8, **{name: each})
    yield from rare_number_cases()


def token_cases():
    for kind in "text", "uuid":
        yield from in_every_mode("GetTokens", kind, count=2, **{kind: {}})
        yield case(f"{kind}, default count", "GetTokens", **{kind: {}})
        yield case(f"{kind}, far off", "GetTokens", offset=2**40, count=2, **{kind: {}})
    for alphabet in "01", "ba", "aé€🎲":
        yield case(alphabet, "GetTokens", count=3, text={"length": 9, "alphabet": alphabet})
    yield case("one letter each", "GetTokens", count=5, text={"length": 1})
    yield case("text across a block", "GetTokens", offset=BLOCK // 7, count=2, text={"length": 7})
    yield case("uuid across a segment", "GetTokens", offset=SEGMENT // 16 - 1, count=2, uuid={})


def assign_cases():
    yield from in_every_mode("Assign", "two arms", units=UNITS, arms=ARMS)
    yield case("arms reversed", "Assign", units=UNITS, arms=ARMS[::-1])
    yield case("no units", "Assign", arms=ARMS)
    lengths = ["u" * n for n in (1, *around(8), *around(16), *around(256))] + ["grüße 🎲"]
    for weights in [1], [0, 1, 0, 1], [LARGEST] * 2, [5e-324, 1e-323], list(range(1, 20)):
        arms = [{"name": f"arm {n}", "weight": weight} for n, weight in enumerate(weights)]
        units = lengths if len(weights) > 4 else UNITS
        yield case(f"weights {weights[:4]}", "Assign", units=units, arms=arms)


def trivium_cases():
    session = SEEDED | {"generator": "GENERATOR_TRIVIUM"}

    def switched(name, rpc, **fields):
        return case(f"Trivium, {name}", rpc, session, **fields)

    for offset in 0, 1, *around(512), trivium.SEGMENT - 1, trivium.SEGMENT, LAST - 40:
        yield switched(f"offset {offset}", "GetBytes", size=40, offset=offset)
    yield case("Trivium, child", "GetBytes", session | {"path": ["deck"], "draw": "7"}, size=16)
    yield switched("chunks of 7", "StreamBytes", size=100, offset=460, chunkSize=7)
    for rpc in "Shuffle", "Permute":
        yield switched("size 52", rpc, size=52)
        yield switched("start of 2^40", rpc, size=2**40, count=5)
    for replace in False, True:
        options = {"count": 3, "withReplacement": replace}
        yield switched(f"population, replacement {replace}", "Sample", population=49, **options)
        yield switched(f"weights, replacement {replace}", "Sample", weights=[2, 3, 5], **options)
    large = SHUFFLE_LIMIT + PERMUTE_LIMIT + 1
    yield switched("past a million", "Sample", population=large, offset=999_996, count=8)
    plain = {"integer": {"max": "999"}, "bernoulli": {"p": 0.3}}
    for name in "integer", "uniform", "normal", "exponential", "bernoulli":
        distribution = {name: plain.get(name, {})}
        yield switched(name, "GetNumbers", offset=BLOCK - 3, count=6, **distribution)
    for kind in "text", "uuid":
        yield switched(kind, "GetTokens", count=2, **{kind: {}})
    yield switched("two arms", "Assign", units=UNITS, arms=ARMS)
    draws = [{"getBytes": {"session": each, "size": "8"}} for each in (SEEDED, session)]
    yield {"name": "Batch: both generators", "rpc": "Batch", "request": {"draws": draws}}


def batch_cases():
    def draw(rpc, number, **fields):
        session = KEYED | ({"draw": str(number)} if number else {})
        return {rpc[0].lower() + rpc[1:]: case("", rpc, session, **fields)["request"]}

    every_kind = [
        draw("GetBytes", 0, size=8),
        draw("Shuffle", 1, items=ITEMS),
        draw("Sample", 2, population=49, count=6),
        draw("GetNumbers", 3, count=2, normal={}),
        draw("GetTokens", 4, uuid={}),
        draw("Permute", 0, size=10**9, count=3),
        draw("Assign", 0, units=UNITS[:4], arms=ARMS),
    ]
    modes = [{"getBytes": {"session": each, "size": "8"}} for each in (SEEDED, KEYED)]
    modes.append({"getBytes": {"session": SESSIONS["exported child"], "size": "8"}})
    for name, draws in ("every kind", every_kind), ("every mode", modes):
        yield {"name": f"Batch: {name}", "rpc": "Batch", "request": {"draws": draws}}


def rpc_cases():
    groups = byte_cases, order_cases, sample_cases, number_cases, token_cases, assign_cases
    return [each for group in (*groups, trivium_cases, batch_cases) for each in group()]
