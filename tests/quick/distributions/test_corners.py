"""At every corner of the stated ranges, values lie in the support and take few rounds."""

import random

import grpc
import numpy as np
import pytest
from randen.v1 import random_pb2

from tests.quick.distributions.drawing import columns_of, draw
from tests.quick.distributions.ranges import CORNERS, corners, support
from tests.support.model.get_numbers import SEEDED, VECTORS
from tests.support.model.seeds import Seed

REPEATS = 500
FLOAT = np.finfo(np.float32)


def test_every_distribution_of_the_api_is_tested():
    oneof = random_pb2.GetNumbersRequest.DESCRIPTOR.oneofs_by_name["distribution"]
    assert {field.name for field in oneof.fields} == CORNERS.keys() | VECTORS.keys()


@pytest.mark.parametrize("name", CORNERS)
def test_values_lie_in_the_support_however_parameters_are_given(daemon, name):
    rows = corners(name)
    together = draw(daemon, name, columns_of(rows, REPEATS), len(rows) * REPEATS)
    for index, (row, values) in enumerate(zip(rows, together.reshape(-1, REPEATS), strict=True)):
        low, high = support(name, row)
        assert low <= values.min().item() and values.max().item() <= high, row
        alone = draw(daemon, name, row, REPEATS, offset=index * REPEATS)
        if name == "integer":
            # Its columns are defined apart from its sequence.
            assert low <= alone.min().item() and alone.max().item() <= high, row
            alone = draw(daemon, name, columns_of([row], REPEATS), REPEATS, offset=index * REPEATS)
        assert alone.tobytes() == values.tobytes(), row


def holds_a_float(low, high):
    near = np.float32(np.clip(low, -FLOAT.max, FLOAT.max))
    return any(low <= float(x) <= high for x in (near, np.nextafter(near, FLOAT.max)))


@pytest.mark.parametrize("name", CORNERS)
def test_singles_are_the_doubles_rounded_within_the_support(daemon, name):
    for row in corners(name):
        doubles, (low, high) = draw(daemon, name, row, 50), support(name, row)
        too_large = any(float(FLOAT.max) < abs(value) < np.inf for value in row.values())
        if doubles.dtype.kind == "i" or too_large or not holds_a_float(low, high):
            with pytest.raises(grpc.RpcError, match="(?s)INVALID_ARGUMENT.*single"):
                draw(daemon, name, row, 50, single=True)
            continue
        singles = draw(daemon, name, row, 50, single=True)
        assert singles.dtype == np.float32
        singles, doubles = singles.astype(float), doubles.clip(-FLOAT.max, FLOAT.max)
        assert low <= singles.min() and singles.max() <= min(high, float(FLOAT.max)), row
        assert (abs(singles - doubles) <= np.maximum(abs(doubles) * 2**-23, 2**-149)).all(), row


@pytest.mark.parametrize("name", SEEDED)
def test_no_corner_takes_many_rounds(name):
    """The model reads the words that the daemon does, and counts them whatever the machine."""
    rng = random.Random(1)
    for row in corners(name):
        seeds = [Seed(rng.getrandbits(64)) for _ in range(20)]
        for seed in seeds:
            SEEDED[name](seed, **row)
        assert np.mean([seed.furthest for seed in seeds]) < 16, row


@pytest.mark.parametrize("name", SEEDED)
def test_the_most_extreme_seeds_stay_in_the_support(name):
    """No draw will ever show these, but they are where a logarithm of 0 would come from."""
    for row in corners(name):
        low, high = support(name, row)
        for word in 0, 2**12 - 1, 2**63 - 1, 2**63, 2**64 - 2**12, 2**64 - 1:
            assert low <= SEEDED[name](Seed(word), **row) <= high, (row, word)
