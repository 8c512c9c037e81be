"""`numpy` and `reservoir`, which go on in this process whoever gave them their key."""

import asyncio
import pickle

import numpy as np
import pytest
import randen

from tests.support.programs import randen as cli

pytest.importorskip("randen_engine")


@pytest.mark.parametrize("generator", ["randen", "trivium"])
def test_reservoir_is_the_clis_sample(client, awaited, generator):
    session = client.session(seed="demo", generator=generator).at(3)
    lines = "".join(f"{number}\n" for number in range(1, 1001)).encode()
    expected = list(
        map(int, cli("--session", session.token, "sample", "-n", 5, input=lines).stdout.split())
    )
    for items in (range(1, 1001), iter(range(1, 1001)), np.arange(1, 1001)):
        assert list(session.reservoir(items, 5)) == expected
    assert asyncio.run(awaited.session(session.token).reservoir(range(1, 1001), 5)) == expected
    assert session.cursor().reservoir(range(1, 1001), 2) == expected[:2]


def test_reservoir_reads_containers_as_sample_does(session):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"n": range(9)}, index=range(9, 0, -1))
    assert session.reservoir(frame, 3).n.tolist() == session.reservoir(range(9), 3)
    rows = np.eye(3)
    assert not np.shares_memory(session.at(1).reservoir(rows, 3), rows)
    with pytest.raises(TypeError, match=r"sorted\(items\)"):
        session.reservoir({"a", "b"}, 1)
    with pytest.raises(TypeError, match="NumPy, pandas, Arrow or Polars"):
        session.reservoir(type("AnotherLibrarysTable", (), {"shape": (2, 2)})(), 1)
    with pytest.raises(randen.InvalidArgumentError, match="count 3 is more than the 2 items"):
        session.reservoir(iter("ab"), 3)


def test_a_fresh_reservoir(client):
    assert client.reservoir(range(10**4), 9) != client.reservoir(range(10**4), 9)


def test_a_sessions_generator_is_the_same_everywhere(session, awaited):
    generator = session.numpy()
    assert type(generator) is np.random.Generator
    expected = generator.random(5).tolist()
    elsewhere = randen.Client.in_process().session(session.token)
    for other in (elsewhere.numpy(), asyncio.run(awaited.session(session.token).numpy())):
        assert other.random(5).tolist() == expected
    assert pickle.loads(pickle.dumps(generator)).random() == generator.random()


def test_each_draw_has_its_own_generator(client, session):
    cursor = session.cursor()
    values = [cursor.numpy().random() for _ in range(2)]
    assert values == [session.at(draw).numpy().random() for draw in range(2)]
    assert len({*values, client.numpy().random(), client.numpy().random()}) == 4
