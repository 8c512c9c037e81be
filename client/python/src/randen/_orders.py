"""The methods that shuffle, sample and assign. Items never travel: only their number does."""

# The overloads take subclasses as `self`, which mypy resolves well but reports. `_submit` returns
# whatever suits the flavour.
# mypy: disable-error-code="misc, no-any-return"

from collections.abc import Iterable, KeysView, Sequence, ValuesView
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, overload

from randen._checks import Name, text_of, whole
from randen._containers import texts_of, weights_of
from randen._flavours import Awaiting, Batching, Blocking, Later, Pending, Source, drawing
from randen._ids import ids_of
from randen._indices import (
    Arm,
    Arms,
    Indices,
    Picker,
    Weights,
    assign_request,
    check_items_fit,
    order_request,
    picking,
    read,
    sample_parameters,
    sample_request,
)
from randen._items import A, Array, column_beside, ordered, pick, pick_one, reorder
from randen._per import AsyncPer, BatchedPer, Per
from randen.v1 import random_pb2 as pb

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")

Items = Sequence[T] | KeysView[T] | ValuesView[T]


class How(TypedDict, total=False):
    weights: Weights
    replace: bool


def _is_zero(offset: object) -> bool:
    return type(offset) is int and offset == 0


def _sample_items(
    source: Source, items: Any, count: int, weights: Any, replace: bool, picker: Picker
) -> Any:
    table, count = ordered("items", items), whole("count", count)
    check_items_fit(table, count)
    weights = None if weights is None else weights_of(table, weights)
    draw, node, size = source._take(), source._node, len(table)
    if node and (indices := node.sample(draw, size, count, replace, weights)) is not None:
        if draw == source._own_draw:
            source._uses.add("sample", 0, count, sample_parameters(size, replace, weights))
        return read(table, indices, picker)
    return source._submit(
        draw,
        lambda: picking(source, sample_request(size, count, weights, replace, 0), table, picker),
    )


class Orders(Source):
    @drawing
    def shuffle_indices(self, size: int, *, offset: int = 0, count: int | None = None) -> Indices:
        """The indices below `size` in a random order, or `count` of them from `offset` on."""
        draw, node, is_whole = self._take(), self._node, count is None and _is_zero(offset)
        if node and is_whole and (indices := node.shuffle(draw, size)) is not None:
            if draw == self._own_draw:
                self._uses.add("shuffle", 0, len(indices), (size,))
            return indices
        return self._submit(draw, order_request, pb.ShuffleRequest, size, offset, count)

    @drawing
    def sample_indices(
        self,
        population: int,
        count: int,
        *,
        weights: Weights = None,
        replace: bool = False,
        offset: int = 0,
    ) -> Indices:
        """`count` indices below `population`, in the order drawn.

        `weights` has one entry for each index. They need not sum to 1.
        """
        draw, node = self._take(), self._node if _is_zero(offset) else None
        if node and (indices := node.sample(draw, population, count, replace, weights)) is not None:
            if draw == self._own_draw:
                parameters = sample_parameters(population, replace, weights)
                self._uses.add("sample", 0, len(indices), parameters)
            return indices
        return self._submit(draw, sample_request, population, count, weights, replace, offset)

    # `drawing` would lose the type of the items, so these three spell out their flavours.

    @overload
    def shuffled(self: Blocking, items: A) -> A: ...
    @overload
    def shuffled(self: Awaiting, items: A) -> Later[A]: ...
    @overload
    def shuffled(self: Batching, items: A) -> Pending[A]: ...
    @overload
    def shuffled(self: Blocking, items: Items[T]) -> list[T]: ...
    @overload
    def shuffled(self: Awaiting, items: Items[T]) -> Later[list[T]]: ...
    @overload
    def shuffled(self: Batching, items: Items[T]) -> Pending[list[T]]: ...
    def shuffled(self: Source, items: Any) -> Any:
        """The items in a random order: a new list, or a new array, column or frame."""
        table = ordered("items", items)
        check_items_fit(table, size := len(table))
        draw, node = self._take(), self._node
        if node and (indices := node.shuffle(draw, size)) is not None:
            if draw == self._own_draw:
                self._uses.add("shuffle", 0, len(indices), (size,))
            return read(table, indices, reorder)
        return self._submit(
            draw, picking, self, order_request(pb.ShuffleRequest, size, 0, None), table, reorder
        )

    @overload
    def sample(self: Blocking, items: A, count: int, **how: "Unpack[How]") -> A: ...
    @overload
    def sample(self: Awaiting, items: A, count: int, **how: "Unpack[How]") -> Later[A]: ...
    @overload
    def sample(self: Batching, items: A, count: int, **how: "Unpack[How]") -> Pending[A]: ...
    @overload
    def sample(self: Blocking, items: Items[T], count: int, **how: "Unpack[How]") -> list[T]: ...
    @overload
    def sample(
        self: Awaiting, items: Items[T], count: int, **how: "Unpack[How]"
    ) -> Later[list[T]]: ...
    @overload
    def sample(
        self: Batching, items: Items[T], count: int, **how: "Unpack[How]"
    ) -> Pending[list[T]]: ...
    def sample(
        self: Source, items: Any, count: int, *, weights: Weights = None, replace: bool = False
    ) -> Any:
        """`count` of the items, in the order drawn. In a session, a smaller count is a prefix."""
        return _sample_items(self, items, count, weights, replace, pick)

    @overload
    def choice(self: Blocking, items: Items[T], *, weights: Weights = None) -> T: ...
    @overload
    def choice(self: Awaiting, items: Items[T], *, weights: Weights = None) -> Later[T]: ...
    @overload
    def choice(self: Batching, items: Items[T], *, weights: Weights = None) -> Pending[T]: ...
    @overload
    def choice(self: Source, items: Array, *, weights: Weights = None) -> Any: ...
    def choice(self: Source, items: Any, *, weights: Weights = None) -> Any:
        """One of the items: the first that `sample` would draw."""
        return _sample_items(self, items, 1, weights, False, pick_one)


