"""What a drawing method asks for, and where the answer is put together."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from google.protobuf.message import Message

from randen._errors import InvalidArgumentError, ProtocolError, RandenError
from randen._identity import Identity
from randen._uses import Uses
from randen.v1 import random_pb2 as pb

if TYPE_CHECKING:
    from randen._grpc import EarlyCall

# The units, or values of a parameter, in one request. Every daemon allows this many, and parses
# them faster than more, which would outgrow its caches and its heap.
_INPUTS_AT_ONCE = 65_536
_MOST_RESULT_BYTES = 16 << 30


def check_fits(count: int, value_bytes: int) -> None:
    if count * value_bytes > _MOST_RESULT_BYTES:
        raise InvalidArgumentError(
            f"{count} values would take more than the limit of 16 GiB in memory; ask for slices, "
            "with count and offset, or for bytes use stream()"
        )


@dataclass(slots=True)
class Request:
    """A draw, apart from its session."""

    # The RPC's request, without what differs from one slice of the result to the next.
    message: Message
    offset: int
    count: int
    # The least that one value takes in a reply.
    width: int
    # That of the array that holds the result. Bytes and text have none.
    dtype: type[np.generic] | None = None
    # The length of each value, if it is a vector.
    dimension: int = 1
    # Encoded fields that every slice needs, and those for the values from a start to an end.
    shared: bytes = b""
    inputs: Callable[[int, int], bytes] | None = None
    # Whether the inputs are ids, which stand in place of a count and an offset.
    has_units: bool = False
    # Whether no index may come twice, as it could from separate fresh calls.
    is_one_order: bool = False
    # The purpose and the parameters, where other parameters would read the same bits.
    use: tuple[str, tuple[Any, ...]] | None = None
    # Makes the method's result of the bytes, the texts or the array.
    finish: Callable[[Any], Any] = lambda values: values

    @property
    def method(self) -> str:
        return type(self.message).__name__.removesuffix("Request")

    @property
    def part_size(self) -> int:
        """How many values to ask for at once."""
        return _INPUTS_AT_ONCE if self.inputs else self.count


class Result:
    """Takes the replies to a request in order."""

    # Set by `finish`.
    value: Any
    # If the whole request was sent ahead of time, this is that call.
    early_call: "EarlyCall | None" = None

    def __init__(
        self, request: Request, session: Identity | None, uses: Uses | None = None
    ) -> None:
        self.request, self.session, self.filled, self._uses = request, session, 0, uses
        check_fits(request.count, np.dtype(request.dtype or np.uint8).itemsize * request.dimension)
        self.error: RandenError | None = None
        self.values: Any = []
        if request.dtype is not None:
            self.values = np.empty(request.count * request.dimension, request.dtype)

    def encode(self, end: int) -> bytes:
        """The request for the values that are missing, up to `end`."""
        request, start = self.request, self.filled
        place: dict[str, Any] = {"session": self.session and self.session.message()}
        if not request.has_units:
            place["size" if request.method == "GetBytes" else "count"] = end - start
            place["offset"] = request.offset + start if self.session else 0
        parts = request.message, type(request.message)(**place)
        inputs = request.inputs(start, end) if request.inputs else b""
        return b"".join([*(part.SerializeToString() for part in parts), request.shared, inputs])

    @contextmanager
    def part(self) -> Iterator[None]:
        """An error in a request that was split names a position in its part."""
        start = self.filled
        try:
            yield
        except InvalidArgumentError as error:
            if start == 0:
                raise
            raise InvalidArgumentError(f"counting from position {start}: {error}") from None

    def room(self, end: int) -> Any:
        """Where the missing values go, up to `end`, if the result is an array."""
        if self.request.dtype is None:
            return None
        return self.values[self.filled * self.request.dimension : end * self.request.dimension]

    def add(
        self, reply: Any, end: int, is_last: bool = True, data: memoryview | None = None
    ) -> None:
        """The reply to a request for the values up to `end`, or a piece of that reply.

        `data` holds its bytes or its packed array, if those were cut out of it.
        """
        # A proxy or a stand-in may have dropped the session, or added one.
        mode = self.session.mode if self.session else pb.MODE_FRESH
        if reply.mode != mode:
            got = pb.Mode.Name(reply.mode) if reply.mode in pb.Mode.values() else reply.mode
            raise ProtocolError(f"the reply's mode is {got}, not {pb.Mode.Name(mode)}")
        piece: Any
        if self.request.dtype is not None:
            # Narrow integers are indices, which have no sign. The rest need no conversion.
            kind, width = self.values.dtype.kind, reply.packed.width
            if width not in (4, 8):
                raise ProtocolError(f"the reply's numbers have the width {width}")
            if kind == "b" or (kind == "i" and width < 8):
                kind = "u"
            piece = np.frombuffer(data or reply.packed.data, f"<{kind}{width}")
        else:
            piece = (data or reply.data) if self.request.method == "GetBytes" else reply.tokens[:]
        start = self.filled * self.request.dimension
        self.filled += len(piece) // self.request.dimension
        if is_last or self.filled > end:
            self.check_filled(end)
        if self.request.method != "GetBytes":
            self.values[start : start + len(piece)] = piece
        elif len(piece) == self.request.count:
            self.values = bytes(piece)
        else:
            # BytesIO writes into this object and hands it back, so the result is never copied.
            self.values = self.values or io.BytesIO(bytes(self.request.count))
            self.values.write(piece)

    def check_filled(self, end: int) -> None:
        if self.filled != end:
            raise ProtocolError(f"the reply's size is {self.filled}, not {end}")

    def finish(self) -> Any:
        # Only now is the call known to be valid, and a refused one has used nothing.
        if self._uses is not None and self.request.use is not None:
            purpose, parameters = self.request.use
            self._uses.add(purpose, self.request.offset, self.request.count, parameters)
        values = self.values.getvalue() if isinstance(self.values, io.BytesIO) else self.values
        self.value = self.request.finish(values)
        return self.value
