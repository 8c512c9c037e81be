"""The exceptions. No message holds a seed, an exported key or a token."""

import grpc


class RandenError(Exception):
    """The base of them all."""


class InvalidArgumentError(RandenError, ValueError):
    """A request, session or token is malformed, contradicts itself or passes a limit."""


class UnknownKeyError(RandenError, LookupError):
    """The server does not hold the session's key."""


class PermissionDeniedError(RandenError, PermissionError):
    """The server does not allow this kind of session."""


class UnavailableError(RandenError, ConnectionError):
    """The server could not be reached, or could not serve, for as long as retries go on."""


class OverloadedError(UnavailableError):
    """The server refused the call as overloaded for as long as retries go on."""


class DeadlineExceededError(RandenError, TimeoutError):
    """The call did not end in time."""


class ProtocolError(RandenError):
    """The reply is not an answer to the request: it has the wrong mode or size."""


class ForkError(RandenError, RuntimeError):
    """Something was used in a forked child, where it would repeat results or hang."""


_BY_CODE: dict[grpc.StatusCode, type[RandenError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: InvalidArgumentError,
    grpc.StatusCode.FAILED_PRECONDITION: UnknownKeyError,
    grpc.StatusCode.PERMISSION_DENIED: PermissionDeniedError,
    grpc.StatusCode.UNAUTHENTICATED: PermissionDeniedError,
    grpc.StatusCode.RESOURCE_EXHAUSTED: OverloadedError,
    grpc.StatusCode.DEADLINE_EXCEEDED: DeadlineExceededError,
    grpc.StatusCode.UNIMPLEMENTED: ProtocolError,
    grpc.StatusCode.UNAVAILABLE: UnavailableError,
    # gRPC reports a connection that breaks in the middle of a call as any of these.
    grpc.StatusCode.CANCELLED: UnavailableError,
    grpc.StatusCode.INTERNAL: UnavailableError,
    grpc.StatusCode.UNKNOWN: UnavailableError,
}
_BY_NUMBER = {code.value[0]: kind for code, kind in _BY_CODE.items()}


def from_status(code: int, message: str) -> RandenError:
    return _BY_NUMBER.get(code, RandenError)(message)
