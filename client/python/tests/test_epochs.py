import json
import pickle
from itertools import islice, product

import pytest
import randen


def ranks(session, size, batch_size, world_size, state=None, **options):
    samplers = [
        randen.EpochSampler(session, size, batch_size, rank, world_size, **options)
        for rank in range(world_size)
    ]
    for sampler in samplers if state else ():
        sampler.load_state_dict(json.loads(json.dumps(state)))
    return samplers


def train(samplers, steps=None):
    """The indices in the order of the steps. Every rank must have a batch, and of the same size."""
    indices = []
    for batches in islice(zip(*samplers, strict=True), steps):
        (length,) = set(map(len, batches))
        assert length > 0
        indices += [index for batch in batches for index in batch]
    return indices


def order(session, epoch, size):
    return session.child(f"epoch-{epoch}").permute(size).tolist()


SHAPES = [
    (1030, 32, 4),
    (200_003, 1000, 3),
    (150_000, 40_000, 2),
    *product((0, 1, 7, 12), (1, 3), (1, 4)),
]


@pytest.mark.parametrize(("size", "batch_size", "world_size"), SHAPES)
def test_every_rank_takes_the_same_steps(session, size, batch_size, world_size):
    expected, stride = order(session, 0, size), batch_size * world_size
    padded = ranks(session, size, batch_size, world_size)
    dropped = ranks(session, size, batch_size, world_size, drop_last=True)
    assert (len(padded[-1]), len(dropped[-1])) == (-(-size // stride), size // stride)
    assert train(padded) == (expected * world_size)[: size + -size % world_size]
    assert train(dropped) == expected[: size - size % stride]


def test_a_run_resumes_with_other_ranks(session):
    first = ranks(session, 1003, 16, 8)
    for sampler in first:
        sampler.set_epoch(5)
    before = train(first, steps=3)
    assert first[0].state_dict(3) == first[7].state_dict(3)

    second = ranks(session, 1003, 50, 3, first[0].state_dict(3))
    for sampler in second:
        sampler.set_epoch(sampler.epoch)
    assert (before + train(second))[:1003] == order(session, 5, 1003)
    second[0].set_epoch(6)
    assert next(iter(second[0])) == order(session, 6, 1003)[:50]


def test_epochs_move_on_by_themselves_until_one_is_set(session):
    sampler = randen.EpochSampler(session, 20, 20)
    assert [*sampler, *sampler] == [order(session, 0, 20), order(session, 1, 20)]
    assert list(pickle.loads(pickle.dumps(sampler))) == [order(session, 2, 20)]
    sampler.set_epoch(7)
    assert [*sampler, *sampler] == [order(session, 7, 20)] * 2


def test_a_loop_that_counts_its_steps_gets_new_epochs(session):
    counted, exhausted = (randen.EpochSampler(session, 50, 8) for _ in range(2))
    for sampler in (counted, exhausted):
        sampler.load_state_dict({"epoch": 2, "done": 16})
    for _ in range(3):
        expected = list(exhausted)
        batches = iter(counted)
        assert [next(batches) for _ in expected] == expected
        assert len(counted) == len(exhausted)


def test_a_checkpoint_behind_a_reader_that_has_finished(session):
    sampler = randen.EpochSampler(session, 20, 4)
    batches = list(sampler)
    (resumed,) = ranks(session, 20, 4, 1, sampler.state_dict(steps=3))
    assert list(resumed) == batches[3:]


def test_a_vast_epoch(session):
    sampler = randen.EpochSampler(session, 2 * 10**15, 4, rank=5, world_size=8)
    sampler.load_state_dict({"epoch": 3, "done": 10**15})
    expected = session.child("epoch-3").permute(2 * 10**15, offset=10**15 + 20, count=4)
    assert next(iter(sampler)) == expected.tolist()


def test_refusals(session):
    state = randen.EpochSampler(session, 20, 4).state_dict()
    for call, message in (
        (lambda: ranks(session, 21, 4, 1, state), "another size"),
        (lambda: ranks(session.child("other"), 20, 4, 1, state), "another order"),
        (lambda: randen.EpochSampler(session, 20, 4, rank=1), "rank is 1"),
        (lambda: randen.EpochSampler(session, 20, 0), "batch_size is 0"),
        (lambda: randen.EpochSampler(session.at(1), 20, 4), "next_child"),
        (lambda: randen.EpochSampler(session, 20, 4).state_dict(steps=1), "steps is 1"),
        (lambda: ranks(session, 20, 4, 1, {"model": 1}), "needs 'epoch' and 'done'"),
    ):
        with pytest.raises(randen.InvalidArgumentError, match=message):
            call()


# The rest make the calls that the frameworks make. tests/long/training runs the real ones.


def test_the_length_is_that_of_a_whole_epoch(session):
    for done in 8, 24:
        (sampler,) = ranks(session, 24, 4, 1, {"epoch": 1, "done": done})
        assert len(sampler) == 6


def test_a_checkpoint_after_a_pass_begins_the_next_epoch(session):
    sampler = randen.EpochSampler(session, 24, 4)
    list(sampler)
    for state in sampler.state_dict(), sampler.state_dict(steps=6):
        assert train(ranks(session, 24, 4, 1, state)) == order(session, 1, 24)


def test_batches_that_may_have_been_read_ahead_are_not_taken_as_done(session):
    sampler = randen.EpochSampler(session, 24, 4)
    list(islice(sampler, 2))
    state = sampler.state_dict()
    with pytest.raises(randen.InvalidArgumentError, match=r"state_dict\(steps\)"):
        train(ranks(session, 24, 4, 1, state))
    vouched_for = {**state, "done": state["read"]}
    assert train(ranks(session, 24, 4, 1, vouched_for)) == order(session, 0, 24)[8:]


def test_workers_exhaust_a_pass_before_the_loop_does(session):
    sampler = randen.EpochSampler(session, 24, 4)
    iter(sampler)
    list(sampler)
    (resumed,) = ranks(session, 24, 4, 1, sampler.state_dict())
    with pytest.raises(randen.InvalidArgumentError, match=r"state_dict\(steps\)"):
        list(resumed)
    resumed.set_epoch(1)
    assert train([resumed]) == order(session, 1, 24)


def test_an_epoch_before_the_checkpoints_is_refused(session):
    state = {"epoch": 2, "done": 8}
    (sampler,) = ranks(session, 24, 4, 1, state)
    with pytest.raises(randen.InvalidArgumentError, match="checkpoint is in epoch 2"):
        sampler.set_epoch(0)

    sampler = randen.EpochSampler(session, 24, 4)
    sampler.set_epoch(0)
    sampler.load_state_dict(state)
    with pytest.raises(randen.InvalidArgumentError, match=r"range\(2, epochs\)"):
        list(sampler)


def test_a_run_rolls_back_to_an_earlier_checkpoint(session):
    sampler = randen.EpochSampler(session, 24, 4)
    sampler.set_epoch(5)
    next(iter(sampler))
    sampler.load_state_dict({"epoch": 3, "done": 8})
    assert train([sampler]) == order(session, 3, 24)[8:]


@pytest.mark.parametrize(("epoch", "done"), [(1, 8), (2, 0)])
def test_torchdata_loads_its_checkpoint_after_set_epoch(session, epoch, done):
    first, second = (randen.EpochSampler(session, 24, 4) for _ in range(2))
    first.set_epoch(1)
    batches = iter(first)
    list(islice(batches, 2 if epoch == 1 else 6))
    second.set_epoch(epoch)
    second.load_state_dict(first.state_dict())
    resumed = iter(second)
    resumed.load_state_dict(batches.state_dict())
    assert train([resumed]) == order(session, epoch, 24)[done:]


def test_lightning_and_accelerate_are_sent_to_the_loader(session):
    sampler = randen.EpochSampler(session, 24, 4)
    for call in (
        lambda: sampler.sampler.set_epoch(0),
        lambda: type(sampler)(sampler, batch_size=4, drop_last=False),
    ):
        with pytest.raises(randen.InvalidArgumentError, match=r"randen.EpochLoader\(session"):
            call()


def test_a_checkpoint_of_1_1_0(client):
    state = {"epoch": 1, "done": 16, "size": 21, "order": "4f40ba506c9c9494"}
    (sampler,) = ranks(client.session(seed="imagenet-run-7"), 21, 4, 1, state)
    assert [*sampler, next(iter(sampler))] == [[18, 6, 12, 17], [19], [12, 14, 19, 16]]
