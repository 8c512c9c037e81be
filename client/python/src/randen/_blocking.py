"""The client whose calls block."""

from collections.abc import Generator

from randen._batch import BaseBatch
from randen._cursor import BaseCursor
from randen._flavours import Blocking
from randen._rngs import Rngs
from randen._sources import CHUNK_BYTES, BaseClient, BaseSession, Streams


class _Streams(Streams, Blocking):
    def stream(
        self, size: int | None = None, *, offset: int = 0, chunk_size: int = CHUNK_BYTES
    ) -> Generator[bytes, None, None]:
        """The result of `bytes` in chunks, or with no `size` an endless one. It takes one draw."""
        return self._chunks(size, offset, chunk_size)


class Session(BaseSession, _Streams):
    """An immutable value that decides results: the same call gives the same result, always.

    A call of the same kind with other parameters would share its bits, and is refused.
    """

    def cursor(self) -> "Cursor":
        """Counts draws, from this session's on."""
        return Cursor(self)


class Cursor(BaseCursor[Session], _Streams):
    """Gives each call the next draw of a session. Threads may share it; processes can't."""


class Batch(BaseBatch):
    """Collects draws, and sends them at the end of a `with` block."""

    def send(self) -> None:
        """Sends the draws so far. A draw that the daemon refuses raises in its `result`."""
        self._client._call(self._send)

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None:
            self.send()


class Client(BaseClient[Session], _Streams):
    """Fresh results, and the way to sessions. It may be shared, pickled and forked."""

    _session_type = Session

    def rngs(self, *, max_age: float = 60.0) -> Rngs:
        """A new Rng for each request. Make one source and share it.

        Its keys are fetched ahead, and none is given out later than `max_age` seconds after that.
        """
        return Rngs(self._link, max_age)

    def batch(self) -> Batch:
        return Batch(self)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
