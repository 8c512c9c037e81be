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


class _EngineKeys:
    """In this process there is nothing to wait for, so each key is made when it is wanted."""

    def __init__(self, link: InProcess) -> None:
        self._engine, self._open = link.engine, backend().take_rng
        self._key_id = pb.GetInfoResponse.FromString(
            link.engine.call("GetInfo", b"")
        ).current_key_id

    def take(self) -> State:
        seed = secrets.token_urlsafe(SEED_BYTES * 3 // 4)
        node: Any = self._engine.node(seed, self._key_id or None, False, (KEY_CHILD,), True)
        return self._open(bytearray(seed.encode() + node.bytes(0, KEY_BYTES, 0)), 0, self._key_id)

    def close(self) -> None:
        """It holds no Rng's key."""


class BaseRngs:
    def __init__(self, link: Link | InProcess, max_age: float, needs_key: bool = False) -> None:
        if not max_age >= 1:
            raise InvalidArgumentError(f"max_age is {max_age}; it must be at least a second")
        self._link, self._max_age = link, max_age
        self._keys: KeyStock | _EngineKeys
        if isinstance(link, Link):
            self._keep(KeyStock(link, max_age, needs_key))
        else:
            self._keys = _EngineKeys(link)

    def close(self) -> None:
        """Stops the fetching, and wipes the keys in hand. Rngs that were taken go on."""
        self._keys.close()

    def __enter__(self: R) -> R:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new source, and holds no key."""
        needs_key = isinstance(self._keys, KeyStock) and self._keys.needs_key
        return type(self), (self._link, self._max_age, needs_key)

    def _keep(self, stock: KeyStock) -> None:
        self._keys = stock
        weakref.finalize(self, stock.abandon)

    def _next_attempt(self, start: float) -> tuple[concurrent.futures.Future[None] | None, float]:
        """What to wait for when no key is in hand, if anything, and for how long."""
        link, stock = self._link, self._keys
        assert isinstance(link, Link) and isinstance(stock, KeyStock)
        if stock.is_forked():
            self._keep(stock := stock.successor())
        left = start + (link.timeout or min(link.retry_for, LONGEST_WAIT)) - time.monotonic()
        return stock.next_attempt(is_late=left <= 0), min(left, LONGEST_WAIT)


class Rngs(BaseRngs):
    """An endless iterator of new Rngs. Threads may share it, and a fork gets keys of its own."""

    def __iter__(self) -> "Rngs":
        return self

    def __next__(self) -> Rng:
        """It waits only if no key is in hand. If the daemon then gives none, the error says why."""
        if (state := self._keys.take()) is None:
            start = time.monotonic()
            while state is None:
                attempt, seconds = self._next_attempt(start)
                if attempt is not None:
                    concurrent.futures.wait([attempt], seconds)
                state = self._keys.take()
        return Rng(state)

    next = __next__


class AsyncRngs(BaseRngs):
    """As `Rngs`, for `await anext(rngs)`. An Rng's own draws never wait, so they aren't awaited."""

    def __aiter__(self) -> "AsyncRngs":
        return self

    async def __anext__(self) -> Rng:
        start = time.monotonic()
        while (state := self._keys.take()) is None:
            attempt, seconds = self._next_attempt(start)
            if attempt is not None:
                ended = asyncio.wrap_future(attempt)
                try:
                    await asyncio.wait([ended], timeout=seconds)
                finally:
                    ended.cancel()
        return Rng(state)

    next = __anext__
