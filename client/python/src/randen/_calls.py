"""Deadlines and retries. The daemon keeps no state, so any request may be sent again."""

import asyncio
import math
import random
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, NamedTuple, TypeVar

from randen._channels import channels
from randen._endpoint import Endpoint, default_address
from randen._errors import DeadlineExceededError, RandenError, UnavailableError
from randen._wire import parse
from randen.v1 import random_pb2 as pb

T = TypeVar("T")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.5
# gRPC overflows on an infinite timeout.
_LONGEST_ATTEMPT = 86_400.0
# Not the `random` module's own generator, whose sequence belongs to the program.
_jitter = random.SystemRandom()


class Link(NamedTuple):
    """A daemon, and how long to wait for it."""

    endpoint: Endpoint
    timeout: float | None
    retry_for: float
    is_default_address: bool = False

    def node(self, session: object) -> None:
        """A daemon has no fast path."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled_link, tuple(self)


def _unpickled_link(*fields: Any) -> Link:
    """An address that came from the environment belongs to the machine, not to the session."""
    link = Link(*fields)
    if link.is_default_address:
        return link._replace(endpoint=link.endpoint._replace(address=default_address()))
    return link


def _advice(endpoint: Endpoint, cause: str) -> str:
    """gRPC gives one code to every failure to connect, and tells them apart only in words."""
    if "Connection refused" in cause or "No such file" in cause:
        return (
            f". Start a daemon there with `randend --listen={endpoint.address}`, name another in "
            "$RANDEN_SERVER, or do without one: randen.Client.in_process()"
        )
    if endpoint.tls is None:
        return ". If a daemon runs there and needs TLS, pass tls=randen.Tls(...)"
    return (
        ". If a daemon runs there, check both sides' certificates. PyPI's grpcio can't use one "
        "with an Ed25519, P-521 or RSA-PSS key: issue it with P-256, P-384 or plain RSA"
    )


class Call:
    """One call of a user's, however many round trips it takes.

    If it `blocks`, its coroutines never suspend. So one piece of logic serves both clients.
    """

    def __init__(self, link: Link, blocks: bool) -> None:
        self.link, self._blocks = link, blocks
        self._deadline = time.monotonic() + (link.timeout or math.inf)
        self._note_progress()

    def _note_progress(self) -> None:
        self._give_up = min(self._deadline, time.monotonic() + self.link.retry_for)
        self._pause = 0.0
        self._cause: RandenError | None = None

    async def ask(self, method: str, request: bytes) -> Any:
        return parse(getattr(pb, f"{method}Response"), await self.exchange(method, request))

    async def exchange(self, method: str, request: bytes) -> bytes:
        self._note_progress()
        while True:
            channel = channels.get(self.link.endpoint)
            try:
                if self._blocks:
                    return channel.call(method, request, self._time_left())
                return await channel.call_async(method, request, self._time_left())
            except (UnavailableError, DeadlineExceededError) as error:
                await self._back_off(error)

    async def stream(self, rest: Callable[[], bytes], take: Callable[[bytes], int]) -> None:
        """Calls StreamDraw for the `rest` until it ends. `take` says how far a piece got."""
        self._note_progress()
        furthest = 0
        while True:
            try:
                with closing(channels.get(self.link.endpoint).stream(rest())) as replies:
                    due = self._give_up
                    while piece := await self._wait(replies.next, due):
                        if (reached := take(piece)) > furthest:
                            furthest = reached
                            self._note_progress()
                        # A stream that flows may go on, even while it repeats what was lost.
                        due = min(self._deadline, time.monotonic() + self.link.retry_for)
                    return
            except (UnavailableError, DeadlineExceededError) as error:
                await self._back_off(error)

    async def _wait(self, read: Callable[..., T], *arguments: Any) -> T:
        return read(*arguments) if self._blocks else await asyncio.to_thread(read, *arguments)

    def _time_left(self) -> float:
        return min(max(self._give_up - time.monotonic(), 0), _LONGEST_ATTEMPT)

    async def _back_off(self, error: RandenError) -> None:
        """Waits before the next attempt, or raises if time is up."""
        if isinstance(error, UnavailableError):
            self._cause = error
        pause = max(error._pushback, 0) + self._pause * _jitter.uniform(0.5, 1)
        if self._blocks:
            time.sleep(min(pause, self._time_left()))
        else:
            await asyncio.sleep(min(pause, self._time_left()))
        if self._time_left() == 0:
            raise self.out_of_time() from None
        self._pause = min(max(2 * self._pause, _FIRST_PAUSE), _LONGEST_PAUSE)
        channels.close_if_certificates_changed(self.link.endpoint)

    def out_of_time(self) -> RandenError:
        (address, *_), timeout, retry_for, _ = self.link
        why = "" if self._cause is None else f": {self._cause}"
        if type(self._cause) is UnavailableError:
            why += _advice(self.link.endpoint, str(self._cause))
        if time.monotonic() >= self._deadline:
            return DeadlineExceededError(
                f"the call to {address} passed its timeout of {timeout} s{why}"
            )
        kind = DeadlineExceededError if self._cause is None else type(self._cause)
        return kind(f"no result from {address} in {retry_for} s{why}")
