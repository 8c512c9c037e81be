"""Sessions of every shape, and texts that a reader of tokens must refuse."""

from tests.support.model.keys import export, key_id
from tests.support.model.session_token import join_fields, seal, token
from tests.tools.vectors.stream_cases import KEY

SEEDED = {"seed": "0"}
KEYED = {"seed": "raffle", "keyId": key_id(KEY), "path": ["2027"]}
EXPORTED = export(KEYED, [KEY])

SESSIONS = {
    "seeded": SEEDED,
    "keyed": KEYED,
    "exported": EXPORTED,
    "keyed child": KEYED | {"path": ["2027", "deck"], "draw": "7"},
    "exported child": EXPORTED | {"path": ["deck"], "draw": "7"},
    "draw 1": SEEDED | {"draw": "1"},
    "draw 2^53": SEEDED | {"draw": str(2**53)},
    "draw 2^53+1": SEEDED | {"draw": str(2**53 + 1)},
    "draw 2^64-1": SEEDED | {"draw": str(2**64 - 1)},
    "empty part": SEEDED | {"path": [""]},
    "path ab, c": SEEDED | {"path": ["ab", "c"]},
    "path a, bc": SEEDED | {"path": ["a", "bc"]},
    "64 parts": SEEDED | {"path": ["x"] * 64},
    "seed with a NUL": {"seed": "a\0"},
    "seed of 1024 bytes": {"seed": "s" * 1024},
    "not ASCII": {"seed": "grüße 🎲", "path": ["é", "e\u0301", "a b/c.d"]},
}


def tokens():
    trivium = {"seed": "0", "path": ["deck"], "generator": "GENERATOR_TRIVIUM"}
    return [{"session": each, "token": token(each)} for each in [*SESSIONS.values(), trivium]]


def forged(kind="seed", generator=b"", key=b"", root=b"0", draw=b"0", path=(), tail=b""):
    """A token with a right checksum, whatever it holds."""
    return seal(f"randen1.{kind}.", join_fields([generator, key, root, draw, *path]) + tail)


def bad_tokens():
    good = token(KEYED)
    short = token({"seed": "00"})  # Its last character has four unused bits.
    return [
        "",
        "raffle",
        "randen1.seed.",
        good[:-1],
        good[:-4],
        good + "A",
        good.upper(),
        good[:30] + " " + good[30:],
        good[:30] + ("B" if good[30] == "A" else "A") + good[31:],
        good.replace("keyed", "seed"),
        short + "==",
        short[:-1] + chr(ord(short[-1]) + 1),
        seal("randen2.seed.", join_fields([b"", b"", b"0", b"0"])),
        seal("randen1.seed.", join_fields([b"", b"", b"0"])),
        forged(kind="other"),
        forged(kind="keyed"),
        forged(key=bytes(8)),
        forged(kind="keyed", key=bytes(7)),
        forged(kind="secret", root=bytes(31)),
        forged(kind="secret", root=bytes(32), key=bytes(8)),
        forged(kind="secret", root=bytes(32), generator=b"trivium"),
        forged(kind="keyed", key=bytes(8), generator=b"trivium"),
        forged(generator=b"randen"),
        forged(root=b""),
        forged(root=b"\xff"),
        forged(root=b"s" * 1025),
        *(forged(draw=draw) for draw in (b"", b"01", b"+1", b"-1", b" 1", b"%d" % 2**64)),
        forged(path=[b"\xed\xa0\x80"]),
        forged(path=[b""] * 65),
        forged(tail=b"\1"),
        forged(tail=b"\2\0x"),
    ]
