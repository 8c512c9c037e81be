"""The sources that give each request a new Rng."""

import asyncio
import concurrent.futures
import secrets
import time
import weakref
from typing import Any, TypeVar

from randen._calls import Link
from randen._errors import InvalidArgumentError
from randen._in_process import InProcess
from randen._key_stock import LONGEST_WAIT, KeyStock
from randen._rng import Rng
from randen._rng_backend import KEY_BYTES, KEY_CHILD, SEED_BYTES, State, backend
from randen.v1 import random_pb2 as pb

R = TypeVar("R", bound="BaseRngs")


class BaseRngs:
    def __init__(self, link: Link | InProcess, max_age: float) -> None:
        if not max_age >= 1:
            raise InvalidArgumentError(f"max_age is {max_age}; it must be at least a second")
        self._link, self._max_age, self._forks = link, max_age, backend().forks
        self._stock: KeyStock | None = None
        if isinstance(link, Link):
            self._wait = link.timeout or min(link.retry_for, LONGEST_WAIT)
            self._restock(link, needs_key=False)
        else:
            info = pb.GetInfoResponse.FromString(link.engine.call("GetInfo", b""))
            self._key_id = info.current_key_id

    def close(self) -> None:
        """Stops the fetching, and wipes the keys in hand. Rngs that were taken go on."""
        if self._stock is not None:
            self._stock.close()

    def __enter__(self: R) -> R:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new source, and holds no key."""
        return type(self), (self._link, self._max_age)

    def _restock(self, link: Link, needs_key: bool) -> KeyStock:
        self._stock = stock = KeyStock(link, self._max_age, needs_key)
        weakref.finalize(self, stock.abandon)
        return stock

    def _take(self) -> State | None:
        link, stock = self._link, self._stock
        if isinstance(link, InProcess):
            seed = secrets.token_urlsafe(SEED_BYTES)[:SEED_BYTES]
            node: Any = link.engine.node(seed, self._key_id or None, False, (KEY_CHILD,), True)
            entry = bytearray(seed.encode() + node.bytes(0, KEY_BYTES, 0))
            return backend().take_rng(entry, 0, self._key_id)
        assert stock is not None
        if stock.forks != self._forks():
            stock.close()
            was_closed, stock = stock.is_closed, self._restock(link, stock.needs_key)
            if was_closed:
                stock.close()
        return stock.take()

    def _next_attempt(self, start: float) -> tuple[concurrent.futures.Future[None] | None, float]:
        """What to wait for, if anything, and for how long."""
        assert self._stock is not None
        left = start + self._wait - time.monotonic()
        return self._stock.next_attempt(is_late=left <= 0), min(left, LONGEST_WAIT)


class Rngs(BaseRngs):
    """An endless iterator of new Rngs. Threads may share it, and a fork gets keys of its own."""

    def __iter__(self) -> "Rngs":
        return self

    def __next__(self) -> Rng:
        """It waits only if no key is in hand. If the daemon then gives none, the error says why."""
        if (state := self._take()) is None:
            start = time.monotonic()
            while state is None:
                attempt, seconds = self._next_attempt(start)
                if attempt is not None:
                    concurrent.futures.wait([attempt], seconds)
                state = self._take()
        return Rng(state)

    next = __next__


class AsyncRngs(BaseRngs):
    """As `Rngs`, for `await anext(rngs)`. An Rng's own draws never wait, so they aren't awaited."""

    def __aiter__(self) -> "AsyncRngs":
        return self

    async def __anext__(self) -> Rng:
        start = time.monotonic()
        while (state := self._take()) is None:
            attempt, seconds = self._next_attempt(start)
            if attempt is not None:
                ended = asyncio.wrap_future(attempt)
                try:
                    await asyncio.wait([ended], timeout=seconds)
                finally:
                    ended.cancel()
        return Rng(state)

    next = __anext__
