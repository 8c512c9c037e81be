"""Rounding to 32-bit reals."""

import math
import struct

from tests.support.model.functions import clamp

LEAST, LARGEST = 2.0**-149, (2 - 2**-23) * 2.0**127


def nearest(x):
    return struct.unpack("f", struct.pack("f", clamp(x, -LARGEST, LARGEST)))[0]


def at_least(x):
    """The least float that is not below x. A zero is +0."""
    near = nearest(x)
    if near < x:
        (bits,) = struct.unpack("i", struct.pack("f", near))
        (near,) = struct.unpack("f", struct.pack("i", bits - 1 if bits < 0 else bits + 1))
    return near + 0.0


def ends_of(name, parameters):
    match name:
        case "uniform":
            return parameters.get("min", 0.0), math.nextafter(parameters.get("max", 1.0), -math.inf)
        case "triangular" | "truncated_normal":
            return parameters.get("min", -math.inf), parameters.get("max", math.inf)
        case "pareto":
            return parameters.get("scale", 1.0), math.inf
    return -math.inf, math.inf


def rounded(x, name, parameters):
    low, high = ends_of(name, parameters)
    near = nearest(x) or math.copysign(LEAST if x else 0.0, x)
    return clamp(near, at_least(low), -at_least(-high))
