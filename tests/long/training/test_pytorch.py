import multiprocessing
from itertools import islice

import pytest
import randen
import torch
from torch.utils.data import DataLoader

from tests.long.training.job import (
    BATCH_SIZE,
    DATASET,
    EPOCHS,
    RANK,
    RUN,
    SIZE,
    STEPS,
    WHOLE_RUN,
    WORLD_SIZE,
    batches,
    lists,
    new_sampler,
)


def new_loader(**options):
    return randen.EpochLoader(RUN, DATASET, BATCH_SIZE, **options)


def test_the_guides_loop_resumes_after_any_step(guide, workers):
    run = list(guide.train(DATASET, EPOCHS, num_workers=workers))
    assert lists(batch for batch, _ in run) == WHOLE_RUN
    for step in range(STEPS, 2 * STEPS + 1):
        rest = guide.train(DATASET, EPOCHS, run[step - 1][1], num_workers=workers)
        assert lists(batch for batch, _ in rest) == WHOLE_RUN[step:]


def test_the_guides_sampler_has_the_same_batches_and_checkpoints(guide):
    run = list(guide.indices(SIZE, EPOCHS, RANK, WORLD_SIZE))
    assert [batch for batch, _ in run] == WHOLE_RUN
    assert lists(batch for batch, _ in guide.train(DATASET, EPOCHS, run[7][1])) == WHOLE_RUN[8:]
    _, state = list(guide.train(DATASET, EPOCHS))[7]
    assert list(guide.indices(SIZE, EPOCHS, RANK, WORLD_SIZE, state)) == run[8:]


@pytest.mark.parametrize("persistent", [False, True])
def test_a_loader_resumes_after_an_epoch_without_set_epoch(persistent):
    first, second = (new_loader(num_workers=2, persistent_workers=persistent) for _ in range(2))
    before = lists(first)
    second.load_state_dict(first.state_dict())
    assert (second.epoch, len(second)) == (1, STEPS)
    assert before + lists(second) + lists(second) == WHOLE_RUN


def test_a_checkpoint_of_the_last_step_leaves_the_epochs_end_to_do():
    first, second = new_loader(), new_loader()
    lists(islice(first, STEPS))
    second.load_state_dict(first.state_dict())
    assert (second.epoch, lists(second), lists(second)) == (0, [], batches(1))


def test_a_loader_resumes_with_another_batch_size_and_other_ranks():
    first, second = new_loader(), randen.EpochLoader(RUN, DATASET, 5, rank=0, world_size=1)
    lists(islice(first, 2))
    second.load_state_dict(first.state_dict())
    rest = RUN.child("epoch-0").permute(SIZE, offset=2 * BATCH_SIZE * WORLD_SIZE)
    assert torch.cat(list(second)).tolist() == rest.tolist()


def test_a_look_at_the_first_batch_loses_nothing(workers):
    loader = new_loader(num_workers=workers, persistent_workers=workers > 0)
    loader.load_state_dict({"epoch": 1, "done": 3 * BATCH_SIZE * WORLD_SIZE})
    next(iter(loader))
    with pytest.raises(randen.InvalidArgumentError, match=r"loader.set_epoch\(epoch\)"):
        list(loader)
    loader.set_epoch(loader.epoch)
    assert lists(loader) == batches(1)[3:]


def test_persistent_workers_end_with_their_loader():
    others = set(multiprocessing.active_children())
    loader = new_loader(num_workers=1, persistent_workers=True)
    loader.sampler.set_epoch(1)
    assert lists(loader) == batches(1)
    (worker,) = set(multiprocessing.active_children()) - others
    del loader
    worker.join(60)
    assert not worker.is_alive()


def test_refusals(monkeypatch):
    with pytest.raises(TypeError, match="both rank and world_size"):
        new_loader(rank=0)
    with pytest.raises(randen.InvalidArgumentError, match="in_order"):
        new_loader(in_order=False)
    with pytest.raises(randen.InvalidArgumentError, match="ended early"):
        list(new_loader(collate_fn=lambda _: next(iter(()))))
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setattr(torch.distributed, "is_initialized", lambda: False)
    with pytest.raises(randen.InvalidArgumentError, match="no process group"):
        list(new_loader())


def sampled(workers, state=None):
    """A sampler in a plain DataLoader. It yields each batch, and None after each epoch."""
    sampler = new_sampler()
    loader = DataLoader(DATASET, batch_sampler=sampler, num_workers=workers)
    if state:
        sampler.load_state_dict(state)
    for epoch in range(sampler.epoch, EPOCHS):
        sampler.set_epoch(epoch)
        steps = 0
        for steps, batch in enumerate(loader, 1):
            yield batch.tolist(), sampler.state_dict(steps), sampler.state_dict()
        yield None, sampler.state_dict(steps), sampler.state_dict()


def test_a_sampler_resumes_if_it_is_told_the_steps_and_else_refuses(workers):
    run = list(sampled(workers))
    assert [batch for batch, *_ in run if batch] == WHOLE_RUN
    for at in range(STEPS + 1, 2 * STEPS + 2):
        last, told, untold = run[at]
        expected = [batch for batch, *_ in run[at + 1 :] if batch]
        assert [batch for batch, *_ in sampled(workers, told) if batch] == expected
        if last is None and workers == 0:
            assert [batch for batch, *_ in sampled(workers, untold) if batch] == expected
        else:
            with pytest.raises(randen.InvalidArgumentError, match=r"state_dict\(steps\)"):
                next(sampled(workers, untold))


IMAGES = torch.ones(SIZE, 2)


def test_augmentation_is_new_in_each_epoch_and_the_same_in_any_worker(guide):
    alone = guide.augmented(IMAGES)
    before = torch.get_rng_state()
    guide.augment(IMAGES[0], RUN.cursor())
    assert torch.equal(before, torch.get_rng_state())
    expected = lists(alone) + lists(alone)
    values = [value for batch in expected for image in batch for value in image]
    assert len(set(values)) == len(values)

    first, second = (
        guide.augmented(IMAGES, num_workers=n, persistent_workers=True) for n in (2, 1)
    )
    seen = lists(first) + lists(islice(first, 2))
    second.load_state_dict(first.state_dict())
    assert seen + lists(second) == expected


class ReadInBatches:
    def __len__(self):
        return SIZE

    def __getitems__(self, indices):
        return [-index for index in indices]


def test_augmentation_has_the_cursor_that_the_reference_names():
    def augment(sample, draws):
        return sample, draws.bytes(8)

    loader = randen.EpochLoader(RUN, ReadInBatches(), BATCH_SIZE, augment=augment, collate_fn=list)
    loader.set_epoch(2)
    expected = [(-i, RUN.child("epoch-2").child(f"sample-{i}").bytes(8)) for i in batches(2)[0]]
    assert next(iter(loader)) == expected


@pytest.mark.skipif(WORLD_SIZE > 1, reason="each such worker imports PyTorch")
def test_augmentation_in_a_spawned_worker():
    # A worker must unpickle the function. This one shows the sample and its cursor's session.
    options = {"augment": "{} {!r}".format, "collate_fn": list}
    spawned = new_loader(num_workers=1, multiprocessing_context="spawn", **options)
    assert list(spawned) == list(new_loader(**options))
