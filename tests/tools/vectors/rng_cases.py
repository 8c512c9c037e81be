"""The Rng's vectors. The file's `about` says how to run them."""

from base64 import b64encode

from tests.support.model.keys import key_id
from tests.support.model.rng import (
    DISTRIBUTIONS,
    IDS,
    OTHER_KINDS,
    Rng,
    base64,
    blob,
    is_integer,
    var,
)
from tests.tools.vectors.stream_cases import KEY

ABOUT = [
    "cases: open an Rng from `token` and `rng_key`, and also from `seed` if there is one. Make "
    "each step `repeat` times, or once; the last time gives `values`. Then check `commitment`, "
    "`record` and `exported`, and replay `exported` with the same steps.",
    "A step draws `count` values of `kind` under the children in `name`. `id` is the kind's "
    "number, which is 64 more if `single`. `arguments` are in the kind's order, and null is the "
    "default. Integers are strings, reals are numbers, bytes are one value in hex, and vectors are "
    "flat.",
    "divergences: replay the `exported` of `case`, with `remove` of its steps replaced by `insert` "
    'at index `at`. The first error comes at step `fails_at` of the result, or at the "finish", '
    "and its message has each of `mentions`.",
    "bad_records: a replay refuses each, with a message that has `mentions`.",
    "same_records: each is the first case's `exported`, as somebody saved it.",
]
KEYED = {"seed": "request-81", "keyId": key_id(KEY)}


def step(kind, count=1, name=(), repeat=1, single=False, **arguments):
    return {
        "name": list(name),
        "kind": kind,
        "count": count,
        "arguments": arguments,
        "single": single,
        "repeat": repeat,
    }


def die(name=(), sides=6, repeat=1):
    return step("integer", name=name, repeat=repeat, min=1, max=sides)


REQUEST = [
    die(),
    step("uniform"),
    step("shuffle", 5, ["deck"], size=5),
    step("uuid"),
    step("bernoulli", name=["flags", "beta"], p=0.25),
    die(["deck"], repeat=3),
    step("normal", mean=100, stddev=15),
]
NUMBERS = [
    step("integer", 3, max=9),
    step("integer", 9, min=-(2**63), max=2**63 - 1),
    step("integer", 40, min=-5, max=2**31),
    step("uniform", 3, min=-0.0, max=1e300),
    step("normal", 3),
    step("exponential", 3, rate=0.1),
    step("bernoulli", 8, p=0.5),
    step("lognormal", 2, mu=1, sigma=0.5),
    step("gamma", 2, shape=0.5),
    step("beta", 2, alpha=2, beta=5),
    step("student_t", 2, df=3),
    step("weibull", 2, shape=1.5, scale=2),
    step("pareto", 2, shape=3),
    step("laplace", 2, location=-1),
    step("gumbel", 2, scale=2),
    step("triangular", 2, min=0, mode=1, max=4),
    step("truncated_normal", 2, min=1),
    step("poisson", 3, mean=4),
    step("binomial", 3, n=1000, p=0.3),
    step("geometric", 3, p=0.1),
    step("negative_binomial", 3, n=2.5, p=0.3),
    step("hypergeometric", 3, good=30, bad=70, draws=10),
    step("zipf", 3, exponent=1.5),
    step("discrete_laplace", 3, scale=10),
    step("discrete_gaussian", 3, sigma=10),
    step("dirichlet", 2, alpha=[0.5, 1, 4]),
    step("multinomial", 2, n=20, p=[0.2, 0.3, 0.5]),
    step("multivariate_normal", 2, mean=[0, 1], covariance=[1, 0.5, 0.5, 2]),
    step("normal", 0),
]
OTHERS = [
    *(step("bytes", size) for size in (0, 1, 15, 16, 17, 80, 81, 300)),
    step("uuid", 3),
    step("text"),
    step("text", 2, length=5, alphabet="äöü€🎲"),
    step("text", length=4, alphabet="".join(map(chr, range(0x4E00, 0x4E00 + 86)))),
    step("symbols", 2, length=3, symbols=["yes", "no", "🇩🇪"]),
    *(step("shuffle", size, size=size) for size in (0, 1, 52)),
    step("sample", 6, population=49),
    step("sample", 3, population=10**12),
    step("choice", population=3),
    step("choice", 5, population=2**53 - 1),
    step("weighted_sample", 3, weights=[1, 0, 2.5, 4]),
    *(step("weighted_choice", 4, weights=list(range(size))) for size in (3, 64, 65)),
]
COLUMNS = [
    step("integer", 3, min=1, max=[6, 2**31, 2**62 + 2**61]),
    step("integer", 65, max=list(range(65))),
    step("bernoulli", 3, p=[0, 0.5, 1]),
    step("normal", 3, mean=[0, 10, 100]),
    step("poisson", 3, mean=[0.5, 50, 5e6]),
    step("uniform", 3, single=True),
    step("gamma", single=True, shape=2),
    step("shuffle", 4, size=10**7),
]
NAMES = [
    [""],
    ["a/b"],
    ["a", "b"],
    ["ab"],
    ["", ""],
    ["é🎲"],
    ['"\n\u202e'],
    ["x" * 200],
    ["a"] * 64,
]
VARIED_LOOP = [step("uniform", max=1 + i / 7) for i in range(240)]

