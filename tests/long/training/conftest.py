"""These tests pass in one process, and in each of the pair that test_two_processes.py starts."""

import multiprocessing
import os
from datetime import timedelta
from types import SimpleNamespace

import pytest
import torch

from tests.long.training.job import WORLD_SIZE
from tests.support.manual import code_blocks


@pytest.fixture(scope="session", autouse=True)
def processes():
    # Workers that are started in another way import PyTorch anew.
    multiprocessing.set_start_method("fork", force=True)
    torch.set_num_threads(1)
    if WORLD_SIZE > 1:
        torch.distributed.init_process_group(
            "gloo",
            init_method=f"file://{os.environ['SHARED_FOLDER']}/group",
            rank=int(os.environ["RANK"]),
            world_size=WORLD_SIZE,
            timeout=timedelta(minutes=3),
        )


@pytest.fixture(scope="session")
def guide():
    """What the examples of docs/training.md define."""
    exec("\n".join(code_blocks("docs/training.md", "python")), names := {})
    return SimpleNamespace(**names)


@pytest.fixture(params=[0, 2], ids="{}-workers".format)
def workers(request):
    return request.param


@pytest.fixture
def folder(tmp_path_factory):
    """A new folder that all processes share."""
    made = [tmp_path_factory.mktemp("run")]
    if WORLD_SIZE > 1:
        torch.distributed.broadcast_object_list(made)
    return made[0]
