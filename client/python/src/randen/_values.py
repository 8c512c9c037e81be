"""The methods that draw independent values: bytes, numbers and text."""

import builtins
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from randen._draw import GET_BYTES, GET_NUMBERS, GET_TOKENS, SLICE_BYTES, ByOffset, Draw
from randen._flavours import Source, drawing
from randen._limits import MAX_BYTES, span, whole
from randen._sinks import ArraySink, BytesSink, TextSink
from randen.v1 import random_pb2 as pb

_Numbers = pb.GetNumbersRequest
_INT64_RANGE = (-(2**63), 2**63 - 1)
_MAX_TEXT_LENGTH = 65_536
_UUID_LENGTH = 36
# It holds a few of the longest texts.
_TEXT_SLICE_BYTES = 1 << 20


def stream_slicer(size: int | None, offset: int, chunk_size: int) -> ByOffset:
    offset, size = span(offset, size, count_name="size")
    return ByOffset(GET_BYTES, b"", offset, size, whole("chunk_size", chunk_size, 1, MAX_BYTES))


def _sliced_span(offset: int, count: int, name: str = "count") -> tuple[int, int]:
    # To `span`, None would mean for ever.
    return span(offset, whole(name, count), count_name=name)


def _numbers(count: int, offset: int, dtype: DTypeLike, **distribution: Any) -> Draw[NDArray[Any]]:
    offset, count = _sliced_span(offset, count)
    shared = _Numbers(packed=True, **distribution).SerializeToString()
    sent_as = "<f8" if dtype is np.float64 else "<i8"
    sink = ArraySink(count, dtype, pb.GetNumbersResponse.PACKED_FIELD_NUMBER, sent_as)
    return Draw(ByOffset(GET_NUMBERS, shared, offset, count, SLICE_BYTES // 8), sink, 8)


def _integers(count: int, offset: int, min: int, max: int) -> Draw[NDArray[np.int64]]:
    bounds = {"min": whole("min", min, *_INT64_RANGE), "max": whole("max", max, *_INT64_RANGE)}
    return _numbers(count, offset, np.int64, integer=_Numbers.Integer(**bounds))


def _texts(count: int, offset: int, text_bytes: int, **kind: Any) -> Draw[list[str]]:
    offset, count = _sliced_span(offset, count)
    shared = pb.GetTokensRequest(**kind).SerializeToString()
    framed = text_bytes + 4
    slicer = ByOffset(GET_TOKENS, shared, offset, count, _TEXT_SLICE_BYTES // framed)
    return Draw(slicer, TextSink(), framed)


class Values(Source):
    """In a session, `offset` skips that many results at constant cost, and slices join up."""

    @drawing
    def bytes(self, size: int, *, offset: int = 0, key_grade: bool = False) -> Draw[builtins.bytes]:
        """`size` bytes. For cryptographic keys ask for `key_grade` ones, which are always fresh."""
        offset, size = _sliced_span(offset, size, "size")
        shared = pb.GetBytesRequest(key_grade=key_grade).SerializeToString()
        return Draw(ByOffset(GET_BYTES, shared, offset, size, SLICE_BYTES), BytesSink(size), 1)

    @drawing
    def integer(self, min: int, max: int) -> Draw[int]:
        """One whole number from `min` to `max`, both included."""
        return _integers(1, 0, min, max).map(np.ndarray.item)

    @drawing
    def integers(
        self, count: int, *, min: int = 0, max: int, offset: int = 0
    ) -> Draw[NDArray[np.int64]]:
        """Whole numbers from `min` to `max`, both included."""
        return _integers(count, offset, min, max)

    @drawing
    def uniform(
        self, count: int, *, min: float = 0.0, max: float = 1.0, offset: int = 0
    ) -> Draw[NDArray[np.float64]]:
        """Reals from `min` up to, but not including, `max`."""
        return _numbers(count, offset, np.float64, uniform=_Numbers.Uniform(min=min, max=max))

    @drawing
    def normal(
        self, count: int, *, mean: float = 0.0, stddev: float = 1.0, offset: int = 0
    ) -> Draw[NDArray[np.float64]]:
        """Normally distributed reals."""
        return _numbers(count, offset, np.float64, normal=_Numbers.Normal(mean=mean, stddev=stddev))

    @drawing
    def exponential(
        self, count: int, *, rate: float = 1.0, offset: int = 0
    ) -> Draw[NDArray[np.float64]]:
        """Exponentially distributed reals, whose mean is 1 / `rate`."""
        return _numbers(count, offset, np.float64, exponential=_Numbers.Exponential(rate=rate))

    @drawing
    def bernoulli(self, count: int, *, p: float, offset: int = 0) -> Draw[NDArray[np.bool_]]:
        """Booleans, each true with probability `p`."""
        return _numbers(count, offset, np.bool_, bernoulli=_Numbers.Bernoulli(p=p))

    @drawing
    def strings(
        self, count: int, *, length: int = 32, alphabet: str | None = None, offset: int = 0
    ) -> Draw[list[str]]:
        """Text over `alphabet`, by default 0-9, A-Z and a-z. Fresh text is key-grade."""
        length = whole("length", length, 1, _MAX_TEXT_LENGTH)
        text = pb.GetTokensRequest.Text(length=length, alphabet=alphabet)
        return _texts(count, offset, length * (1 if text.alphabet.isascii() else 4), text=text)

    @drawing
    def uuids(self, count: int, *, offset: int = 0) -> Draw[list[str]]:
        """Version 4 UUIDs, in lower case with hyphens. Fresh ones are key-grade."""
        return _texts(count, offset, _UUID_LENGTH, uuid=pb.GetTokensRequest.Uuid())
