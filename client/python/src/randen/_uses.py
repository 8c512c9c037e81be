"""Refuses a second use of one draw, whose values would follow those of the first."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randen._errors import InvalidArgumentError

# A session remembers this much of an array, and this many slices of a result, so it stays small.
_ENTRIES_KEPT, _SLICES_KEPT = 4096, 8


@dataclass(slots=True)
class Use:
    """The positions of a result that a call read, and the parameters that it read them with.

    A parameter that is an array has an entry for each position.
    """

    start: int
    end: int
    parameters: tuple[Any, ...]

    def clashes_with(self, other: "Use") -> bool:
        start, end = max(self.start, other.start), min(self.end, other.end)
        if start >= end:
            return False
        for ours, theirs in zip(self.parameters, other.parameters, strict=True):
            if not isinstance(ours, np.ndarray) and not isinstance(theirs, np.ndarray):
                if ours != theirs:
                    return True
                continue
            both = self._entries(ours, start, end), other._entries(theirs, start, end)
            known = min(map(len, both))
            if not np.array_equal(both[0][:known], both[1][:known]):
                return True
        return False

    def _entries(self, parameter: Any, start: int, end: int) -> NDArray[Any]:
        if isinstance(parameter, np.ndarray):
            return parameter[start - self.start : end - self.start]
        return np.broadcast_to(parameter, end - start)


def summary(vector: Any) -> tuple[int, bytes]:
    """Stands for a parameter that is one array for all positions, such as weights."""
    return len(vector), np.asarray(vector)[:_ENTRIES_KEPT].astype(float).tobytes()


class Uses(dict[str, list[Use]]):
    """What one session object has drawn, by purpose. Different purposes never share bits."""

    __slots__ = ()

    def add(self, purpose: str, start: int, count: int, parameters: tuple[Any, ...]) -> None:
        if np.ndarray in map(type, parameters):
            parameters = tuple(
                p[:_ENTRIES_KEPT].copy() if type(p) is np.ndarray else p for p in parameters
            )
        use = Use(start, start + count, parameters)
        earlier = self.setdefault(purpose, [use])
        if earlier[0] is use:
            return
        if any(map(use.clashes_with, earlier)):
            raise InvalidArgumentError(
                f"this session has already given a result of the kind {purpose!r} for other "
                "arguments, and the two would share their random bits; give each use its own "
                "session.child(NAME), or draw from session.cursor(). To share bits on purpose, as "
                "common random numbers, make each call on session.at(session.draw)"
            )
        if not any(old.start <= use.start and use.end <= old.end for old in earlier):
            earlier[1:] = [*earlier[1:], use][1 - _SLICES_KEPT :]
