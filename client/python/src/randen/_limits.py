"""What one call may ask for, as GetInfo reports it, and the checks made before any call."""

import operator

from randen._errors import InvalidArgumentError

MAX_BYTES = 4_194_000
MAX_ITEMS = 1_000_000
MAX_REQUEST_BYTES = 8 << 20
MAX_BATCH_DRAWS = 10_000
MAX_WORK = 50_000_000

UINT64_MAX = 2**64 - 1


def whole(name: str, value: int, low: int = 0, high: int = UINT64_MAX) -> int:
    """Returns `value` as a plain int from `low` to `high`."""
    try:
        value = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not low <= value <= high:
        raise InvalidArgumentError(f"{name} is {value}; it must be from {low} to {high}")
    return value


def span(
    offset: int, count: int | None, end: int = UINT64_MAX, count_name: str = "count"
) -> tuple[int, int]:
    """Checks a slice of `end` things; a `count` of None means all that are left.

    The server sees one piece at a time, so it would notice an overrun only at the last.
    """
    offset = whole("offset", offset, high=end)
    return offset, end - offset if count is None else whole(count_name, count, high=end - offset)
