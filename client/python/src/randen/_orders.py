"""The methods that shuffle, sample and assign. Items never travel: only their number does."""

# The overloads take subclasses as `self`, which mypy resolves well but reports.
# mypy: disable-error-code="misc"

import copy
from collections.abc import Iterable, Mapping, MutableSequence, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from randen import _indices
from randen._draw import PERMUTE, SHUFFLE, Draw
from randen._flavours import Awaiting, Batching, Blocking, Later, Source, drawing
from randen._indices import Indices

if TYPE_CHECKING:
    from randen._batch import Pending

T = TypeVar("T")
Weights = ArrayLike | None


def _ordered(items: Sequence[T]) -> Sequence[T]:
    # A set's order changes from run to run, and a dict or a pandas Series is indexed by label.
    if not isinstance(items, Sequence | np.ndarray):
        raise TypeError(f"items must be a sequence, not {type(items).__name__}; try sorted(items)")
    return items


def _pick(indices: Draw[Indices], items: Sequence[T]) -> Draw[list[T]]:
    return indices.map(lambda array: list(map(items.__getitem__, array.tolist())))


def _sample(
    source: Source, items: Sequence[T], count: int, weights: Weights, replace: bool
) -> Draw[list[T]]:
    indices = _indices.sample(len(_ordered(items)), count, weights, replace, 0)
    # The caller may change the items before a coroutine or a batch has its reply.
    if not isinstance(source, Blocking) and isinstance(items, MutableSequence | np.ndarray):
        items = copy.copy(items)
    return _pick(indices, items)


class Orders(Source):
    @drawing
    def shuffle_indices(
        self, size: int, *, offset: int = 0, count: int | None = None
    ) -> Draw[Indices]:
        """The indices below `size` in a random order, or `count` of them from `offset` on."""
        return _indices.order(SHUFFLE, size, offset, count)

    @drawing
    def sample_indices(
        self,
        population: int,
        count: int,
        *,
        weights: Weights = None,
        replace: bool = False,
        offset: int = 0,
    ) -> Draw[Indices]:
        """`count` indices below `population`, in the order drawn.

        `weights` has one entry for each index, at most 1,000,000. They need not sum to 1.
        """
        return _indices.sample(population, count, weights, replace, offset)

    # `drawing` would lose the type of the items, so these three spell out their flavours.

    @overload
    def shuffled(self: Blocking, items: Sequence[T]) -> list[T]: ...
    @overload
    def shuffled(self: Awaiting, items: Sequence[T]) -> Later[list[T]]: ...
    @overload
    def shuffled(self: Batching, items: Sequence[T]) -> "Pending[list[T]]": ...
    def shuffled(self: Source, items: Sequence[T]) -> Any:
        """A new list of the items in a random order."""
        items = list(_ordered(items))
        return self._submit(_pick(_indices.order(SHUFFLE, len(items), 0, None), items))

    @overload
    def sample(
        self: Blocking,
        items: Sequence[T],
        count: int,
        *,
        weights: Weights = None,
        replace: bool = False,
    ) -> list[T]: ...
    @overload
    def sample(
        self: Awaiting,
        items: Sequence[T],
        count: int,
        *,
        weights: Weights = None,
        replace: bool = False,
    ) -> Later[list[T]]: ...
    @overload
    def sample(
        self: Batching,
        items: Sequence[T],
        count: int,
        *,
        weights: Weights = None,
        replace: bool = False,
    ) -> "Pending[list[T]]": ...
    def sample(
        self: Source,
        items: Sequence[T],
        count: int,
        *,
        weights: Weights = None,
        replace: bool = False,
    ) -> Any:
        """`count` of the items, in the order drawn. In a session, a smaller count is a prefix."""
        return self._submit(_sample(self, items, count, weights, replace))

    @overload
    def choice(self: Blocking, items: Sequence[T], *, weights: Weights = None) -> T: ...
    @overload
    def choice(self: Awaiting, items: Sequence[T], *, weights: Weights = None) -> Later[T]: ...
    @overload
    def choice(self: Batching, items: Sequence[T], *, weights: Weights = None) -> "Pending[T]": ...
    def choice(self: Source, items: Sequence[T], *, weights: Weights = None) -> Any:
        """One of the items: the first that `sample` would draw."""
        return self._submit(_sample(self, items, 1, weights, replace=False).map(list.pop))


class NamedByPath(Source):
    """Results that a session's path names. They need draw 0, so counting can't split them."""

    @drawing
    def permute(self, size: int, *, offset: int = 0, count: int | None = None) -> Draw[Indices]:
        """Any slice of one permutation of the indices below `size`, at the cost of the slice."""
        return _indices.order(PERMUTE, size, offset, count)

    @drawing
    def assign(self, units: Iterable[str], arms: Mapping[str, float]) -> Draw[list[str]]:
        """The name of each unit's arm. `arms` maps names to weights."""
        if isinstance(units, str):
            raise TypeError("units must be several strings; for one unit, use arm()")
        return _pick(_indices.assign(list(units), arms), list(arms))

    @drawing
    def arm(self, unit: str, arms: Mapping[str, float]) -> Draw[str]:
        """The name of one unit's arm, as `assign` gives it."""
        return _pick(_indices.assign([unit], arms), list(arms)).map(list.pop)
