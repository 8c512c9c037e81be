"""The exceptions. No message holds a seed, an exported key or a token."""


class RandenError(Exception):
    """The base of them all."""

    # The seconds for which the server asked not to be called again.
    _pushback = 0.0
    # Whether the request was only more than one call may ask.
    _passed_a_limit = False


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
    """The daemon is too old for the request, or its reply has the wrong mode or size."""


class ForkError(RandenError, RuntimeError):
    """Something was used in a forked child, where it would repeat results or hang."""


class DivergedError(RandenError):
    """A replay's draws differ from its record's. The message names the draw, and both calls."""


# These concern one draw, and leave the others in its batch alone.
REFUSALS = (InvalidArgumentError, PermissionDeniedError, UnknownKeyError)

# By gRPC status code. A connection that breaks in the middle of a call shows as CANCELLED (1),
# UNKNOWN (2) or INTERNAL (13).
_BY_CODE: dict[int, type[RandenError]] = {
    3: InvalidArgumentError,
    4: DeadlineExceededError,
    8: OverloadedError,
    9: UnknownKeyError,
    **dict.fromkeys((7, 16), PermissionDeniedError),
    **dict.fromkeys((1, 2, 13, 14), UnavailableError),
}


def from_status(code: int, message: str) -> RandenError:
    if "unknown to this release" in message:
        return ProtocolError(f"upgrade the daemon, which is too old for this call: {message}")
    return _BY_CODE.get(code, RandenError)(message)
