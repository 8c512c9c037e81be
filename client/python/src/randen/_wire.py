"""Protobuf framing around large payloads, which the protobuf library would copy twice."""

from collections.abc import Iterator

from randen._errors import ProtocolError

_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def delimited(number: int, payload: bytes) -> bytes:
    """Encodes a field whose number is below 16. Joining encoded messages merges them."""
    head, size = [number << 3 | _DELIMITED], len(payload)
    while size > 0x7F:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    head.append(size)
    return bytes(head) + payload


def _varint(message: memoryview, at: int) -> tuple[int, int]:
    value = shift = 0
    while (byte := message[at]) > 0x7F:
        value |= (byte & 0x7F) << shift
        shift += 7
        at += 1
    return value | byte << shift, at + 1


def scan(message: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    """Yields each field's number and value: an int, or a view into the message."""
    at, end = 0, len(message)
    try:
        while at < end:
            tag, at = _varint(message, at)
            if tag & 7 == _VARINT:
                value, at = _varint(message, at)
                yield tag >> 3, value
                continue
            if tag & 7 == _DELIMITED:
                size, at = _varint(message, at)
            else:
                size = _FIXED_BYTES[tag & 7]
            if at + size > end:
                raise IndexError
            yield tag >> 3, message[at : at + size]
            at += size
    except LookupError:
        raise ProtocolError("the reply is not a protobuf message") from None


class Fields:
    """The fields of a message that repeats none. An absent one has its default."""

    __slots__ = ("_values",)

    def __init__(self, message: memoryview) -> None:
        self._values = dict(scan(message))

    def integer(self, number: int) -> int:
        value = self._values.get(number)
        return value if isinstance(value, int) else 0

    def view(self, number: int) -> memoryview:
        value = self._values.get(number)
        return value if isinstance(value, memoryview) else memoryview(b"")
