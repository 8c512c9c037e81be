"""Checkpoints that releases wrote. Those of Lightning are in test_lightning.py."""

import pytest

from tests.long.training.job import DATASET, EPOCHS, SIZE, STORED, WORLD_SIZE, lists, stateful_run

pytestmark = pytest.mark.skipif(WORLD_SIZE > 1, reason="these are checkpoints of one process")


@pytest.mark.parametrize("stored", STORED["sampler"], ids=lambda stored: stored["name"])
def test_a_samplers_checkpoint(guide, stored):
    state, expected = stored["state"], STORED["batches"][stored["steps"] :]
    assert [batch for batch, _ in guide.indices(SIZE, EPOCHS, 0, 1, state)] == expected
    assert lists(batch for batch, _ in guide.train(DATASET, EPOCHS, state)) == expected


@pytest.mark.parametrize("stored", STORED["torchdata"], ids=lambda stored: stored["name"])
def test_torchdatas_checkpoint(guide, stored):
    state, expected = stored["state"], STORED["batches"][stored["steps"] :]
    assert lists(batch for batch, _ in guide.train(DATASET, EPOCHS, state)) == expected
    rest = stateful_run(state, stored["epoch"], num_workers=stored["workers"])
    assert [batch for batch, *_ in rest if batch] == expected


def test_a_loaders_checkpoint_of_1_2_0(guide):
    state = {"epoch": 1, "done": 8, "size": 21, "order": "4f40ba506c9c9494"}
    state["lightning"] = {"lag": 0, "whole": True, "stride": 4}
    assert lists(batch for batch, _ in guide.train(DATASET, EPOCHS, state)) == STORED["batches"][8:]
