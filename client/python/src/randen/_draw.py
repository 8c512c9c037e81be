"""One logical call: its slices, and how they are fetched."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from google.protobuf.message import Message

from randen._calls import Call, Link, Pipeline
from randen._errors import InvalidArgumentError, ProtocolError
from randen._identity import Identity
from randen._limits import MAX_BYTES
from randen._sinks import MappedSink, Sink, read_bytes
from randen._steps import Steps
from randen._token import parse_token
from randen._wire import delimited
from randen.v1 import random_pb2 as pb

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

# The same in every request.
_SESSION = pb.GetBytesRequest.SESSION_FIELD_NUMBER

# Large enough to hide the cost of a call, and small enough for the daemon's work to overlap ours.
# It holds whole blocks of numbers, so the daemon skips nothing.
SLICE_BYTES = 2 << 20
_MANY_RESULTS = 1 << 16


@cache
def _let_malloc_reuse_replies() -> None:
    """glibc keeps free memory up to twice the largest block freed so far: see mallopt(3).

    gRPC copies each reply three times. Kept, that memory costs no page faults in the next call.
    """
    np.empty(4 * MAX_BYTES, np.uint8)


class Rpc(NamedTuple):
    name: str
    request: Callable[..., Message]
    # Its field in a Batch's draws and results.
    batch_field: int
    count_field: str = "count"


_IN_BATCH = pb.BatchRequest.Draw
GET_BYTES = Rpc("GetBytes", pb.GetBytesRequest, _IN_BATCH.GET_BYTES_FIELD_NUMBER, "size")
SHUFFLE = Rpc("Shuffle", pb.ShuffleRequest, _IN_BATCH.SHUFFLE_FIELD_NUMBER)
SAMPLE = Rpc("Sample", pb.SampleRequest, _IN_BATCH.SAMPLE_FIELD_NUMBER)
GET_NUMBERS = Rpc("GetNumbers", pb.GetNumbersRequest, _IN_BATCH.GET_NUMBERS_FIELD_NUMBER)
GET_TOKENS = Rpc("GetTokens", pb.GetTokensRequest, _IN_BATCH.GET_TOKENS_FIELD_NUMBER)
PERMUTE = Rpc("Permute", pb.PermuteRequest, _IN_BATCH.PERMUTE_FIELD_NUMBER)
ASSIGN = Rpc("Assign", pb.AssignRequest, _IN_BATCH.ASSIGN_FIELD_NUMBER)

# How many results it asks for, and the encoded request.
Slice = tuple[int, bytes]


@dataclass(slots=True)
class ByOffset:
    """`count` results from `offset` on, where `shared` is what every slice's request says."""

    rpc: Rpc
    shared: bytes
    offset: int
    count: int
    per_slice: int

    def is_whole(self) -> bool:
        return self.count <= self.per_slice

    def cut(self, in_session: bool) -> Iterator[Slice]:
        """At least one slice, so that the daemon checks even a request for nothing."""
        for start in range(0, max(self.count, 1), self.per_slice):
            count = min(self.per_slice, self.count - start)
            place = {self.rpc.count_field: count, "offset": in_session * (self.offset + start)}
            yield count, self.shared + self.rpc.request(**place).SerializeToString()


@dataclass(slots=True)
class Precut:
    """Slices that each hold a part of the input."""

    rpc: Rpc
    count: int
    slices: Sequence[Slice]
    offset: int = 0

    def is_whole(self) -> bool:
        return len(self.slices) == 1

    def cut(self, in_session: bool) -> Iterator[Slice]:
        return iter(self.slices)


def requests(slicer: ByOffset | Precut, identity: Identity | None) -> Iterator[Slice]:
    """Every slice has the same session, and so the same draw."""
    if slicer.count >= _MANY_RESULTS:
        _let_malloc_reuse_replies()
    session = b"" if identity is None else delimited(_SESSION, identity.encode())
    return ((count, session + request) for count, request in slicer.cut(identity is not None))


def check_offset(slicer: ByOffset | Precut, identity: Identity | None) -> None:
    if identity is None and slicer.offset != 0:
        raise InvalidArgumentError("offset needs a session, as fresh results never repeat")


def check_mode(mode: int, identity: Identity | None) -> None:
    """Catches a proxy or a stand-in that dropped the session, or that added one."""
    expected = pb.MODE_FRESH if identity is None else identity.mode
    if mode != expected:
        got = pb.Mode.Name(mode) if mode in pb.Mode.values() else mode
        raise ProtocolError(f"the reply's mode is {got}, not {pb.Mode.Name(expected)}")


def open_session(link: Link, deadline: float, seed_only: bool = False) -> Steps[Identity]:
    request = pb.OpenSessionRequest(seed_only=seed_only).SerializeToString()
    reply = yield from Call(link, "OpenSession", request).finish(deadline)
    return parse_token(pb.OpenSessionResponse.FromString(reply).token)


@dataclass(slots=True)
class Draw(Generic[T_co]):
    """What to ask for, apart from the session, and where to put it. It runs once."""

    slicer: ByOffset | Precut
    sink: Sink[T_co]
    # What one result takes in a reply, at most.
    result_bytes: int
    # Whether no index may come twice, as it could from separate fresh calls.
    is_one_order: bool = False

    def map(self, convert: Callable[[Any], T]) -> "Draw[T]":
        sink = MappedSink(self.sink, convert)
        return Draw(self.slicer, sink, self.result_bytes, self.is_one_order)

    def run(self, link: Link, identity: Identity | None, deadline: float) -> Steps[T_co]:
        if identity is None and self.is_one_order and not self.slicer.is_whole():
            identity = yield from open_session(link, deadline)
        pipeline = Pipeline(link, self.slicer.rpc.name, requests(self.slicer, identity))
        with closing(pipeline):
            while answered := (yield from pipeline.next(deadline)):
                count, reply = answered
                check_mode(self.sink.add(memoryview(reply), count), identity)
        return self.sink.result()


class Chunks:
    """A stream of bytes. Each chunk is a call at its own offset, so a retry resumes the stream."""

    def __init__(self, link: Link, identity: Identity | None, slicer: ByOffset) -> None:
        check_offset(slicer, identity)
        self._link, self._identity = link, identity
        self._pipeline = Pipeline(link, slicer.rpc.name, requests(slicer, identity))

    def next(self) -> Steps[bytes]:
        """Empty at the end."""
        answered = yield from self._pipeline.next(self._link.deadline())
        if answered is None:
            return b""
        count, reply = answered
        mode, data = read_bytes(memoryview(reply), count)
        check_mode(mode, self._identity)
        return bytes(data)

    def close(self) -> None:
        self._pipeline.close()
