"""The client whose calls block."""

from collections.abc import Generator
from contextlib import closing

from randen._batch import BaseBatch
from randen._draw import SLICE_BYTES, Chunks
from randen._flavours import Blocking
from randen._sources import BaseClient, BaseCursor, BaseSession
from randen._steps import block
from randen._values import stream_slicer
from randen.v1 import random_pb2 as pb


def _iterate(chunks: Chunks) -> Generator[bytes, None, None]:
    with closing(chunks):
        while chunk := block(chunks.next()):
            yield chunk


class _Streams(Blocking):
    def stream(
        self, size: int | None = None, *, offset: int = 0, chunk_size: int = SLICE_BYTES
    ) -> Generator[bytes, None, None]:
        """The result of `bytes` in chunks, or with no `size` an endless one. It takes one draw."""
        slicer = stream_slicer(size, offset, chunk_size)
        return _iterate(Chunks(self._link, self._take(), slicer))


class Session(BaseSession, _Streams):
    """An immutable value that decides results: the same call gives the same result, always."""

    def cursor(self) -> "Cursor":
        """Counts draws, from this session's on."""
        return Cursor(self)


class Cursor(BaseCursor[Session], _Streams):
    """Gives each call the next draw of a session. Threads may share it; processes can't."""


class Batch(BaseBatch):
    """Collects draws, and sends them at the end of a `with` block."""

    def send(self) -> None:
        """Sends the draws so far. A draw that the daemon refuses raises in its `result`."""
        block(self._send())

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None:
            self.send()


class Client(BaseClient[Session], _Streams):
    """Fresh results, and the way to sessions. It may be shared, pickled and forked."""

    _session_type = Session

    def open_session(self, *, seed_only: bool = False) -> Session:
        """A session with a fresh seed, and the daemon's current key unless `seed_only`."""
        return block(self._open_session(seed_only))

    def info(self) -> pb.GetInfoResponse:
        """The daemon's version, kernel, key ids and limits."""
        return block(self._info())

    def batch(self) -> Batch:
        return Batch(self._link)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
