"""Where the replies to one logical call are put together."""

import io
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from randen._errors import ProtocolError
from randen._wire import Fields
from randen.v1 import random_pb2 as pb

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

# The same in every reply.
_MODE = pb.GetBytesResponse.MODE_FIELD_NUMBER


class Sink(Protocol[T_co]):
    def add(self, reply: memoryview, count: int) -> int:
        """Takes the next reply, which must hold `count` things, and returns its mode."""

    def result(self) -> T_co: ...


def _check_size(got: int, expected: int) -> None:
    if got != expected:
        raise ProtocolError(f"the reply's size is {got}, not {expected}")


def read_bytes(reply: memoryview, count: int) -> tuple[int, memoryview]:
    """The mode and data of a GetBytes reply."""
    fields = Fields(reply)
    data = fields.view(pb.GetBytesResponse.DATA_FIELD_NUMBER)
    _check_size(len(data), count)
    return fields.integer(_MODE), data


class BytesSink:
    def __init__(self, size: int) -> None:
        # BytesIO writes into this object and hands it back, so the result is never copied.
        self._buffer = io.BytesIO(bytes(size))

    def add(self, reply: memoryview, count: int) -> int:
        mode, data = read_bytes(reply, count)
        self._buffer.write(data)
        return mode

    def result(self) -> bytes:
        return self._buffer.getvalue()


class ArraySink:
    """Reads the Packed message in field `number`, whose elements are `sent_as`."""

    def __init__(self, count: int, dtype: DTypeLike, number: int, sent_as: str) -> None:
        self._array = np.empty(count, dtype)
        self._number, self._sent_as = number, np.dtype(sent_as)
        self._filled = 0

    def add(self, reply: memoryview, count: int) -> int:
        fields = Fields(reply)
        data = Fields(fields.view(self._number)).view(pb.Packed.DATA_FIELD_NUMBER)
        _check_size(len(data), count * self._sent_as.itemsize)
        self._array[self._filled : self._filled + count] = np.frombuffer(data, self._sent_as)
        self._filled += count
        return fields.integer(_MODE)

    def result(self) -> NDArray[Any]:
        return self._array


class TextSink:
    def __init__(self) -> None:
        self._texts: list[str] = []

    def add(self, reply: memoryview, count: int) -> int:
        message = pb.GetTokensResponse.FromString(bytes(reply))
        _check_size(len(message.tokens), count)
        self._texts += message.tokens[:]
        return message.mode

    def result(self) -> list[str]:
        return self._texts


class MappedSink(Generic[T]):
    def __init__(self, sink: Sink[Any], convert: Callable[[Any], T]) -> None:
        self._sink, self._convert = sink, convert

    def add(self, reply: memoryview, count: int) -> int:
        return self._sink.add(reply, count)

    def result(self) -> T:
        return self._convert(self._sink.result())
