"""Draws of any size from a daemon. The daemon alone knows what one call may cost."""

import contextlib
from typing import Any

from randen import _errors as errors
from randen._calls import Call
from randen._channels import channels
from randen._request import Result
from randen._wire import cut_out, delimited, parse
from randen.v1 import random_pb2 as pb

# Every daemon takes a request this large. Past it, we ask for the limits.
_SAFE_REQUEST_BYTES = 1 << 20
# No unary reply can pass what stock gRPC clients accept.
_GRPC_REPLY_BYTES = 4 << 20
# What `_as_draw` adds, at most.
_FRAMING_BYTES = 12
# Copying a reply of this size twice takes as long as finding its data in Python.
_CHEAP_TO_COPY_BYTES = 64 << 10

# Each RPC's field in a Batch's draws and results.
_FIELDS = {
    field.name.title().replace("_", ""): field for field in pb.BatchRequest.Draw.DESCRIPTOR.fields
}


def _as_draw(result: Result, encoded: bytes) -> bytes:
    """The `draw` of a StreamDrawRequest, or one of the `draws` of a BatchRequest."""
    return delimited(1, delimited(_FIELDS[result.request.method].number, encoded))


def _add(result: Result, encoded: bytes, end: int, is_piece: bool) -> None:
    """Adds an RPC's reply or a piece from StreamDraw. Large data is copied only into the result."""
    method, data = result.request.method, None
    kind = getattr(pb, f"{method}Response")
    if len(encoded) > _CHEAP_TO_COPY_BYTES and method != "GetTokens":
        path = [pb.StreamDrawResponse.RESULT_FIELD_NUMBER, _FIELDS[method].number] * is_piece
        if method == "GetBytes":
            path += [kind.DATA_FIELD_NUMBER]
        else:
            path += [kind.PACKED_FIELD_NUMBER, pb.Packed.DATA_FIELD_NUMBER]
        encoded, data = cut_out(memoryview(encoded), path)
    if is_piece:
        reply = getattr(parse(pb.StreamDrawResponse, encoded).result, _FIELDS[method].name)
    else:
        reply = parse(kind, encoded)
    result.add(reply, end, not is_piece, data)


class RemoteCall(Call):
    def ask_early(self, result: Result) -> None:
        """Sends a request with no inputs now. If that fails, `draw` sends it again."""
        request = result.request
        if request.count * request.width <= _GRPC_REPLY_BYTES:
            with contextlib.suppress(errors.UnavailableError):
                result.early_call = channels.get(self.link.endpoint).call_early(
                    request.method, result.encode(request.count), self._time_left()
                )

    async def draw(self, result: Result) -> Any:
        """Sends the request whole, or in parts if its inputs are too many for one."""
        request, step = result.request, result.request.part_size
        while True:
            start, end = result.filled, min(result.filled + step, request.count)
            encoded = result.encode(end)
            if limit := await self._limit_passed(encoded):
                if request.inputs is None or end - start <= 1:
                    raise errors.InvalidArgumentError(
                        f"the request has {len(encoded)} bytes; the daemon's limit is {limit}, "
                        "which grows with its --memory (max_request_bytes)"
                    )
                step = max((end - start) * limit // len(encoded) * 9 // 10, 1)
                continue
            with result.part():
                await self._fetch(result, end, encoded)
            if end == request.count:
                return result.finish()

    async def batch(self, results: list[Result]) -> None:
        """Finishes each result, or gives it its error."""
        await self._send([(one, _as_draw(one, one.encode(one.request.count))) for one in results])
        # What is left was too large for a batch.
        for result in results:
            try:
                if result.error is None and not hasattr(result, "value"):
                    await self.draw(result)
            except errors.REFUSALS as error:
                result.error = error

    async def _send(self, draws: list[tuple[Result, bytes]]) -> None:
        if len(draws) <= 1:
            return
        encoded, half = b"".join(draw for _, draw in draws), len(draws) // 2
        try:
            reply = None if await self._limit_passed(encoded) else await self.ask("Batch", encoded)
        except errors.InvalidArgumentError as error:
            if not error._passed_a_limit:
                raise
            reply = None
        if reply is None:
            await self._send(draws[:half])
            return await self._send(draws[half:])
        if len(reply.results) != len(draws):
            raise errors.ProtocolError(f"the reply doesn't have {len(draws)} results")
        for (result, _), one in zip(draws, reply.results, strict=True):
            if not one.HasField("error"):
                result.add(getattr(one, _FIELDS[result.request.method].name), result.request.count)
                try:
                    result.finish()
                except errors.InvalidArgumentError as error:
                    result.error = error
            elif not one.error.detail.passed_limit:
                result.error = errors.from_status(one.error.code, one.error.message)

    async def _fetch(self, result: Result, end: int, encoded: bytes) -> None:
        request, start = result.request, result.filled
        if result.early_call and (reply := await self._wait(result.early_call.reply)):
            return _add(result, reply, end, is_piece=False)
        if (end - start) * request.width <= _GRPC_REPLY_BYTES:
            try:
                return _add(
                    result, await self.exchange(request.method, encoded), end, is_piece=False
                )
            except errors.InvalidArgumentError as error:
                if not error._passed_a_limit:
                    raise

        def rest() -> bytes:
            if request.is_one_order and result.session is None and result.filled < end:
                result.filled = start
            return _as_draw(result, encoded if result.filled == start else result.encode(end))

        def take(piece: bytes) -> int:
            _add(result, piece, end, is_piece=True)
            return result.filled

        await self.stream(rest, take)
        result.check_filled(end)

    async def _limit_passed(self, request: bytes) -> int | None:
        """The daemon's own refusal of a request with too many bytes would look like overload."""
        size = len(request) + _FRAMING_BYTES
        if size <= _SAFE_REQUEST_BYTES:
            return None
        channel = channels.get(self.link.endpoint)
        # The daemon may have come back with more memory since it was last asked.
        if size > channel.max_request_bytes:
            channel.max_request_bytes = (await self.ask("GetInfo", b"")).limits.max_request_bytes
        return channel.max_request_bytes if size > channel.max_request_bytes else None
