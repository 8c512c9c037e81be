"""The methods that draw independent values: bytes, numbers and text."""

# `_submit` returns whatever suits the flavour.
# mypy: disable-error-code="no-any-return"

import builtins
import sys
from collections.abc import Iterable
from typing import Any

from randen._checks import span, text_of, whole
from randen._containers import texts_of
from randen._counts import Counts
from randen._errors import InvalidArgumentError
from randen._flavours import drawing
from randen._items import ordered
from randen._reals import Reals
from randen._request import Request, check_fits
from randen.v1 import random_pb2 as pb

_UUID_LENGTH = 36
# What an entry in a list of strings takes, apart from its letters.
_STRING_BYTES = sys.getsizeof("") + 8


def _bytes(size: int, offset: int, key_grade: bool) -> Request:
    return Request(pb.GetBytesRequest(key_grade=key_grade), *span(offset, size, "size"), width=1)


def _texts(count: int, offset: int, length: int, **kind: Any) -> Request:
    request = Request(pb.GetTokensRequest(**kind), *span(offset, count), length)
    check_fits(request.count, _STRING_BYTES + length)
    return request


def letters_of(length: int, alphabet: Any, symbols: Any) -> tuple[int, str | None, tuple[str, ...]]:
    """The checked arguments of `strings`."""
    length = whole("length", length, 1, 2**32 - 1)
    if alphabet is not None:
        if not isinstance(alphabet, str):
            raise TypeError("alphabet must be a str; for a list of letters, use symbols")
        if symbols is not None:
            raise InvalidArgumentError("give an alphabet or symbols, not both")
        alphabet = text_of("alphabet", alphabet)
    if symbols is not None:
        symbols = texts_of("symbols", ordered("symbols", symbols))
        # The daemon can't tell an empty list from none, and would use the default alphabet.
        if not symbols:
            raise InvalidArgumentError("symbols is empty")
    return length, alphabet, tuple(symbols or ())


def _strings(count: int, offset: int, *given: Any) -> Request:
    length, alphabet, symbols = letters = letters_of(*given)
    text = pb.GetTokensRequest.Text(length=length, alphabet=alphabet, symbols=symbols)
    request = _texts(count, offset, length, text=text)
    request.use = "text", letters
    return request


def _uuids(count: int, offset: int) -> Request:
    return _texts(count, offset, _UUID_LENGTH, uuid=pb.GetTokensRequest.Uuid())


class Values(Reals, Counts):
    """In a session, `offset` skips that many results at constant cost, and slices join up."""

    @drawing
    def bytes(self, size: int, *, offset: int = 0, key_grade: bool = False) -> builtins.bytes:
        """`size` bytes. For cryptographic keys ask for `key_grade` ones, which are always fresh."""
        draw, node = self._take(), self._node
        if node and not key_grade and (data := node.bytes(draw, size, offset)) is not None:
            return data
        return self._submit(draw, _bytes, size, offset, key_grade)

    @drawing
    def strings(
        self,
        count: int,
        *,
        length: int = 32,
        alphabet: str | None = None,
        symbols: Iterable[str | int] | None = None,
        offset: int = 0,
    ) -> list[str]:
        """Text over `alphabet`, by default 0-9, A-Z and a-z. Fresh text is key-grade.

        `symbols` takes the place of an alphabet whose letters are more than one code point each.
        """
        draw, node = self._take(), self._node if symbols is None and length is not None else None
        if node and (texts := node.tokens(draw, count, offset, length, alphabet)) is not None:
            if draw == self._own_draw:
                self._uses.add("text", int(offset), len(texts), (length, alphabet, ()))
            return texts
        return self._submit(draw, _strings, count, offset, length, alphabet, symbols)

    @drawing
    def uuids(self, count: int, *, offset: int = 0) -> list[str]:
        """Version 4 UUIDs, in lower case with hyphens. Fresh ones are key-grade."""
        draw, node = self._take(), self._node
        if node and (texts := node.tokens(draw, count, offset, None, None)) is not None:
            return texts
        return self._submit(draw, _uuids, count, offset)
