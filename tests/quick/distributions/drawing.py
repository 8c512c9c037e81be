"""Draws from the daemon into NumPy arrays."""

import os

import numpy as np
from randen.v1 import random_pb2

from tests.support.rpcs import send

# Values a test of fit. A larger number makes every test sharper, and its twin subtler.
SAMPLES = int(os.environ.get("RANDEN_SAMPLES", 2**18))
# Few enough for one call, whatever the distribution.
SLICE = 2**15


def fields_of(name):
    return random_pb2.GetNumbersRequest.DESCRIPTOR.fields_by_name[name].message_type.fields_by_name


def request_for(name, parameters, **fields):
    """A parameter that is an array is given for each value."""
    request = random_pb2.GetNumbersRequest(**fields)
    message = getattr(request, name)
    message.SetInParent()
    for field, value in parameters.items():
        if isinstance(value, np.ndarray):
            kind = "reals" if value.dtype.kind == "f" else "integers"
            request.each.add(parameter=field, **{kind: value.tolist()})
        elif isinstance(value, list):
            getattr(message, field).extend(value)
        else:
            setattr(message, field, value)
    return request


def array_of(response):
    kind = "f" if response.packed.element == random_pb2.Packed.ELEMENT_REAL else "i"
    values = np.frombuffer(response.packed.data, f"<{kind}{response.packed.width}")
    return values.reshape(-1, response.dimension) if response.dimension else values


def draw(daemon, name, parameters, count=SAMPLES, seed="fit", offset=0, **fields):
    """With no seed the values are fresh."""
    pieces = []
    for start in range(0, count, SLICE):
        rows = {
            field: value[start : start + SLICE] if isinstance(value, np.ndarray) else value
            for field, value in parameters.items()
        }
        place = {"session": {"seed": seed}, "offset": offset + start} if seed else {}
        size = min(SLICE, count - start)
        request = request_for(name, rows, count=size, packed=True, **place, **fields)
        pieces.append(array_of(send(daemon, "GetNumbers", request)))
    return np.concatenate(pieces)


def label(name, parameters):
    return f"{name}({','.join(map(str, parameters.values()))})".replace(" ", "")[:70]


def columns_of(rows, repeats=1):
    return {field: np.repeat([row[field] for row in rows], repeats) for field in rows[0]}
