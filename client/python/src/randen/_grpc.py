"""One attempt at a call, with an encoded request. No other module imports gRPC."""

import asyncio
import contextlib
import math
import os
import threading
import time

import grpc

from randen._endpoint import Endpoint
from randen._errors import DeadlineExceededError, RandenError, UnavailableError, from_status
from randen._wire import parse
from randen.v1 import random_pb2 as pb

_SERVICE = "/randen.v1.RandomService/"
_DETAIL_TRAILER = "randen.v1.errordetail-bin"
_OPTIONS: dict[str, str | int] = {
    # An http_proxy in the environment must not see seeds and results.
    "grpc.enable_http_proxy": 0,
    # Retries are ours, and gRPC's would hold a copy of each request.
    "grpc.enable_retries": 0,
    # By default, gRPC may take two minutes to notice that a daemon is back.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    # A server whose machine has died sends no reset, and TCP would wait a quarter of an hour.
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 10_000,
    # gRPC sends no keepalive while another ping is under way, and gives that one a minute.
    "grpc.http2.ping_timeout_ms": 10_000,
    "grpc.use_local_subchannel_pool": 1,
}


def _error_of(failure: grpc.RpcError) -> RandenError:
    error = from_status(failure.code().value[0], failure.details() or "")
    trailers = dict(failure.trailing_metadata() or ())
    # A proxy may have sent anything.
    with contextlib.suppress(ValueError):
        error._pushback = int(trailers.get("grpc-retry-pushback-ms", 0)) / 1000
    if detail := trailers.get(_DETAIL_TRAILER):
        error._passed_a_limit = bool(parse(pb.ErrorDetail, detail).passed_limit)
    return error


class _OurErrors:
    """Translates gRPC's errors.

    A generator in its place, or the error in a local variable, would form a cycle with the
    traceback. That would keep the caller's result in memory until the next collection.
    """

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, failure: BaseException | None, traceback: object) -> None:
        if isinstance(failure, grpc.RpcError):
            raise _error_of(failure) from None
        if isinstance(failure, ValueError):
            raise UnavailableError("another thread closed the channel") from None


class Channel:
    def __init__(self, endpoint: Endpoint) -> None:
        self.pems = endpoint.read_pems()
        self.max_request_bytes = 0
        self.calls_under_way: set[object] = set()
        options = _OPTIONS | dict(endpoint.options)
        if endpoint.tls is None or self.pems is None:
            self._channel = grpc.insecure_channel(endpoint.address, [*options.items()])
            return
        if endpoint.tls.server_name is not None:
            options["grpc.ssl_target_name_override"] = endpoint.tls.server_name
        credentials = grpc.ssl_channel_credentials(*self.pems)
        self._channel = grpc.secure_channel(endpoint.address, credentials, [*options.items()])

    def call(self, method: str, request: bytes, seconds: float) -> bytes:
        """Unlike a future, this needs no second thread."""
        self.calls_under_way.add(this := object())
        try:
            with _OurErrors():
                return bytes(self._channel.unary_unary(_SERVICE + method)(request, seconds))
        finally:
            self.calls_under_way.discard(this)

    async def call_async(self, method: str, request: bytes, seconds: float) -> bytes:
        """Waits on the shared channel. One of grpc.aio's would be tied to a loop."""
        loop, done = asyncio.get_running_loop(), asyncio.Event()

        def wake(_: grpc.Future) -> None:
            # The loop of a cancelled task may have closed by now.
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(done.set)

        with _OurErrors():
            call = self._channel.unary_unary(_SERVICE + method)
            future = self._watch(call.future(request, seconds))
            future.add_done_callback(wake)
            try:
                await done.wait()
                return bytes(future.result())
            finally:
                future.cancel()

    def call_early(self, method: str, request: bytes, seconds: float) -> "EarlyCall":
        with _OurErrors():
            call = self._channel.unary_unary(_SERVICE + method)
            return EarlyCall(self._watch(call.future(request, seconds)), self)

    def stream(self, request: bytes) -> "Replies":
        with _OurErrors():
            return Replies(
                self._watch(self._channel.unary_stream(_SERVICE + "StreamDraw")(request))
            )

    def close(self) -> None:
        self._channel.close()

    def _watch(self, call: grpc.Future) -> grpc.Future:
        self.calls_under_way.add(call)
        call.add_done_callback(self.calls_under_way.discard)
        return call


class EarlyCall:
    """A call that is sent before its reply is needed. In a forked child it is lost."""

    def __init__(self, future: grpc.Future, channel: Channel) -> None:
        self._future, self._channel, self._process = future, channel, os.getpid()

    def reply(self) -> bytes | None:
        """Waits, and gives None if the call failed."""
        with contextlib.suppress(grpc.RpcError, grpc.FutureCancelledError):
            # A forked child must not repeat its parent's fresh results.
            return bytes(self._future.result()) if os.getpid() == self._process else None
        return None

    def cancel(self) -> None:
        if os.getpid() == self._process:
            self._future.cancel()
            # gRPC reports the end later, and the client may be closed before that.
            self._channel.calls_under_way.discard(self._future)


class Replies:
    """A streaming call. gRPC can only limit the whole of one, so a thread limits each wait."""

    def __init__(self, call: grpc.Future) -> None:
        self._call, self._due, self._closed = call, math.inf, threading.Event()
        threading.Thread(target=self._cancel_when_late, daemon=True).start()

    def next(self, due: float) -> bytes:
        """Empty at the end."""
        self._due = due
        if time.monotonic() >= due:
            self.close()
        try:
            with _OurErrors():
                return bytes(next(self._call, b""))
        except UnavailableError:
            if self._closed.is_set():
                raise DeadlineExceededError("the stream is silent") from None
            raise
        finally:
            self._due = math.inf

    def close(self) -> None:
        self._closed.set()
        self._call.cancel()

    def _cancel_when_late(self) -> None:
        while not self._closed.wait(min(self._due - time.monotonic(), 0.1)):
            if time.monotonic() >= self._due:
                self.close()
