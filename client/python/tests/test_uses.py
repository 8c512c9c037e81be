"""One draw has one use: a session refuses a second call that would share the first one's bits."""

import asyncio
import pickle

import numpy as np
import pytest
import randen

MEANS = np.arange(1.0, 11.0)
PAIRS = {
    "a queue": lambda s, i: s.exponential(1000, rate=[0.8, 1][i]),
    "one value": lambda s, i: s.integer(1, [6, 600][i]),
    "one and many": lambda s, i: s.normal((2, 3), stddev=2) if i else s.normal(),
    "narrow": lambda s, i: s.integers(5, max=9 + i, dtype=np.uint8),
    "columns": lambda s, i: s.poisson(mean=MEANS + (np.arange(10) == 9) * i),
    "a column and a number": lambda s, i: s.poisson(10, mean=[MEANS, 1][i]),
    "an overlap": lambda s, i: s.normal(10, mean=i, offset=9 * i),
    "vectors": lambda s, i: s.dirichlet(alpha=MEANS + i),
    "shuffles": lambda s, i: s.shuffle_indices(9) if i else s.shuffled(range(8)),
    "choices": lambda s, i: s.choice(["abc", "abcd"][i]),
    "weights": lambda s, i: s.sample_indices(10, 2, weights=MEANS**i),
    "replacement": lambda s, i: s.sample("abcd", 2, replace=bool(i)),
    "text": lambda s, i: s.strings(1, length=8 + i),
    "symbols": lambda s, i: s.strings(1, symbols=range(2 + i)),
}


@pytest.mark.parametrize("call", PAIRS.values(), ids=PAIRS)
def test_a_second_use_is_refused(session, call):
    first = call(session, 0)
    with pytest.raises(randen.InvalidArgumentError, match=r"child\(NAME\).*cursor\(\).*\.at\("):
        call(session, 1)
    assert np.array_equal(call(session, 0), first)
    assert np.array_equal(call(session.at(0), 1), call(session.at(0), 1))


def test_common_random_numbers(session):
    slow, fast = (session.at(0).exponential(9, rate=rate) for rate in (1, 2))
    assert np.array_equal(slow, 2 * fast)


def test_slices_prefixes_and_other_kinds_are_one_use(session):
    whole = session.normal(mean=MEANS)
    assert np.array_equal(session.normal(mean=MEANS[3:].tolist(), offset=3), whole[3:])
    assert session.normal(mean=1) == whole[0]
    assert np.array_equal(session.normal(mean=MEANS, dtype="float32"), whole.astype("float32"))
    session.normal(5, mean=-1, offset=10)
    assert session.shuffled("abc") == list(session.shuffled(np.array(list("abc"))))
    assert (
        session.choice("abc", weights=[1, 2, 3]) == session.sample("abc", 2, weights=MEANS[:3])[0]
    )
    session.uniform(), session.permute(3), session.permute(4)


def test_later_slices_are_remembered_too(session):
    for chunk in range(20):
        session.normal(10, offset=10 * chunk)
    for offset in 0, 190:
        with pytest.raises(randen.InvalidArgumentError, match="already"):
            session.normal(10, mean=1, offset=offset)


def test_an_array_that_changes_is_another_use(session):
    means = MEANS.copy()
    session.normal(mean=means)
    means += 1
    with pytest.raises(randen.InvalidArgumentError, match="already"):
        session.normal(mean=means)


def test_a_refused_call_uses_nothing(session):
    with pytest.raises(randen.InvalidArgumentError, match="stddev"):
        session.normal(stddev=-1)
    assert session.normal(stddev=0) == 0


def test_every_way_to_the_same_draw_counts(client, session):
    session.normal()
    with client.batch() as batch:
        refused, other = batch.of(session).normal(mean=1), batch.bytes(1)
    assert len(other.result()) == 1
    for call in (
        refused.result,
        lambda: session.with_timeout(60).normal(mean=1),
        lambda: session.cursor().normal(mean=1),
    ):
        with pytest.raises(randen.InvalidArgumentError, match="already"):
            call()
    assert pickle.dumps(session) == pickle.dumps(client.session(session.token))


def test_awaited_calls(awaited):
    async def queue(session):
        await asyncio.gather(session.exponential(9, rate=0.8), session.exponential(9, rate=1))

    with pytest.raises(randen.InvalidArgumentError, match="already"):
        asyncio.run(queue(awaited.session(seed="p")))


def test_one_draw_of_a_cursor_has_no_cursor(session):
    cursor = session.cursor()
    one = cursor.next()
    for same in one, one.with_timeout(1), pickle.loads(pickle.dumps(one)):
        with pytest.raises(randen.InvalidArgumentError, match=r"next_child\(\)\.cursor"):
            same.cursor()
    assert cursor.position.cursor().bytes(8) == cursor.bytes(8)
