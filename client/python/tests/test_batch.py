import pytest
import randen

from client.python.tests.stand_in import StandIn


@pytest.fixture
def proxy(daemon):
    with StandIn(daemon) as running:
        yield running


@pytest.fixture
def batch(proxy):
    return randen.Client(proxy.address, retry_for=120).batch()


def test_one_round_trip(batch, proxy, session):
    with batch:
        nonce = batch.bytes(16)
        deck = batch.of(session.child("deck")).shuffled(range(52))
        arm = batch.of(session).arm("user", {"a": 1, "b": 1})
        order = batch.of(session).permute(9)
        with pytest.raises(RuntimeError, match="not been sent"):
            nonce.result()
    assert proxy.methods() == ["Batch"]
    assert (len(nonce.result()), nonce.token) == (16, None)
    assert deck.result() == session.child("deck").shuffled(range(52))
    assert deck.token == session.child("deck").token
    assert arm.result() == session.arm("user", {"a": 1, "b": 1})
    assert order.result().tolist() == session.permute(9).tolist()


def test_a_refused_draw_fails_alone(batch, client):
    unknown = client.session(seed="p", key_id="0" * 16)
    with batch:
        good, bad = batch.bytes(1), batch.normal(1, stddev=-1)
        small, large = batch.of(unknown).bytes(1), batch.of(unknown.at(1)).bytes(5_000_000)
    assert len(good.result()) == 1
    with pytest.raises(randen.InvalidArgumentError, match="stddev"):
        bad.result()
    for pending in (small, large):
        with pytest.raises(randen.UnknownKeyError):
            pending.result()


def test_the_same_draw_twice(batch, session):
    batch.of(session).bytes(1)
    with pytest.raises(randen.InvalidArgumentError, match="already has"):
        batch.of(session).normal(1)


def test_more_draws_than_one_call_takes(batch, proxy, session):
    with batch:
        draws = batch.of(session.cursor())
        results = [draws.bytes(4) for _ in range(10_003)]
    assert proxy.methods() == ["Batch", "Batch"]
    for draw in (0, 9_999, 10_000, 10_002):
        assert results[draw].result() == session.at(draw).bytes(4)


def test_more_bytes_than_one_reply_holds(batch, proxy, session):
    sizes = [400_000] * 12 + [5_000_000, 1]
    with batch:
        results = [batch.of(session.at(i)).bytes(size) for i, size in enumerate(sizes)]
    assert proxy.methods().count("Batch") == 2
    for i, size in enumerate(sizes):
        assert results[i].result() == session.at(i).bytes(size)


def test_more_work_than_one_call_may_take(batch, proxy, session):
    with batch:
        draws = batch.of(session.cursor())
        results = [draws.bytes(1, offset=1) for _ in range(3_000)]
    assert len(proxy.seen) > 1
    assert results[-1].result() == session.at(2_999).bytes(1, offset=1)


def test_items_are_those_at_the_time_of_the_call(batch):
    items = [1, 2, 3]
    with batch:
        shuffled, sampled = batch.shuffled(items), batch.sample(items, 3)
        items[:] = [7, 8, 9]
    assert sorted(shuffled.result()) == sorted(sampled.result()) == [1, 2, 3]


def test_nothing_is_sent_when_empty_or_after_an_exception(batch, proxy):
    batch.send()
    with pytest.raises(KeyError), batch:
        batch.bytes(1)
        raise KeyError
    assert proxy.seen == []


def test_a_failed_send_shows_in_each_result(tmp_path):
    batch = randen.Client(f"unix:{tmp_path}/absent", timeout=0.05).batch()
    pending, _ = batch.bytes(1), batch.bytes(1)
    for call in (batch.send, pending.result):
        with pytest.raises(randen.DeadlineExceededError):
            call()