CASES = {
    "a request": (KEYED, REQUEST),
    "from a seed": ({"seed": "demo"}, REQUEST),
    "of a child session": (KEYED | {"path": ["2027", "é"]}, [die()]),
    "of an exported session": ({"exported": b64encode(bytes(range(32))).decode()}, [die()]),
    "no draws": (KEYED, []),
    "every distribution": ({"seed": "numbers"}, NUMBERS),
    "bytes, texts and orders": ({"seed": "others"}, OTHERS),
    "columns, 32-bit reals and part of an order": ({"seed": "columns"}, COLUMNS),
    "names": ({"seed": "names"}, [die(name) for name in NAMES * 2]),
    "a loop": (KEYED, [die(repeat=20_000), step("uuid")]),
    "a loop whose calls vary": (KEYED, [*VARIED_LOOP, die(["after"]), die(["after"], 8)]),
    "many names": (KEYED, [die([f"user-{i}"]) for i in range(200)]),
}

# The case, the splice, where it fails, and what the message mentions.
DIVERGENCES = {
    "another argument": (
        *("a request", 0, 1, [die(sides=8)], 0),
        ["draw 1 of (root)", "integer(min=1, max=6)", "integer(min=1, max=8)"],
    ),
    "an added draw": (
        *("a request", 3, 0, [step("text", length=8)], 3),
        ["draw 3 of (root)", "uuid()", "text(length=8)"],
    ),
    "a removed draw": (
        *("a request", 2, 1, [], 4),
        ['draw 1 of "deck"', "shuffle(size=5)", "integer(min=1, max=6)"],
    ),
    "a new name": (
        *("a request", 1, 0, [die(["flags", "new"])], 1),
        ['draw 1 of "flags"/"new"', "no such draw"],
    ),
    "one draw too many": ("a loop", 2, 0, [die()], 2, ["draw 20002 of (root)", "no such draw"]),
    "a shorter loop": ("a loop", 0, 1, [die(repeat=19_999)], 1, ["draw 20000 of", "uuid()"]),
    "draws remain": (
        *("a request", 6, 1, [], "finish"),
        ["draw 4 of (root)", "normal(mean=100, stddev=15)"],
    ),
    "a hashed argument": (
        *("bytes, texts and orders", len(OTHERS) - 1, 1),
        *([step("weighted_choice", 4, weights=[1] * 65)], len(OTHERS) - 1, ["65 entries"]),
    ),
    "an unlisted call": ("a loop whose calls vary", 235, 1, [die()], 239, ["to 240 of (root)"]),
    "an unlisted call is missing": (
        *("a loop whose calls vary", 235, 1, [], "finish"),
        ["239 of 240"],
    ),
    "an unlisted name": ("many names", 150, 1, [die(["user-999"])], 199, ["no room to list"]),
    "an unlisted name is missing": ("many names", 150, 1, [], "finish", ["no room to list"]),
}


def as_json(each, values=None):
    def typed(parameter, value):
        if value is None or not is_integer(each["kind"], parameter):
            return value
        return list(map(str, value)) if isinstance(value, list) else str(value)

    parameters = (OTHER_KINDS | DISTRIBUTIONS)[each["kind"]]
    out = {
        "name": each["name"],
        "kind": each["kind"],
        "id": IDS[each["kind"]] + 64 * each["single"],
        "count": each["count"],
        "arguments": [typed(name, each["arguments"].get(name)) for name in parameters],
    }
    out |= {"single": True} if each["single"] else {}
    out |= {"repeat": each["repeat"]} if each["repeat"] > 1 else {}
    return out if values is None else out | {"values": values}


