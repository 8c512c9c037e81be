"""Ties the model's stream, and so the vectors, to eSTREAM's values."""

from itertools import islice

import pytest

from tests.support.model import trivium
from tests.support.model.draw import Draw
from tests.support.model.keys import draw_key


def bits(text):
    return [byte >> i & 1 for byte in bytes.fromhex(text) for i in range(8)]


@pytest.mark.parametrize(
    ("key", "start"),
    [
        ("80000000000000000000", "38EB86FF730D7A9CAF8DF13A4420540D"),
        ("00000000000000000000", "FBE0BF265859051B517A2E4E239FC97F"),
    ],
)
def test_one_bit_version_gives_estreams_values(key, start):
    assert list(islice(trivium.keystream(bits(key), [0] * 80), 128)) == bits(start)


@pytest.mark.parametrize(("segment", "instance"), [(0, 0), (0, 9), (1, 130), (2**40, 255)])
def test_each_bit_of_a_slice_is_a_one_bit_instance(segment, instance):
    draw = Draw({"seed": "0", "generator": "GENERATOR_TRIVIUM"})
    stream = draw.reader("bytes", segment * trivium.SEGMENT).read(200 * trivium.SLICE)
    key, iv = (
        [each >> instance & 1 for each in slices]
        for slices in trivium.seeds(draw_key(draw.node, "trivium bytes", 0), segment)
    )
    alone = list(islice(trivium.keystream(key, iv), 200))
    assert bits(stream.hex())[instance :: trivium.INSTANCES] == alone
