"""The client whose calls are awaited. It belongs to no event loop."""

from collections.abc import AsyncGenerator
from contextlib import closing

from randen._batch import BaseBatch
from randen._draw import SLICE_BYTES, Chunks
from randen._flavours import Awaiting
from randen._sources import BaseClient, BaseCursor, BaseSession
from randen._steps import drive
from randen._values import stream_slicer
from randen.v1 import random_pb2 as pb


async def _iterate(chunks: Chunks) -> AsyncGenerator[bytes, None]:
    with closing(chunks):
        while chunk := await drive(chunks.next()):
            yield chunk


class _Streams(Awaiting):
    def stream(
        self, size: int | None = None, *, offset: int = 0, chunk_size: int = SLICE_BYTES
    ) -> AsyncGenerator[bytes, None]:
        """As `Client.stream`, for `async for`."""
        slicer = stream_slicer(size, offset, chunk_size)
        return _iterate(Chunks(self._link, self._take(), slicer))


class AsyncSession(BaseSession, _Streams):
    """As `Session`."""

    def cursor(self) -> "AsyncCursor":
        return AsyncCursor(self)


class AsyncCursor(BaseCursor[AsyncSession], _Streams):
    """As `Cursor`. A call takes its draw when it is made, whenever it is awaited."""


class AsyncBatch(BaseBatch):
    """As `Batch`, for `async with`."""

    async def send(self) -> None:
        await drive(self._send())

    async def __aenter__(self) -> "AsyncBatch":
        return self

    async def __aexit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None:
            await self.send()


class AsyncClient(BaseClient[AsyncSession], _Streams):
    """As `Client`."""

    _session_type = AsyncSession

    async def open_session(self, *, seed_only: bool = False) -> AsyncSession:
        return await drive(self._open_session(seed_only))

    async def info(self) -> pb.GetInfoResponse:
        return await drive(self._info())

    def batch(self) -> AsyncBatch:
        return AsyncBatch(self._link)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
