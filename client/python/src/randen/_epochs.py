"""The batches of a training run as indices, for any loop or DataLoader. It imports no PyTorch."""

from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

from randen._checks import whole
from randen._errors import InvalidArgumentError
from randen._passes import Epochs, Pass


class _Refusal:
    """Stands where Lightning and Accelerate look for a sampler to steer."""

    def set_epoch(self, epoch: int) -> NoReturn:
        raise InvalidArgumentError(
            "Lightning and Accelerate would skip or repeat samples of an EpochSampler. Replace "
            "`DataLoader(dataset, batch_sampler=EpochSampler(session, size, batch_size), ...)` "
            "with `randen.EpochLoader(session, dataset, batch_size, ...)`, which has the same "
            "order and loads the same checkpoints. In Accelerate, also call "
            "`accelerator.register_for_checkpointing(loader)`"
        )


class EpochSampler(Epochs):
    """Yields one rank's batches of the indices below `size`, in a new order for each epoch.

    Epoch N is `session.child(f"epoch-{N}").permute(size)`. Each step deals its next positions to
    the ranks in turn, `batch_size` to each, so the ranks need not talk, and a run can resume with
    another number of them. Every rank takes the same number of steps. If the last step isn't full,
    it is shared evenly and padded from the epoch's start, or with `drop_last` left out.
    """

    # Both frameworks resume a DataLoader, and Accelerate shards it, without telling its sampler.
    sampler = _Refusal()
    _has_unread_iterator = _may_be_read_ahead = False

    def __new__(cls, session: object = None, *_: Any, **__: Any) -> "EpochSampler":
        # Lightning's DDP makes a batch sampler anew, with a DistributedSampler as first argument.
        if hasattr(session, "set_epoch"):
            cls.sampler.set_epoch(0)
        return super().__new__(cls)

    def state_dict(self, steps: int | None = None) -> dict[str, Any]:
        """The checkpoint after `steps` batches of this pass. It is the same on every rank.

        Only the loop knows how many batches it has trained on. Without `steps`, a checkpoint of a
        pass that may still be under way has `read` in place of `done`, and can't be resumed from.
        That is no error here, because torchdata calls this too, beside the iterator's method.
        """
        latest = self._pass
        if steps is not None:
            whole("steps", steps, high=latest.taken if latest else 0)
        if latest is None:
            return self._checkpoint(*self._next_position())
        is_over = latest.is_exhausted and not self._may_be_read_ahead
        if steps is None and not is_over:
            state = self._checkpoint(*latest.position_after(latest.taken))
            state["read"] = state.pop("done")
            return state
        if steps is None or (steps == latest.steps and self._counts_epochs):
            return self._checkpoint(latest.epoch + 1, 0)
        return self._checkpoint(*latest.position_after(steps))

    def __iter__(self) -> Iterator[list[int]]:
        # A DataLoader with workers first makes an iterator that it never reads. It then exhausts
        # the second some batches before its loop ends.
        self._may_be_read_ahead |= self._has_unread_iterator
        self._has_unread_iterator = True
        return _Iterator(self)


class _Iterator(Iterator[list[int]]):
    """One pass. torchdata saves its state with each batch, so that state is never ahead."""

    def __init__(self, sampler: EpochSampler) -> None:
        self._sampler = sampler
        self._pass: Pass | None = None

    def __next__(self) -> list[int]:
        sampler, this = self._sampler, self._pass
        if this is None:
            this = self._pass = sampler._begin_pass()
            self._batches, sampler._has_unread_iterator = iter(this), False
            # After a checkpoint at an epoch's end, torchdata drops this empty pass and begins
            # another, which must not repeat an epoch that the loop has set.
            if this.steps == 0 and sampler._counts_epochs:
                sampler._end_pass(this)
        if this.taken == this.steps:
            this.is_exhausted = True
            raise StopIteration
        batch = next(self._batches)
        this.taken += 1
        if this.taken == this.steps:
            sampler._end_pass(this)
        return batch

    def state_dict(self) -> dict[str, Any]:
        sampler = self._sampler
        return sampler._checkpoint(
            *(self._pass.position if self._pass else sampler._next_position())
        )

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._sampler.load_state_dict(state)
        self._pass = None
