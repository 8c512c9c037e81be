import pytest
import randen
from accelerate import Accelerator, skip_first_batches
from accelerate.utils import DataLoaderConfiguration
from torch.utils.data import DataLoader

from tests.long.training.job import (
    BATCH_SIZE,
    DATASET,
    EPOCHS,
    RUN,
    STEPS,
    WHOLE_RUN,
    WORLD_SIZE,
    barrier,
    batches,
    lists,
    new_sampler,
)


def new_accelerator(**options):
    accelerator = Accelerator(cpu=True, dataloader_config=DataLoaderConfiguration(**options))
    assert accelerator.num_processes == WORLD_SIZE
    return accelerator


def test_the_guides_loop_resumes(guide, workers, folder):
    accelerator, seen = new_accelerator(), []
    for batch in guide.accelerated(accelerator, DATASET, EPOCHS, num_workers=workers):
        seen.append(batch.tolist())
        accelerator.save_state(folder / str(len(seen)))
    assert seen == WHOLE_RUN
    barrier()
    for step in 2, STEPS, 2 * STEPS - 1, 2 * STEPS, 2 * STEPS + 1:
        saved = folder / str(step)
        rest = guide.accelerated(new_accelerator(), DATASET, EPOCHS, saved, num_workers=workers)
        assert lists(rest) == WHOLE_RUN[step:]


def test_a_prepared_loader_is_sharded_once_and_resumes_after_an_epoch(workers, folder):
    def prepared(accelerator):
        ranks = accelerator.process_index, accelerator.num_processes
        loader = randen.EpochLoader(RUN, DATASET, BATCH_SIZE, *ranks, num_workers=workers)
        accelerator.register_for_checkpointing(loader := accelerator.prepare(loader))
        return accelerator, loader

    accelerator, loader = prepared(new_accelerator())
    assert lists(loader) + lists(loader) == batches(0) + batches(1)
    accelerator.save_state(folder)
    barrier()
    accelerator, loader = prepared(new_accelerator())
    accelerator.load_state(folder)
    assert lists(loader) == batches(2)


def test_skipping_batches_is_refused():
    loader = new_accelerator().prepare(randen.EpochLoader(RUN, DATASET, BATCH_SIZE))
    with pytest.raises(AttributeError, match="register_for_checkpointing"):
        skip_first_batches(loader, 2)


@pytest.mark.parametrize(
    "option", ["even_batches", "split_batches", "dispatch_batches", "use_stateful_dataloader"]
)
def test_a_prepared_sampler_is_refused(option):
    loader = DataLoader(DATASET, batch_sampler=new_sampler())
    with pytest.raises(randen.InvalidArgumentError, match=r"randen.EpochLoader\(session"):
        next(iter(new_accelerator(**{option: True}).prepare(loader)))
