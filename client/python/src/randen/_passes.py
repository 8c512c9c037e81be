"""The order of a training run, and its position in that order. It imports no PyTorch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from randen._blocking import Session
from randen._checks import whole
from randen._errors import InvalidArgumentError

# Positions to ask for at once: enough to hide a round trip, and the whole of any order that is
# Fisher-Yates, whose slices each repeat the steps before them.
_BLOCK = 65_536


@dataclass
class Pass:
    """One rank's batches of an epoch from position `start` on, and how many have been taken."""

    order: Session
    size: int
    batch_size: int
    rank: int
    world_size: int
    drop_last: bool
    epoch: int
    start: int
    # The most steps that an epoch has.
    limit: int | None = None
    taken: int = 0
    is_exhausted: bool = False

    @property
    def stride(self) -> int:
        """The samples of one step, on all ranks together."""
        return self.batch_size * self.world_size

    @cached_property
    def steps(self) -> int:
        full, rest = divmod(self.size - self.start, self.stride)
        steps = full + (rest > 0 and not self.drop_last)
        if self.limit is None:
            return steps
        return min(steps, max(self.limit - self.start // self.stride, 0))

    def position_after(self, steps: int) -> tuple[int, int]:
        return self.epoch, min(self.start + steps * self.stride, self.size)

    @property
    def position(self) -> tuple[int, int]:
        """The epoch and the samples done. An epoch lasts until its reader has been told so."""
        return (self.epoch + 1, 0) if self.is_exhausted else self.position_after(self.taken)

    def __iter__(self) -> Iterator[list[int]]:
        return self._batches() if self.limit is None else islice(self._batches(), self.steps)

    def _batches(self) -> Iterator[list[int]]:
        order, size, batch, stride = self.order, self.size, self.batch_size, self.stride
        rest = (size - self.start) % stride
        block = max(_BLOCK // stride, 1) * stride
        for first in range(self.start, size - rest, block):
            count = min(block, size - rest - first) - stride + batch
            indices = order.permute(size, offset=first + self.rank * batch, count=count)
            for at in range(0, count, stride):
                yield indices[at : at + batch].tolist()
        if rest and not self.drop_last:
            share = -(-rest // self.world_size)
            first = (size - rest + self.rank * share) % size
            count = min(share, size - first)
            parts = (
                order.permute(size, offset=first, count=count),
                order.permute(size, count=share - count),
            )
            yield np.concatenate(parts).tolist()


class Epochs:
    """What EpochSampler and EpochLoader share: the choice of each pass, and checkpoints.

    A pass begins at its first batch, not at `iter()`: Lightning calls `set_epoch` after `iter()`,
    and torchdata loads its checkpoint there.
    """

    def __init__(
        self,
        session: Session,
        size: int,
        batch_size: int,
        rank: int = 0,
        world_size: int = 1,
        *,
        drop_last: bool = False,
    ) -> None:
        if not isinstance(session, Session):
            raise TypeError(f"session must be a Session, not {type(session).__name__}")
        self._session, self._name = session, session.child("epochs")
        self.size, self.batch_size = whole("size", size), whole("batch_size", batch_size, 1)
        self._world_size = whole("world_size", world_size, 1)
        self._rank = whole("rank", rank, high=self._world_size - 1)
        self.drop_last = drop_last
        # Where the next pass begins. The start is None if a checkpoint left it in doubt.
        self.epoch = 0
        self._start: int | None = 0
        self._counts_epochs = True
        # What `set_epoch` and `load_state_dict` have been given since the latest pass began.
        self._asked_epoch: int | None = None
        self._is_loaded = False
        self._pass: Pass | None = None

    def set_epoch(self, epoch: int) -> None:
        """Picks the epoch of the next pass, and keeps a loaded position within it.

        Until this is called, each pass that yields its last batch moves on to the next epoch.
        """
        epoch = whole("epoch", epoch)
        self._go_to(epoch)
        self._asked_epoch, self._counts_epochs, self._pass = epoch, False, None

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """The next pass goes on from there, whatever the number of ranks and the batch size."""
        for name, ours in (("size", self.size), ("order", self._fingerprint)):
            if state.get(name, ours) != ours:
                raise InvalidArgumentError(
                    f"the checkpoint is of another {name}; resume with the same session and size"
                )
        if "epoch" not in state or not ("done" in state or "read" in state):
            raise InvalidArgumentError(
                f"a checkpoint needs 'epoch' and 'done', and this one has {list(state)}"
            )
        start = whole("done", state["done"], high=self.size) if "done" in state else None
        self.epoch, self._start = whole("epoch", state["epoch"]), start
        self._is_loaded, self._pass = True, None

    def __len__(self) -> int:
        """The steps of a whole epoch, also after a checkpoint is loaded."""
        return self._new_pass(0).steps

    @property
    def rank(self) -> int:
        return self._ranks()[0]

    @property
    def world_size(self) -> int:
        return self._ranks()[1]

    def _ranks(self) -> tuple[int, int]:
        return self._rank, self._world_size

    def _new_pass(self, start: int) -> Pass:
        order = self._session.child(f"epoch-{self.epoch}")
        return Pass(
            order, self.size, self.batch_size, *self._ranks(), self.drop_last, self.epoch, start
        )

    def _go_to(self, epoch: int) -> None:
        if self._is_loaded and epoch < self.epoch:
            raise InvalidArgumentError(
                f"the checkpoint is in epoch {self.epoch}, but the loop called set_epoch({epoch}), "
                "and would repeat samples. Write `for epoch in range(loader.epoch, epochs)`, with "
                "a randen.EpochLoader or the sampler. torchdata's StatefulDataLoader loads the "
                f"sampler too late for that: write `range({self.epoch}, epochs)`, from an epoch "
                "that you save yourself"
            )
        if epoch != self.epoch:
            self.epoch, self._start = epoch, 0

    def _next_position(self) -> tuple[int, int]:
        if self._start is None:
            raise InvalidArgumentError(
                "the checkpoint is from `sampler.state_dict()`, which can't tell how many batches "
                "were only read ahead. Save `sampler.state_dict(steps)`, or use "
                "randen.EpochLoader. If every batch was trained on, load this one as "
                '`{**state, "done": state["read"]}`'
            )
        return self.epoch, self._start

    def _position(self) -> tuple[int, int]:
        return self._pass.position if self._pass else self._next_position()

    def _begin_pass(self) -> Pass:
        if self._asked_epoch is not None:
            self._go_to(self._asked_epoch)
        self._pass = self._new_pass(self._next_position()[1])
        self._asked_epoch, self._is_loaded = None, False
        return self._pass

    def _end_pass(self, ended: Pass) -> None:
        """Called at the last batch, since a loop that counts its steps never asks for another."""
        if ended is self._pass:
            self.epoch, self._start = ended.epoch + self._counts_epochs, 0

    def _checkpoint(self, epoch: int, done: int) -> dict[str, Any]:
        return {"epoch": epoch, "done": done, "size": self.size, "order": self._fingerprint}

    @cached_property
    def _fingerprint(self) -> str:
        return self._name.bytes(8).hex()
