"""The checks of arguments that are made before any call."""

import operator
import re
from numbers import Integral
from typing import Any, SupportsIndex

import numpy as np

from randen._errors import InvalidArgumentError

UINT64_MAX = 2**64 - 1
_SURROGATE = re.compile("[\ud800-\udfff]")

# An id, a name or a seed.
Name = str | SupportsIndex


def whole(name: str, value: Any, low: int = 0, high: int = UINT64_MAX) -> int:
    """Returns `value` as a plain int from `low` to `high`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not low <= number <= high:
        raise InvalidArgumentError(f"{name} is {number}; it must be from {low} to {high}")
    return number


def span(offset: int, count: int, name: str = "count", end: int = UINT64_MAX) -> tuple[int, int]:
    """Checks a slice of `end` things, and returns its offset and count."""
    offset = whole("offset", offset, high=end)
    return offset, whole(name, count, high=end - offset)


def has_surrogate(text: str) -> bool:
    return not text.isascii() and _SURROGATE.search(text) is not None


def text_of(name: str, value: Name) -> str:
    """Returns a str as it is, and an integer in decimal. A float has no one spelling."""
    if isinstance(value, str):
        # A UnicodeEncodeError would carry the whole text.
        if has_surrogate(value):
            raise InvalidArgumentError(f"{name} is not UTF-8: it has a lone surrogate")
        return str.__str__(value)
    if type(value) is int:
        return str(value)
    if isinstance(value, Integral) and not isinstance(value, bool | np.timedelta64):
        return str(operator.index(value))
    raise TypeError(f"{name} must be a str or an integer, not {type(value).__name__}")
