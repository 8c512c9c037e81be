"""Turns Lightning's count of epochs into a loader's. It imports no Lightning."""

from collections.abc import Mapping
from typing import Any

from randen._errors import InvalidArgumentError
from randen._passes import Epochs


class LightningCount:
    """Follows the calls of `loader.sampler.set_epoch`, which begin Lightning's epochs.

    With `max_steps`, Lightning's count is wrong around a resume. A run that stopped in the middle
    of an epoch goes on in the next, and one saved after an epoch leaves the next after a step at
    most. The loader then finishes its own epoch, and from there on lags behind Lightning's count.
    """

    def __init__(self) -> None:
        self._lag = self._calls_in_doubt = 0
        # Unless this is known, limit_train_batches may be why Lightning leaves an epoch early.
        self._runs_whole_epochs = False
        self._stride: int | None = None

    def save(self) -> dict[str, Any]:
        return {"lag": self._lag, "whole": self._runs_whole_epochs, "stride": self._stride}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self._lag, self._stride = saved.get("lag", 0), saved.get("stride")
        self._runs_whole_epochs = saved.get("whole", False)
        # They are the calls that begin and end the first epoch after a resume.
        self._calls_in_doubt = 2

    def set_epoch(self, loader: Epochs, epoch: int) -> None:
        wanted = max(epoch - self._lag, 0)
        ours, done = loader._position()
        rest = loader._new_pass(done)
        if wanted > ours and rest.steps == 0:
            self._runs_whole_epochs = True
        elif wanted > ours and self._calls_in_doubt:
            if self._runs_whole_epochs or rest.limit is not None:
                self._lag, wanted = epoch - ours, ours
                loader.epoch, loader._start = ours, done
            elif self._calls_in_doubt == 2:
                raise InvalidArgumentError(
                    f"the checkpoint has {rest.steps} steps of its epoch left, but Lightning goes "
                    "on to the next. Tell EpochLoader how long an epoch is: `steps_per_epoch=N` "
                    f"if limit_train_batches is N, and else `steps_per_epoch={len(loader)}`"
                )
        if wanted == ours and done and rest.steps and self._stride not in (None, rest.stride):
            raise InvalidArgumentError(
                f"the checkpoint is from the middle of an epoch with {self._stride} samples a "
                f"step, and this run has {rest.stride}. Lightning counts steps, so make "
                f"batch_size * world_size {self._stride}, or resume from an epoch's end. A loop "
                "of your own can call `loader.set_epoch(epoch)` instead"
            )
        loader.set_epoch(wanted)
        self._stride, self._calls_in_doubt = rest.stride, max(self._calls_in_doubt - 1, 0)
