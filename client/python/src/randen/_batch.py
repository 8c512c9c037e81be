"""Many draws in few round trips."""

from typing import Any, overload

from randen._cursor import BaseCursor
from randen._errors import InvalidArgumentError, RandenError
from randen._flavours import AnyCall, Batching, Pending, Source
from randen._identity import Identity
from randen._orders import NamedByPath, Orders
from randen._request import Result
from randen._sources import BaseSession
from randen._values import Values


class BatchedDraws(Values, Orders, Batching):
    """The drawing methods, each of which adds its draw to a batch and returns a Pending."""

    def __init__(self, batch: "BaseBatch", source: Source) -> None:
        self._batch, self._source, self._identity = batch, source, source._identity
        self._own_draw, self._uses = source._own_draw, source._uses

    def _take(self) -> int:
        return self._source._take()

    def _give_back(self, draw: int) -> None:
        self._source._give_back(draw)

    def _run(self, result: Result) -> Pending[Any]:
        return self._batch._run(result)


class BatchedSession(BatchedDraws, NamedByPath):
    """The same for a session, which also has `permute`, `assign`, `arm` and `per`."""


class BaseBatch(Values, Orders, Batching):
    def __init__(self, client: Source) -> None:
        self._client = client
        self._queue: list[Result] = []
        self._taken: set[Identity] = set()

    @overload
    def of(self, source: BaseSession) -> BatchedSession: ...
    @overload
    def of(self, source: BaseCursor[Any]) -> BatchedDraws: ...
    def of(self, source: BaseSession | BaseCursor[Any]) -> BatchedDraws:
        """Draws of a session or a cursor. The batch's own methods draw fresh results."""
        return (BatchedSession if isinstance(source, BaseSession) else BatchedDraws)(self, source)

    def _run(self, result: Result) -> Pending[Any]:
        # The daemon refuses a repeated draw too, but only within one round trip.
        is_named_by_path = result.request.has_units or result.request.method == "Permute"
        if result.session is not None and not is_named_by_path:
            if result.session in self._taken:
                raise InvalidArgumentError(
                    "the batch already has this session and draw; use a cursor or a child"
                )
            self._taken.add(result.session)
        self._queue.append(result)
        return Pending(result)

    async def _send(self, call: AnyCall) -> None:
        queue, self._queue, self._taken = self._queue, [], set()
        try:
            await call.batch(queue)
        except RandenError as error:
            for result in queue:
                result.error = result.error or error
            raise
