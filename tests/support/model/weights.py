"""Weighted samples, and assignment."""

from bisect import bisect_right
from itertools import accumulate

from tests.support.model.distributions import (
    bits,
    exponential,
    fraction,
    mantissa_and_exponent,
    waiting,
)
from tests.support.model.primitives import H, field, siphash24


def running_sums(weights):
    """Returns a sampler of indices."""
    largest = max(weights)
    sums = list(accumulate(max(weight, 0) / largest for weight in weights))
    return lambda reader: bisect_right(sums, fraction(reader.word()) * sums[-1])


def key(time, weight):
    m, e = mantissa_and_exponent(weight)
    return (bits(time / m) >> 1) + ((1023 - e) << 51)


def race(draw, weights):
    times = draw.sequence("sample", exponential, 0, len(weights))
    runners = [i for i, weight in enumerate(weights) if weight > 0]
    return sorted(runners, key=lambda i: (key(times[i], weights[i]), i))


def assign(draw, arms, units):
    """`arms` holds pairs of a name and a weight. Returns each unit's position in it."""
    secret = draw.reader("assign").read(32)

    def score(unit, name, weight):
        arm_key = H(secret, field("arm") + field(name))[:16]
        return key(waiting(siphash24(arm_key, unit.encode())), weight), name.encode()

    open_arms = [i for i, (_, weight) in enumerate(arms) if weight > 0]
    return [min(open_arms, key=lambda i: score(unit, *arms[i])) for unit in units]


def places(draw, units):
    place_key = H(draw.reader("assign").read(32), field("place"))[:16]
    return [fraction(siphash24(place_key, unit.encode())) * 100 for unit in units]


def assign_by_ranges(draw, ranges, units):
    """Returns the position of the range that holds each unit, or else the number of ranges."""
    by_start = sorted(enumerate(ranges), key=lambda pair: pair[1][0])
    return [
        next((i for i, (start, end) in by_start if start <= place < end), len(ranges))
        for place in places(draw, units)
    ]
