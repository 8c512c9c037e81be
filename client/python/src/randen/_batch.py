"""Many draws in few round trips."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar, overload

from randen._calls import Call, Link
from randen._draw import ASSIGN, PERMUTE, Draw, check_mode, requests
from randen._errors import (
    InvalidArgumentError,
    PermissionDeniedError,
    ProtocolError,
    RandenError,
    UnknownKeyError,
    from_status,
)
from randen._flavours import Batching
from randen._identity import Identity
from randen._limits import MAX_BATCH_DRAWS, MAX_BYTES
from randen._orders import NamedByPath, Orders
from randen._sources import BaseCursor, BaseSession
from randen._steps import Steps
from randen._token import format_token
from randen._values import Values
from randen._wire import Fields, delimited, scan
from randen.v1 import random_pb2 as pb

T_co = TypeVar("T_co", covariant=True)

# What the daemon sets aside in the reply for any draw, in case it fails.
_DRAW_OVERHEAD_BYTES = 320


class Pending(Generic[T_co]):
    """A draw in a batch."""

    __slots__ = ("_draw", "_error", "_identity", "_is_done", "_value")
    _value: T_co

    def __init__(self, draw: Draw[T_co], identity: Identity | None) -> None:
        self._draw, self._identity = draw, identity
        self._error: RandenError | None = None
        self._is_done = False

    def result(self) -> T_co:
        """What the single call returns or raises."""
        if self._error is not None:
            raise self._error
        if not self._is_done:
            raise RuntimeError("the batch has not been sent")
        return self._value

    @property
    def token(self) -> str | None:
        """The token that replays the result; None if it is fresh."""
        return None if self._identity is None else format_token(self._identity)

    def _run_alone(self, link: Link, deadline: float) -> Steps[None]:
        self._value = yield from self._draw.run(link, self._identity, deadline)
        self._is_done = True

    def _accept(self, result: memoryview) -> None:
        fields, slicer = Fields(result), self._draw.slicer
        if failure := fields.view(pb.BatchResponse.Result.ERROR_FIELD_NUMBER):
            error = pb.BatchResponse.Error.FromString(bytes(failure))
            self._error = from_status(error.code, error.message)
            return
        mode = self._draw.sink.add(fields.view(slicer.rpc.batch_field), slicer.count)
        check_mode(mode, self._identity)
        self._value, self._is_done = self._draw.sink.result(), True


class _Entry(NamedTuple):
    pending: Pending[Any]
    # As a field of BatchRequest.
    encoded: bytes


def _groups(queue: list[Pending[Any]]) -> Iterator[list[_Entry]]:
    """Packs the draws into batches that fit one request and one reply. A large one goes alone."""
    group: list[_Entry] = []
    total = 0
    for pending in queue:
        slicer = pending._draw.slicer
        if not slicer.is_whole():
            yield [_Entry(pending, b"")]
            continue
        ((_, request),) = requests(slicer, pending._identity)
        draw = delimited(slicer.rpc.batch_field, request)
        size = max(len(draw), slicer.count * pending._draw.result_bytes) + _DRAW_OVERHEAD_BYTES
        if group and (total + size > MAX_BYTES or len(group) == MAX_BATCH_DRAWS):
            yield group
            group, total = [], 0
        group.append(_Entry(pending, delimited(pb.BatchRequest.DRAWS_FIELD_NUMBER, draw)))
        total += size
    if group:
        yield group


def _send_group(link: Link, group: list[_Entry], deadline: float) -> Steps[None]:
    if len(group) == 1:
        try:
            yield from group[0].pending._run_alone(link, deadline)
        except (InvalidArgumentError, PermissionDeniedError, UnknownKeyError) as error:
            group[0].pending._error = error
        return
    try:
        request = b"".join(entry.encoded for entry in group)
        reply = yield from Call(link, "Batch", request).finish(deadline)
    except InvalidArgumentError:
        # Too much work for one call, which only the daemon can count.
        half = len(group) // 2
        yield from _send_group(link, group[:half], deadline)
        yield from _send_group(link, group[half:], deadline)
        return
    results = [
        value
        for number, value in scan(memoryview(reply))
        if number == pb.BatchResponse.RESULTS_FIELD_NUMBER and isinstance(value, memoryview)
    ]
    if len(results) != len(group):
        raise ProtocolError(f"the reply has {len(results)} results for {len(group)} draws")
    for entry, result in zip(group, results, strict=True):
        entry.pending._accept(result)


class BatchedDraws(Values, Orders, Batching):
    """The drawing methods, each of which adds its draw to a batch and returns a Pending."""

    def __init__(self, batch: "BaseBatch", take: Callable[[], Identity | None]) -> None:
        self._batch, self._take_from_source = batch, take

    def _take(self) -> Identity | None:
        return self._take_from_source()

    def _run(self, draw: Draw[Any], identity: Identity | None) -> Pending[Any]:
        return self._batch._run(draw, identity)


class BatchedSession(BatchedDraws, NamedByPath):
    pass


class BaseBatch(Values, Orders, Batching):
    def __init__(self, link: Link) -> None:
        self._link = link
        self._queue: list[Pending[Any]] = []
        self._taken: set[Identity] = set()

    @overload
    def of(self, source: BaseSession) -> BatchedSession: ...
    @overload
    def of(self, source: BaseCursor[Any]) -> BatchedDraws: ...
    def of(self, source: BaseSession | BaseCursor[Any]) -> BatchedDraws:
        """Draws of a session or a cursor. The batch's own methods draw fresh results."""
        kind = BatchedSession if isinstance(source, BaseSession) else BatchedDraws
        return kind(self, source._take)

    def _run(self, draw: Draw[Any], identity: Identity | None) -> Pending[Any]:
        # The daemon's rule, which would otherwise hold only within each round trip.
        if identity is not None and draw.slicer.rpc not in (PERMUTE, ASSIGN):
            if identity in self._taken:
                raise InvalidArgumentError(
                    "the batch already has this session and draw; use a cursor or a child"
                )
            self._taken.add(identity)
        self._queue.append(Pending(draw, identity))
        return self._queue[-1]

    def _send(self) -> Steps[None]:
        queue, self._queue, self._taken = self._queue, [], set()
        deadline = self._link.deadline()
        try:
            for group in _groups(queue):
                yield from _send_group(self._link, group, deadline)
        except RandenError as error:
            for pending in queue:
                if not pending._is_done:
                    pending._error = pending._error or error
            raise
