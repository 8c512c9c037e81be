"""The client whose calls are awaited. It belongs to no event loop."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import closing
from typing import Any
from weakref import WeakKeyDictionary

from randen._batch import BaseBatch
from randen._cursor import BaseCursor
from randen._flavours import Awaiting
from randen._rngs import AsyncRngs
from randen._sources import CHUNK_BYTES, BaseClient, BaseSession, Chunks, Streams


def _current_task() -> asyncio.Task[Any] | None:
    try:
        return asyncio.current_task()
    except RuntimeError:
        return None


async def _awaited(chunks: Chunks) -> AsyncGenerator[bytes, None]:
    with closing(chunks):
        for chunk in chunks:
            yield await chunk


class _Streams(Streams, Awaiting):
    def stream(
        self, size: int | None = None, *, offset: int = 0, chunk_size: int = CHUNK_BYTES
    ) -> AsyncGenerator[bytes, None]:
        """As `Client.stream`, for `async for`."""
        return _awaited(self._chunks(size, offset, chunk_size))


class AsyncSession(BaseSession, _Streams):
    """As `Session`."""

    def cursor(self) -> "AsyncCursor":
        return AsyncCursor(self)


class AsyncCursor(BaseCursor[AsyncSession], _Streams):
    """As `Cursor`. A call takes its draw when it is made, whenever it is awaited."""

    def __init__(self, session: AsyncSession) -> None:
        super().__init__(session)
        self._by_task: WeakKeyDictionary[asyncio.Task[Any], int] = WeakKeyDictionary()

    def _take(self) -> int:
        draw = super()._take()
        if task := _current_task():
            self._by_task[task] = draw
        return draw

    def _latest(self) -> int:
        task, latest = _current_task(), super()._latest()
        return self._by_task.get(task, latest) if task else latest


class AsyncBatch(BaseBatch):
    """As `Batch`, for `async with`."""

    async def send(self) -> None:
        await self._client._call(self._send)

    async def __aenter__(self) -> "AsyncBatch":
        return self

    async def __aexit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None:
            await self.send()


class AsyncClient(BaseClient[AsyncSession], _Streams):
    """As `Client`."""

    _session_type = AsyncSession

    def rngs(self, *, max_age: float = 60.0) -> AsyncRngs:
        return AsyncRngs(self._link, max_age)

    def batch(self) -> AsyncBatch:
        return AsyncBatch(self)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
