"""Calls with deadlines and retries, alone or several at once."""

import asyncio
import contextlib
import math
import os
import random
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import grpc

from randen._channels import channels
from randen._endpoint import Endpoint
from randen._errors import (
    DeadlineExceededError,
    InvalidArgumentError,
    RandenError,
    UnavailableError,
    from_status,
)
from randen._limits import MAX_REQUEST_BYTES
from randen._steps import Pause, Steps

_CALLS_IN_FLIGHT = 4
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

    def deadline(self) -> float:
        """That of a logical call which starts now."""
        return math.inf if self.timeout is None else time.monotonic() + self.timeout

    def give_up(self, deadline: float) -> float:
        """When a round trip that starts now has had its chance."""
        return min(deadline, time.monotonic() + self.retry_for)


def _error_of(failure: grpc.RpcError | ValueError) -> RandenError:
    if isinstance(failure, grpc.RpcError):
        return from_status(failure.code().value[0], failure.details())
    return UnavailableError("another thread closed the channel")


class Call:
    """One request, sent until it is answered. The daemon keeps no state, so that is harmless."""

    __slots__ = ("_future", "_give_up", "_link", "_method", "_outcome", "_pid", "_request")

    def __init__(self, link: Link, method: str, request: bytes) -> None:
        # The server's refusal would look like overload.
        if len(request) > MAX_REQUEST_BYTES:
            raise InvalidArgumentError(
                f"the request has {len(request)} bytes; the limit is {MAX_REQUEST_BYTES}"
            )
        self._link, self._method, self._request = link, method, request
        self._future: grpc.Future | None = None
        self._outcome: bytes | RandenError = b""
        self._give_up = 0.0
        self._pid = 0

    def start(self, deadline: float) -> None:
        """Sends the request ahead of `finish`, unless that has been done."""
        if self._started() is None:
            self._give_up = self._link.give_up(deadline)
            self._send()

    def finish(self, deadline: float) -> Steps[bytes]:
        self._give_up = self._link.give_up(deadline)
        pause, cause = 0.0, None
        try:
            while True:
                yield self
                self._future = None
                if isinstance(self._outcome, bytes):
                    return self._outcome
                if isinstance(self._outcome, UnavailableError):
                    cause = self._outcome
                elif not isinstance(self._outcome, DeadlineExceededError):
                    raise self._outcome
                yield Pause(min(pause * _jitter.uniform(0.5, 1), self._time_left()))
                if self._time_left() == 0:
                    raise self._out_of_time(deadline, cause)
                pause = min(max(2 * pause, _FIRST_PAUSE), _LONGEST_PAUSE)
                channels.close_if_certificates_changed(self._link.endpoint)
        finally:
            self.cancel()

    def cancel(self) -> None:
        if (future := self._started()) is not None:
            future.cancel()
        self._future = None

    def block(self) -> None:
        if (future := self._started()) is not None:
            return self._collect(future)
        # Unlike a future, this needs no second thread.
        channel = channels.get(self._link.endpoint)
        channel.calls_under_way.add(self)
        try:
            self._outcome = channel.method(self._method)(self._request, self._time_left())
        except (grpc.RpcError, ValueError) as failure:
            self._outcome = _error_of(failure)
        finally:
            channel.calls_under_way.discard(self)

    async def wait(self) -> None:
        """Waits on the shared channel. One of grpc.aio's would be tied to a loop."""
        if (future := self._started() or self._send()) is None:
            return
        loop, done = asyncio.get_running_loop(), asyncio.Event()

        def wake(_: grpc.Future) -> None:
            # The loop of a cancelled task may have closed by now.
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(done.set)

        future.add_done_callback(wake)
        await done.wait()
        self._collect(future)

    def _started(self) -> grpc.Future | None:
        # A fresh reply that came before a fork is the parent's alone.
        return self._future if self._future is not None and self._pid == os.getpid() else None

    def _send(self) -> grpc.Future | None:
        channel = channels.get(self._link.endpoint)
        try:
            future = channel.method(self._method).future(self._request, self._time_left())
        except (grpc.RpcError, ValueError) as failure:
            self._outcome = _error_of(failure)
            return None
        self._future, self._pid = future, os.getpid()
        channel.calls_under_way.add(future)
        future.add_done_callback(channel.calls_under_way.discard)
        return future

    def _collect(self, future: grpc.Future) -> None:
        failure = future.exception()
        self._outcome = future.result() if failure is None else _error_of(failure)

    def _time_left(self) -> float:
        return min(max(self._give_up - time.monotonic(), 0), _LONGEST_ATTEMPT)

    def _out_of_time(self, deadline: float, cause: RandenError | None) -> RandenError:
        link, why = self._link, "" if cause is None else f": {cause}"
        if self._give_up == deadline:
            return DeadlineExceededError(
                f"the call to {link.endpoint.address} passed its timeout of {link.timeout} s{why}"
            )
        kind = DeadlineExceededError if cause is None else type(cause)
        return kind(f"no result from {link.endpoint.address} in {link.retry_for} s{why}")


class Pipeline:
    """Replies in order. The daemon works on the next few while the caller takes one in.

    Each request comes with the count that it asks for, which is returned with its reply.
    """

    def __init__(self, link: Link, method: str, requests: Iterator[tuple[int, bytes]]) -> None:
        self._waiting = ((count, Call(link, method, request)) for count, request in requests)
        self._window: deque[tuple[int, Call]] = deque()

    def next(self, deadline: float) -> Steps[tuple[int, bytes] | None]:
        self._window.extend(islice(self._waiting, _CALLS_IN_FLIGHT - len(self._window)))
        if not self._window:
            return None
        if len(self._window) > 1:
            for _, call in self._window:
                call.start(deadline)
        count, call = self._window.popleft()
        return count, (yield from call.finish(deadline))

    def close(self) -> None:
        while self._window:
            self._window.pop()[1].cancel()
