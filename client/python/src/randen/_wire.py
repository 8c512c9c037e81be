"""Protobuf's framing around large arrays, which its library would copy or visit one by one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from randen._errors import ProtocolError

_VARINT, _DELIMITED = 0, 2


def delimited(number: int, payload: bytes) -> bytes:
    """Encodes a field whose number is below 16. Joining encoded messages merges them."""
    head, size = [number << 3 | _DELIMITED], len(payload)
    while size > 0x7F:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*head, size]) + payload


def each_delimited(number: int, sizes: NDArray[np.int64], data: NDArray[np.uint8]) -> bytes:
    """The same for a repeated field, whose entries lie back to back."""
    # Every size is padded to the same number of bytes, which a varint allows.
    groups = max((int(sizes.max(initial=0)).bit_length() + 6) // 7, 1)
    heads = np.cumsum(sizes + 1 + groups) - (sizes + 1 + groups)
    encoded = np.empty(len(data) + len(sizes) * (1 + groups), np.uint8)
    is_data = np.ones(len(encoded), bool)
    encoded[heads], is_data[heads] = number << 3 | _DELIMITED, False
    for i in range(groups):
        heads += 1
        encoded[heads], is_data[heads] = (
            sizes >> 7 * i & 0x7F | (0x80 if i + 1 < groups else 0),
            False,
        )
    encoded[is_data] = data
    return encoded.tobytes()


def parse(kind: Any, encoded: bytes) -> Any:
    try:
        return kind.FromString(encoded)
    except DecodeError:
        raise ProtocolError(f"the reply is not a {kind.__name__}") from None


def _varint(encoded: memoryview, at: int) -> tuple[int, int]:
    """The number at that place, and the place after it, which is past the end if it is cut off."""
    value = 0
    for i, byte in enumerate(encoded[at : at + 10]):
        value |= (byte & 0x7F) << 7 * i
        if byte < 0x80:
            return value, at + i + 1
    return 0, len(encoded) + 1


def cut_out(encoded: memoryview, path: Sequence[int]) -> tuple[bytes, memoryview | None]:
    """Returns a message without the bytes that a path of field numbers leads to, and those bytes.

    A message in which it can't find them comes back whole, for the library to read or refuse.
    """
    at = 0
    while at < len(encoded):
        start = at
        tag, at = _varint(encoded, at)
        value, at = _varint(encoded, at)
        if tag & 7 == _VARINT:
            continue
        field, at = encoded[at : at + value], at + value
        if tag & 7 != _DELIMITED or at > len(encoded):
            break
        if tag >> 3 == path[0]:
            rest, found = cut_out(field, path[1:]) if len(path) > 1 else (b"", field)
            return b"".join([encoded[:start], delimited(path[0], rest), encoded[at:]]), found
    return bytes(encoded), None
