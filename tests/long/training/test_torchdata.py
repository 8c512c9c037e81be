import pytest
import randen
from torchdata.stateful_dataloader import StatefulDataLoader

from tests.long.training.job import (
    BATCH_SIZE,
    DATASET,
    EPOCHS,
    STEPS,
    WHOLE_RUN,
    lists,
    new_sampler,
    stateful_run,
)

# In the first epoch's middle, last step and end, and the same in the second.
STOPS = [1, STEPS - 1, STEPS, STEPS + 2, 2 * STEPS, 2 * STEPS + 1]


def seen(run):
    return [batch for batch, *_ in run if batch]


@pytest.mark.parametrize("sets_epoch", [True, False])
def test_a_loop_that_saves_its_own_epoch_resumes(workers, sets_epoch):
    run = list(stateful_run(sets_epoch=sets_epoch, num_workers=workers))
    assert seen(run) == WHOLE_RUN
    for at in STOPS:
        _, epoch, state = run[at]
        rest = stateful_run(state, epoch, sets_epoch, num_workers=workers)
        assert seen(rest) == seen(run[at + 1 :])


@pytest.mark.parametrize(
    ("batch_size", "options"),
    [
        (BATCH_SIZE, {"persistent_workers": True}),
        (BATCH_SIZE, {"snapshot_every_n_steps": 4}),
        # The workers read a whole epoch of these ahead.
        (3 * BATCH_SIZE, {}),
    ],
)
@pytest.mark.parametrize("sets_epoch", [True, False])
def test_other_loaders_resume(batch_size, options, sets_epoch):
    options = options | {"num_workers": 2, "batch_size": batch_size}
    run = list(stateful_run(sets_epoch=sets_epoch, **options))
    end = len(run) // EPOCHS - 1
    for at in end - 1, end, end + 1:
        _, epoch, state = run[at]
        assert seen(stateful_run(state, epoch, sets_epoch, **options)) == seen(run[at + 1 :])


def test_a_loop_from_the_samplers_epoch_is_exact_or_refused(workers):
    """That epoch is still 0 when the loop begins, since the state is applied at `iter()`."""
    run = list(stateful_run(num_workers=workers))
    for at in STOPS:
        _, epoch, state = run[at]
        rest = stateful_run(state, 0, num_workers=workers)
        # With workers, the state after an epoch is that of its last step.
        if epoch == 0 or (at == STEPS and workers):
            assert seen(rest) == seen(run[at + 1 :])
        else:
            with pytest.raises(randen.InvalidArgumentError, match=r"range\([12], epochs\)"):
                next(rest)


@pytest.mark.parametrize("snapshots", [1, 4])
def test_an_epoch_loader_takes_over_its_checkpoints(guide, workers, snapshots):
    run = list(stateful_run(num_workers=workers, snapshot_every_n_steps=snapshots))
    for at, (_, _, state) in enumerate(run):
        assert lists(batch for batch, _ in guide.train(DATASET, EPOCHS, state)) == seen(
            run[at + 1 :]
        )


def test_a_checkpoint_from_before_the_first_step(workers):
    state = StatefulDataLoader(
        DATASET, batch_sampler=new_sampler(), num_workers=workers
    ).state_dict()
    assert seen(stateful_run(state, num_workers=workers)) == WHOLE_RUN


def test_the_checkpoint_of_another_sampler_is_refused(guide):
    state = StatefulDataLoader(DATASET, batch_size=BATCH_SIZE).state_dict()
    with pytest.raises(randen.InvalidArgumentError, match="needs 'epoch' and 'done'"):
        next(guide.train(DATASET, EPOCHS, state))
