"""Puts the Rng's vectors to probe.cc, in the terms of core/rng/c_api.h."""

import struct

from tests.long.cross.questions import spell

DEFAULT, INTEGER, REAL, INTEGERS, REALS, TEXT = range(6)
TEXT_KINDS = "uuid", "text", "symbols"


def joined(texts):
    return b"".join(text.encode() + b"\xff" for text in texts)


def number_argument(value):
    """Returns a RandenArgument's type and size, and its words. Integers come as strings."""
    if value is None:
        return [DEFAULT, 0, []]
    is_array = isinstance(value, list)
    numbers = value if is_array else [value]
    if isinstance(numbers[0], str):
        return [INTEGERS if is_array else INTEGER, len(numbers), list(map(int, numbers))]
    return [REALS if is_array else REAL, len(numbers), list(map(float, numbers))]


def text_argument(value):
    text = joined(value) if isinstance(value, list) else value.encode()
    words = [int.from_bytes(text[i : i + 8], "little") for i in range(0, len(text), 8)]
    return [TEXT, len(text), words]


def question(case):
    values = [case["token"], bytes.fromhex(case["rng_key"]), len(case["steps"])]
    for step in case["steps"]:
        arguments = step["arguments"]
        values += [step["name"], step["id"], step["count"], step.get("repeat", 1), len(arguments)]
        for index, value in enumerate(arguments):
            is_letters = step["kind"] in TEXT_KINDS and index == 1 and value is not None
            values += text_argument(value) if is_letters else number_argument(value)
    return " ".join(["rng", *map(spell, values)]) + "\n"


def values_of(step):
    if step["kind"] == "bytes":
        return bytes.fromhex("".join(step["values"]))
    if step["kind"] in TEXT_KINDS:
        return joined(step["values"])
    real = "<f" if step.get("single") else "<d"
    return b"".join(
        struct.pack("<q", int(value)) if isinstance(value, str) else struct.pack(real, value)
        for value in step["values"]
    )


def answer(case):
    """Returns the line that the probe should print."""
    return (b"".join(map(values_of, case["steps"])) + case["exported"].encode()).hex()
