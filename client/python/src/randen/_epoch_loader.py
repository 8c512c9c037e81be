"""A loader for PyTorch, Lightning and Accelerate, which knows what its loop has been given."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any, NoReturn

from randen._blocking import Cursor, Session
from randen._checks import whole
from randen._errors import InvalidArgumentError
from randen._lightning import LightningCount
from randen._passes import Epochs, Pass

Augment = Callable[[Any, Cursor], Any]


class EpochLoader(Epochs):
    """Yields a DataLoader's batches of `dataset`, in the order of an EpochSampler.

    It counts batches as the loop takes them, so its checkpoints are right however far the workers
    have read. It is no subclass of DataLoader, since frameworks rebuild and shard those.
    """

    def __init__(
        self,
        session: Session,
        dataset: Any,
        batch_size: int,
        rank: int | None = None,
        world_size: int | None = None,
        *,
        drop_last: bool = False,
        steps_per_epoch: int | None = None,
        augment: Augment | None = None,
        **options: Any,
    ) -> None:
        """rank, world_size: both or neither. Default: those of torch.distributed at each pass.

        steps_per_epoch: ends each epoch after that many steps, if it has more.
        augment: takes a sample and a cursor of its own for that epoch, and returns the new sample.
        options: for the DataLoader, such as `num_workers` and `collate_fn`.
        """
        if (rank is None) != (world_size is None):
            raise TypeError("give both rank and world_size, or neither")
        if not options.get("in_order", True):
            raise InvalidArgumentError("in_order=False leaves no position to resume from")
        ranks = (0, 1) if rank is None or world_size is None else (rank, world_size)
        super().__init__(session, len(dataset), batch_size, *ranks, drop_last=drop_last)
        self._has_ranks = rank is not None
        self._limit = (
            None if steps_per_epoch is None else whole("steps_per_epoch", steps_per_epoch, 1)
        )
        self.dataset, self._lightning = dataset, LightningCount()
        # Lightning's seed_everything(workers=True) sets this.
        self.worker_init_fn = options.get("worker_init_fn")
        self._keys = _Keys(with_epoch=augment is not None)
        samples = dataset if augment is None else _Augmented(dataset, augment, session)
        data = import_module("torch.utils.data")
        self._loader = data.DataLoader(samples, batch_sampler=self._keys, **options)

    def state_dict(self) -> dict[str, Any]:
        """The checkpoint after the batches that the loop has had. It is the same on every rank."""
        return self._checkpoint(*self._position()) | {"lightning": self._lightning.save()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Takes its own checkpoint, a sampler's, or that of a StatefulDataLoader with a sampler."""
        if "_iterator_finished" in state:
            state = self._from_torchdata(state)
        super().load_state_dict(state)
        self._lightning.restore(state.get("lightning", {}))

    def __iter__(self) -> Iterator[Any]:
        if self._counts_epochs and self._pass and self._pass.taken < self._pass.steps:
            raise InvalidArgumentError(
                "the last pass stopped early, and this one would repeat its batches; call "
                "`loader.set_epoch(epoch)` before each pass"
            )
        if not self._has_ranks and self.world_size == 1 < int(os.environ.get("WORLD_SIZE", 1)):
            raise InvalidArgumentError(
                "$WORLD_SIZE is above 1, but torch.distributed has no process group, so every "
                "process would take the same batches; give EpochLoader `rank` and `world_size`"
            )
        this = self._keys.current = self._begin_pass()
        self._loader.worker_init_fn = self.worker_init_fn
        if this.steps == 0:
            self._end_pass(this)
        for batch in self._loader if this.steps else ():
            self._pass = this
            this.taken += 1
            if this.taken == this.steps:
                self._end_pass(this)
            yield batch
        if this.taken < this.steps:
            raise InvalidArgumentError(
                "the pass ended early: the dataset raised StopIteration, or another pass has "
                "taken over the persistent workers"
            )
        this.is_exhausted = True

    @property
    def sampler(self) -> SimpleNamespace:
        """Where Lightning calls `set_epoch`. Were it stored, a cycle would keep workers alive."""
        return SimpleNamespace(set_epoch=partial(self._lightning.set_epoch, self))

    @property
    def batch_sampler(self) -> NoReturn:
        """Accelerate's `skip_first_batches` reads this, to build another loader."""
        raise AttributeError(
            "an EpochLoader can't be rebuilt. In place of `skip_first_batches`, call "
            "`accelerator.register_for_checkpointing(loader)` before you save or load"
        )

    def _ranks(self) -> tuple[int, int]:
        # A loader is often made before Lightning starts its processes.
        group = import_module("torch.distributed")
        if not self._has_ranks and group.is_available() and group.is_initialized():
            return group.get_rank(), group.get_world_size()
        return super()._ranks()

    def _new_pass(self, start: int) -> Pass:
        return replace(super()._new_pass(start), limit=self._limit)

    def _from_torchdata(self, state: Mapping[str, Any]) -> Mapping[str, Any]:
        main = state["_snapshot"]["_main_snapshot"] if "_snapshot" in state else state
        ours = dict(main["_sampler_iter_state"] or main["_index_sampler_state"] or {})
        if "done" in ours:
            later = state.get("_steps_since_snapshot", 0) * self._new_pass(0).stride
            ours["done"] = min(ours["done"] + later, self.size)
            if state["_iterator_finished"] and ours["done"] > 0:
                ours |= {"epoch": ours["epoch"] + 1, "done": 0}
        return ours


@dataclass
class _Keys:
    """The inner DataLoader's batch sampler, which can't be replaced between passes."""

    with_epoch: bool
    current: Pass | None = None

    def __iter__(self) -> Iterator[Iterable[Any]]:
        this = self.current
        assert this is not None
        # Persistent workers keep their first copy of the dataset, so each key brings its epoch.
        for batch in this:
            yield [(this.epoch, index) for index in batch] if self.with_epoch else batch


@dataclass
class _Augmented:
    dataset: Any
    augment: Augment
    session: Session

    def __getitems__(self, keys: list[tuple[int, int]]) -> list[Any]:
        epoch, indices = self.session.child(f"epoch-{keys[0][0]}"), [index for _, index in keys]
        read_batch = getattr(self.dataset, "__getitems__", None)
        samples = read_batch(indices) if read_batch else [self.dataset[i] for i in indices]
        return [
            self.augment(sample, epoch.child(f"sample-{index}").cursor())
            for index, sample in zip(indices, samples, strict=True)
        ]
