"""The requests whose results are indices, and how those become items."""

import copy
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randen._checks import span, whole
from randen._containers import arms_of, array_of
from randen._errors import InvalidArgumentError
from randen._flavours import Blocking, Source
from randen._ids import Ids, count_of, encode_units
from randen._in_process import engine_module
from randen._items import PLAIN, pick_one, snapshot
from randen._request import Request, check_fits
from randen._uses import summary
from randen._wire import delimited
from randen.v1 import random_pb2 as pb

Weights = ArrayLike | None
# int64, which NumPy and PyTorch index with; uint64 for indices into more than 2^63 things.
Indices = NDArray[np.integer[Any]]
# Names, each with a weight, a range of percentages or a list of ranges.
Arms = Mapping[Any, float | tuple[float, float] | Sequence[tuple[float, float]]]
# The key of an arm. Any allows for keys that are integers, and for the None of a unit in no range.
Arm = str | Any
# Makes a result of some items and indices into them.
Picker = Callable[[Any, NDArray[Any]], Any]

_INDEX_BYTES = 8
# An index, its int and its place in two lists.
_ITEM_BYTES = 56


def _indices(message: Any, offset: int, count: int, size: int, **rest: Any) -> Request:
    message.packed = True
    width, dtype = 4 if size <= 2**32 else 8, np.int64 if size <= 2**63 else np.uint64
    return Request(message, offset, count, width, dtype, **rest)


def order_request(kind: Any, size: int, offset: int, count: int | None) -> Request:
    size = whole("size", size)
    offset = whole("offset", offset, high=size)
    count = size - offset if count is None else whole("count", count, high=size - offset)
    # Each size of a permutation has a purpose of its own.
    use = ("shuffle", (size,)) if kind is pb.ShuffleRequest else None
    return _indices(kind(size=size), offset, count, size, is_one_order=True, use=use)


def sample_parameters(population: int, replace: bool, weights: Any) -> tuple[Any, ...]:
    return population, bool(replace), None if weights is None else summary(weights)


def check_sample(population: int, offset: int, count: int, weights: Any, replace: bool) -> None:
    if not replace and offset + count > population:
        wanted = f"offset {offset} plus count {count}" if offset else f"count {count}"
        raise InvalidArgumentError(f"{wanted} is more than the population, {population}")
    if weights is not None and weights.shape != (population,):
        raise InvalidArgumentError(
            f"weights has the shape {weights.shape}, but the population is {population}"
        )


def sample_request(
    population: int, count: int, weights: Weights, replace: bool, offset: int
) -> Request:
    population, (offset, count) = whole("population", population), span(offset, count)
    weights = None if weights is None else array_of("weights", weights)
    check_sample(population, offset, count, weights, replace)
    message, shared = pb.SampleRequest(with_replacement=replace), b""
    if weights is None:
        message.population = population
    else:
        shared = delimited(pb.SampleRequest.WEIGHTS_FIELD_NUMBER, weights.tobytes())
    use = "sample", sample_parameters(population, replace, weights)
    return _indices(
        message, offset, count, population, shared=shared, is_one_order=not replace, use=use
    )


def check_items_fit(items: Any, count: int) -> None:
    if isinstance(items, np.ndarray):
        check_fits(count, _INDEX_BYTES + items.nbytes // (len(items) or 1))
    else:
        check_fits(count, _ITEM_BYTES)


def read(items: Any, indices: NDArray[Any], picker: Picker) -> Any:
    """The fast path's way to pick. It may overwrite the indices."""
    if picker is not pick_one:
        if type(items) in PLAIN:
            return engine_module().take(items, indices)
        if (picked := engine_module().gather(items, indices)) is not None:
            return picked
    return picker(items, indices)


def picking(source: Source, request: Request, items: Any, picker: Picker) -> Request:
    """Makes the result of a request for indices the items that they name."""
    request.finish = partial(picker, items if isinstance(source, Blocking) else snapshot(items))
    return request


def assign_request(ids: Ids, arms: Arms, picker: Picker) -> Request:
    listed = list(arms_of(arms))
    message = pb.AssignRequest(arms=[fields for _, fields in listed])
    # A coroutine or a batch reads the ids later.
    inputs = partial(encode_units, pb.AssignRequest, copy.copy(ids))
    # A unit in no range gets the index one past the arms.
    keys = (*(key for key, _ in listed), None)
    finish = partial(picker, keys)
    return _indices(
        message, 0, count_of(ids), len(keys), inputs=inputs, has_units=True, finish=finish
    )
