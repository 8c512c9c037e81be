import base64
import copy
import json
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from randen_engine import BitGenerator

from tests.support.model.draw import GENERATORS, Reader
from tests.support.model.keys import node_key

KEY = bytes(range(32))
KINDS = [np.random.Generator, np.random.RandomState]


def words(key, generator="GENERATOR_RANDEN", offset=0):
    return Reader(GENERATORS[generator].chunks(key, "numpy", 0, offset))


@pytest.mark.parametrize("generator", GENERATORS)
def test_reads_the_local_stream(generator):
    """Reading 20 bytes a round puts each kind of word across the end of the buffer."""
    bits, expected = BitGenerator(KEY, "TRIVIUM" in generator), words(KEY, generator)
    rng = np.random.Generator(bits)
    for _ in range(1700):
        assert rng.integers(2**32, dtype=np.uint32) == expected.half()
        assert bits.random_raw() == expected.word()
        assert rng.random() == (expected.word() >> 11) / 2**53
    assert bits.state["state"]["offset"] == expected.used


def test_a_state_may_lie_anywhere_in_the_stream():
    bits = BitGenerator(KEY)
    state = bits.state
    state["state"]["offset"] = 2**62 + 4
    bits.state = state
    assert bits.random_raw() == words(KEY, offset=2**62 + 4).word()


@pytest.mark.parametrize("key", [KEY, None])
def test_a_state_restores_through_json_and_reaches_existing_generators(key):
    rng, other = np.random.Generator(BitGenerator(key, True)), np.random.Generator(BitGenerator())
    rng.random(3, np.float32)
    other.random()
    other.bit_generator.state = json.loads(json.dumps(rng.bit_generator.state))
    assert other.bytes(40_000) == rng.bytes(40_000)


def test_a_bad_state_is_refused_and_changes_nothing():
    bits = BitGenerator(KEY)
    good = bits.state
    with pytest.raises(ValueError, match="for a randen generator"):
        bits.state = np.random.PCG64().state
    for change in [{"key": "00"}, {"key": "zz" * 32}, {"offset": -1}, {"fresh": "no"}]:
        with pytest.raises(ValueError):
            bits.state = good | {"state": good["state"] | change}
    with pytest.raises(TypeError, match="only once"):
        bits.__init__(KEY)
    assert bits.state == good


@pytest.mark.parametrize("kind", KINDS)
def test_copies_of_a_sessions_generator_go_on_from_the_same_place(kind):
    rng = kind(BitGenerator(KEY))
    rng.normal(size=3)
    copies = [pickle.loads(pickle.dumps(rng)), copy.deepcopy(rng)]
    assert [each.bytes(16) for each in copies] == [rng.bytes(16)] * 2


@pytest.mark.parametrize("kind", KINDS)
def test_a_fresh_generator_repeats_in_a_deep_copy_but_not_in_a_pickle(kind):
    bits = BitGenerator()
    rng = kind(bits)
    rng.bytes(4)
    pickled, twin = pickle.dumps(rng), copy.deepcopy(rng)
    assert bits.state["state"]["key"].encode() not in pickled
    drawn = [each.bytes(16) for each in (rng, pickle.loads(pickled), pickle.loads(pickled))]
    assert len(set(drawn)) == 3
    assert twin.bytes(16) == drawn[0]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("key, different", [(KEY, 1), (None, 3)])
@pytest.mark.parametrize(
    "use",
    [lambda rng: rng, copy.deepcopy, lambda rng: rng.spawn(1)[0]],
    ids=["it", "copy", "child"],
)
def test_only_a_sessions_generator_repeats_after_a_fork(key, different, use):
    rng = np.random.Generator(BitGenerator(key))
    rng.bytes(4)
    source, sink = os.pipe()
    for _ in range(2):
        if (child := os.fork()) == 0:
            try:
                os.write(sink, use(rng).bytes(16))
            finally:
                os._exit(0)
        os.waitpid(child, 0)
    os.close(sink)
    drawn = [os.read(source, 16), os.read(source, 16), use(rng).bytes(16)]
    os.close(source)
    assert all(drawn) and len(set(drawn)) == different


@pytest.mark.parametrize("generator", GENERATORS)
def test_spawned_generators_are_children_in_the_key_tree(generator):
    bits = BitGenerator(KEY, "TRIVIUM" in generator)
    first, second = bits.spawn(2)
    # As SciPy spawns, and from a pickle, which remembers how many there were.
    third = type(bits)(pickle.loads(pickle.dumps(bits))._seed_seq.spawn(1)[0])
    for child, numbers in [(first, [0]), (second, [1]), (third, [2]), (second.spawn(1)[0], [1, 0])]:
        path = [f"randen.spawn.{number}" for number in numbers]
        key = node_key({"exported": base64.b64encode(KEY).decode(), "path": path})
        assert child.random_raw() == words(key, generator).word()


def test_seeds_pass_to_and_from_numpys_own_generators():
    ours = [BitGenerator(seed).random_raw() for seed in (5, np.random.SeedSequence(5), 6)]
    assert ours[0] == ours[1] != ours[2]
    theirs = [np.random.PCG64(BitGenerator(key).seed_seq).random_raw() for key in (KEY, KEY, None)]
    assert theirs[0] == theirs[1] != theirs[2]


def test_threads_that_share_a_generator_share_out_its_words():
    rng = np.random.Generator(BitGenerator(KEY))
    with ThreadPoolExecutor(4) as pool:
        shared = np.concatenate(list(pool.map(rng.random, [20_000] * 20)))
    alone = np.random.Generator(BitGenerator(KEY)).random(len(shared))
    np.testing.assert_array_equal(np.sort(shared), np.sort(alone))
