"""The draws whose results are indices."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randen._draw import ASSIGN, PERMUTE, SAMPLE, SLICE_BYTES, ByOffset, Draw, Precut, Rpc, Slice
from randen._errors import InvalidArgumentError
from randen._limits import MAX_BYTES, MAX_ITEMS, MAX_WORK, span, whole
from randen._sinks import ArraySink
from randen._wire import delimited
from randen.v1 import random_pb2 as pb

# int64, which NumPy and PyTorch index with; uint64 for indices into more than 2^63 things.
Indices = NDArray[np.integer[Any]]


def _width(size: int) -> int:
    return 4 if size <= 2**32 else 8


def _most_in_a_reply(size: int) -> int:
    return min(MAX_ITEMS, MAX_BYTES // _width(size))


def _indices(slicer: ByOffset | Precut, size: int, field: int, is_one_order: bool) -> Draw[Indices]:
    dtype = np.int64 if size <= 2**63 else np.uint64
    sink = ArraySink(slicer.count, dtype, field, f"<u{_width(size)}")
    return Draw(slicer, sink, _width(size), is_one_order)


def order(rpc: Rpc, size: int, offset: int, count: int | None) -> Draw[Indices]:
    """A slice of a Shuffle or a Permute."""
    size = whole("size", size)
    offset, count = span(offset, count, size)
    # Small slices overlap the daemon's work with ours. But each slice of a Fisher-Yates shuffle
    # repeats the steps before it, and fresh slices need a session.
    per_slice = _most_in_a_reply(size)
    if rpc is PERMUTE or count > per_slice:
        per_slice = SLICE_BYTES // _width(size)
    shared = rpc.request(size=size, packed=True).SerializeToString()
    response = pb.PermuteResponse if rpc is PERMUTE else pb.ShuffleResponse
    slicer = ByOffset(rpc, shared, offset, count, per_slice)
    return _indices(slicer, size, response.PACKED_FIELD_NUMBER, is_one_order=True)


def _encode_weights(weights: ArrayLike, population: int) -> bytes:
    array = np.asarray(weights, "<f8")
    if array.shape != (population,):
        raise InvalidArgumentError(
            f"weights has the shape {array.shape}, but the population is {population}"
        )
    if population > MAX_ITEMS:
        raise InvalidArgumentError(f"weights has {population} entries; the limit is {MAX_ITEMS}")
    return delimited(pb.SampleRequest.WEIGHTS_FIELD_NUMBER, array.tobytes())


def sample(
    population: int, count: int, weights: ArrayLike | None, replace: bool, offset: int
) -> Draw[Indices]:
    population = whole("population", population)
    offset, count = span(offset, whole("count", count))
    if not replace and offset + count > population:
        wanted = f"offset {offset} plus count {count}" if offset else f"count {count}"
        raise InvalidArgumentError(f"{wanted} is more than the population, {population}")
    request = pb.SampleRequest(with_replacement=replace, packed=True)
    # Each slice sends the weights again, or repeats the steps before it.
    per_slice, encoded_weights = _most_in_a_reply(population), b""
    if weights is not None:
        encoded_weights = _encode_weights(weights, population)
    else:
        request.population = population
        if replace:
            per_slice = SLICE_BYTES // _width(population)
    shared = request.SerializeToString() + encoded_weights
    slicer = ByOffset(SAMPLE, shared, offset, count, per_slice)
    return _indices(slicer, population, pb.SampleResponse.PACKED_FIELD_NUMBER, not replace)


def _unit_slices(units: Sequence[str], arms: int, shared: bytes) -> Iterator[Slice]:
    try:
        lengths = np.fromiter(map(str.__len__, units), np.int64, len(units))
    except TypeError:
        raise TypeError("every unit must be a str") from None
    if not lengths.all():
        raise InvalidArgumentError(f"units[{lengths.argmin()}] is empty")
    # A unit costs each arm at most this much work, and the request at most 4 times as many bytes.
    costs = np.cumsum(8 + lengths)
    budget = min(MAX_WORK // 2 // max(arms, 1), MAX_ITEMS)
    start = 0
    while True:
        spent = costs[start - 1] if start else 0
        end = max(int(costs.searchsorted(spent + budget, "right")), start + 1)
        part = units[start:end]
        yield len(part), shared + pb.AssignRequest(units=part).SerializeToString()
        if (start := end) >= len(units):
            return


def assign(units: Sequence[str], arms: Mapping[str, float]) -> Draw[Indices]:
    request = pb.AssignRequest(packed=True)
    for name, weight in arms.items():
        request.arms.add(name=name, weight=weight)
    slices = list(_unit_slices(units, len(arms), request.SerializeToString()))
    slicer = Precut(ASSIGN, len(units), slices)
    return _indices(slicer, len(arms), pb.AssignResponse.PACKED_FIELD_NUMBER, is_one_order=False)
