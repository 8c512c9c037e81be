"""The job that the tests train, and the batches that it must see."""

import json
import os
from pathlib import Path

import randen
import torch
from torchdata.stateful_dataloader import StatefulDataLoader

RANK, WORLD_SIZE = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
RUN = randen.Client.in_process().session(seed="imagenet-run-7")
BATCH_SIZE, STEPS, EPOCHS = 4, 6, 3
# The last step of an epoch is short, and with two processes it is padded.
SIZE = BATCH_SIZE * WORLD_SIZE * STEPS - 3
DATASET = range(SIZE)

# Release 1.1.0 wrote these, for this job in one process.
STORED = json.loads(Path(__file__).with_name("checkpoints-1.1.0.json").read_text())


def batches(epoch):
    """This rank's batches, worked out from the manual's definition."""
    order, stride = RUN.child(f"epoch-{epoch}").permute(SIZE).tolist(), BATCH_SIZE * WORLD_SIZE
    order += order[: -SIZE % WORLD_SIZE]
    steps = [order[at : at + stride] for at in range(0, len(order), stride)]
    return [step[len(step) // WORLD_SIZE * RANK :][: len(step) // WORLD_SIZE] for step in steps]


WHOLE_RUN = [batch for epoch in range(EPOCHS) for batch in batches(epoch)]


def new_sampler(batch_size=BATCH_SIZE):
    return randen.EpochSampler(RUN, SIZE, batch_size, RANK, WORLD_SIZE)


def lists(loader):
    return [batch.tolist() for batch in loader]


def barrier():
    if WORLD_SIZE > 1:
        torch.distributed.barrier()


def stateful_run(state=None, first_epoch=0, sets_epoch=True, batch_size=BATCH_SIZE, **options):
    """Yields each batch, and None after each epoch, with the epoch and the state to resume from."""
    sampler = new_sampler(batch_size)
    loader = StatefulDataLoader(DATASET, batch_sampler=sampler, **options)
    if state:
        loader.load_state_dict(state)
    for epoch in range(first_epoch, EPOCHS):
        if sets_epoch:
            sampler.set_epoch(epoch)
        for batch in loader:
            yield batch.tolist(), epoch, loader.state_dict()
        yield None, epoch + 1, loader.state_dict()