def case(name, session, steps):
    rng, made = Rng(session, [KEY]), []
    for each in steps:
        for _ in range(each["repeat"]):
            values = rng.draw(*map(each.get, ("name", "kind", "count", "arguments", "single")))
        made.append(as_json(each, values()))
    seed = {"seed": session["seed"]} if list(session) == ["seed"] else {}
    opening = {"name": name, **seed, "token": rng.token, "rng_key": rng.key.hex()}
    ending = {"commitment": rng.commitment, "record": rng.record(), "exported": rng.exported()}
    return opening | {"steps": made} | ending


def bad_records(good):
    prefix, *token, sealed, key = good["exported"].split(".")
    token, rng = ".".join(token), Rng(KEYED, [KEY])

    def changed(text, at):
        return text[:at] + ("B" if text[at] == "A" else "A") + text[at + 1 :]

    def sealed_name(path=b"", draws=1, call=b"\x01\x01", repeat=b"\x01"):
        return blob(path) + var(draws) + blob(blob(call) + repeat)

    # Its seal is right, but for another key than the one that its token gives.
    forged = Rng({"seed": "s"})
    forged.key = rng.key
    malformed = {
        "an unknown kind": b"\x01" + sealed_name(call=b"\x0f\x01") + b"\0",
        "a call without its arguments": b"\x01" + sealed_name(call=b"\x10\x01") + b"\0",
        "a run of no draws": b"\x01" + sealed_name(repeat=b"\0") + b"\0",
        "more listed draws than draws": b"\x01" + sealed_name(repeat=b"\x02") + b"\0",
        "a number that is too long": b"\x01" + sealed_name(repeat=b"\x81\0") + b"\0",
        "a name that is not UTF-8": b"\x01" + sealed_name(blob(b"\xff")) + b"\0",
        "too many draws": b"\x01" + sealed_name(draws=2**59 + 1, repeat=var(2**59 + 1)) + b"\0",
        "a name twice": b"\x02" + sealed_name() * 2 + b"\0",
        "more names than there are": var(2**60),
        "padding that is not zero": b"\0\0\x01",
    }
    bad = [
        ("empty", " \n", "empty"),
        ("a token", token, "token, not a record"),
        ("not exported", good["record"], "record export"),
        ("in quotes", f'"{good["exported"]}"', "other text"),
        ("with the rest of its line", good["exported"] + " status=500", "other text"),
        ("broken over two lines", f"{prefix}.{token}.\n{sealed}.{key}", "one line"),
        ("a later version", f"randen-secret-record2.{token}.{sealed}.{key}", "version"),
        ("without its key", f"{prefix}.{token}.{sealed}", "cut short"),
        ("cut in its key", good["exported"][:-1], "cut short"),
        ("cut in its contents", f"{prefix}.{token}.{sealed[:-3]}.{key}", "cut short"),
        ("cut at a block", f"{prefix}.{token}.{sealed[:64]}.{key}", "seal is broken"),
        ("a changed tag", f"{prefix}.{token}.{changed(sealed, 3)}.{key}", "seal is broken"),
        ("changed contents", f"{prefix}.{token}.{changed(sealed, 40)}.{key}", "seal is broken"),
        ("a changed token", f"{prefix}.{changed(token, 30)}.{sealed}.{key}", "checksum"),
        ("another token", f"{prefix}.{Rng({'seed': 's'}).token}.{sealed}.{key}", "seal is broken"),
        ("another key", f"{prefix}.{token}.{sealed}.{base64(bytes(32))}", "seal is broken"),
        ("a key that a seed's token doesn't give", forged.exported(), "seal is broken"),
        ("spare bits in base64", good["exported"][:-1] + chr(ord(key[-1]) + 1), "changed"),
        *((name, rng.exported(contents), "malformed") for name, contents in malformed.items()),
    ]
    return [{"name": name, "record": text, "mentions": why} for name, text, why in bad]


def rng_vectors():
    cases = [case(name, *each) for name, each in CASES.items()]
    divergences = [
        {"name": name, "case": of, "at": at, "remove": remove, "insert": list(map(as_json, insert))}
        | {"fails_at": fails_at, "mentions": mentions}
        for name, (of, at, remove, insert, fails_at, mentions) in DIVERGENCES.items()
    ]
    exported = cases[0]["exported"]
    return {
        "about": ABOUT,
        "key": KEY.hex(),
        "cases": cases,
        "divergences": divergences,
        "bad_records": bad_records(cases[0]),
        "same_records": [f"{exported}\n", f"\ufeff{exported}\r\n", f" \t{exported} "],
    }