class NamedByPath(Source):
    """Results that depend on a session's path alone. They need draw 0, so no cursor has them."""

    @drawing
    def permute(self, size: int, *, offset: int = 0, count: int | None = None) -> Indices:
        """Any slice of one permutation of the indices below `size`, at the cost of the slice."""
        draw, node = self._take(), self._node
        if node and (indices := node.permute(draw, size, offset, count)) is not None:
            return indices
        return self._submit(draw, order_request, pb.PermuteRequest, size, offset, count)

    @drawing
    def assign(self, units: Iterable[Name] | Array, arms: Arms) -> list[Arm] | Any:
        """Each unit's arm: a list, or for an array or a column of units, another one.

        `arms` maps names to weights, or to ranges such as (0, 10).
        """
        draw, node = self._take(), self._node
        if node and type(units) is list and (indices := node.assign(draw, units, arms)) is not None:
            return read((*arms, None), indices, pick)
        ids, picker = ids_of("units", units), partial(column_beside, units)
        if node and (indices := node.assign(draw, ids, arms)) is not None:
            return picker((*arms, None), indices)
        return self._submit(draw, assign_request, ids, arms, picker)

    @drawing
    def arm(self, unit: Name, arms: Arms) -> Arm:
        """One unit's arm, as `assign` gives it."""
        draw, node = self._take(), self._node
        if node and (index := node.arm(draw, unit, arms)) is not None:
            return (*arms, None)[index]
        texts = texts_of("units", [text_of("unit", unit)])
        return self._submit(draw, assign_request, texts, arms, pick_one)

    @overload
    def per(self: Blocking, ids: Iterable[Name] | Array) -> Per: ...
    @overload
    def per(self: Awaiting, ids: Iterable[Name] | Array) -> AsyncPer: ...
    @overload
    def per(self: Batching, ids: Iterable[Name] | Array) -> BatchedPer: ...
    def per(self: Source, ids: Any) -> Any:
        """Every distribution, with a value for each id, as in `session.per(ids).normal()`.

        A value depends only on the session, the id and that row's parameters.
        """
        if isinstance(self, Blocking):
            return Per(self, ids)
        return AsyncPer(self, ids) if isinstance(self, Awaiting) else BatchedPer(self, ids)
