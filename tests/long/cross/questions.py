"""Writes values as words that questions.h reads."""

import struct

from randen.v1 import random_pb2


def spell(value):
    if isinstance(value, list):
        return " ".join([str(len(value)), *map(spell, value)])
    if isinstance(value, str):
        value = value.encode()
    if isinstance(value, bytes):
        return "x" + value.hex()
    if isinstance(value, float):
        return str(int.from_bytes(struct.pack("<d", value), "little"))
    return str(value % 2**64)


def numbers_question(name, arguments):
    """Returns the values that name a distribution. An argument is a number or a list of them."""
    values = [name]
    for field in random_pb2.GetNumbersRequest.DESCRIPTOR.fields_by_name[name].message_type.fields:
        number = float if field.type == field.TYPE_DOUBLE else int
        match arguments.get(field.name):
            case None:
                values += [field.name, "default"]
            case list(array):
                values += [field.name, "array", list(map(number, array))]
            case argument:
                values += [field.name, "number", number(argument)]
    return values
