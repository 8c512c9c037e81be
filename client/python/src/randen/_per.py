"""A value for each id."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from randen._containers import check_aligned
from randen._counts import Counts
from randen._errors import InvalidArgumentError
from randen._flavours import Awaiting, Batching, Blocking, Source
from randen._ids import Ids, count_of, encode_units, ids_of, texts_between
from randen._numbers import Arguments, Shape, compared
from randen._reals import Reals
from randen._request import Request
from randen._wire import delimited
from randen.v1 import random_pb2 as pb

# A session knows a column again by its length, and this many ids at each end.
_IDS_KEPT = 16


def _encoded(ids: Ids, columns: Callable[[int, int], bytes] | None, start: int, end: int) -> bytes:
    if isinstance(ids, np.ndarray):
        field = pb.GetNumbersRequest.INTEGER_UNITS_FIELD_NUMBER
        units = delimited(field, ids[start:end].tobytes())
    else:
        units = encode_units(pb.GetNumbersRequest, ids, start, end)
    return units + columns(start, end) if columns else units


class _Per(Reals, Counts):
    """Every distribution, with a value for each id. Its methods take no `count` or `offset`."""

    def __init__(self, session: Source, ids: Any) -> None:
        if session._take() != 0:
            raise InvalidArgumentError(
                "per needs a session at draw 0, since its path alone names the result"
            )
        self._source, self._given, self._ids = session, ids, ids_of("ids", ids)
        self._count = count = count_of(self._ids)
        ends = (0, _IDS_KEPT), (max(count - _IDS_KEPT, 0), count)
        known_by = count, *(text for span in ends for text in texts_between(self._ids, *span))
        # Each column has positions of its own, so only the same one can clash with this.
        self._first_position = hash(known_by) << 64

    def _numbers(self, name: str, count: Shape, offset: int, dtype: Any, /, *given: Any) -> Any:
        return self._any_numbers(0, name, count, offset, dtype, given)

    def _any_numbers(
        self, draw: int, name: str, count: Shape, offset: int, dtype: Any, given: tuple[Any, ...]
    ) -> Any:
        if count is not None or offset != 0:
            raise TypeError("per gives a value for each id, so it takes no count or offset")
        checked = Arguments(name, self._count, 0, dtype, given)
        if hasattr(self._given, "iloc"):
            check_aligned(ids=self._given, **dict(zip(checked.parameters, given, strict=True)))
        given, node = tuple(checked.parameters.values()), self._source._node
        values = node.numbers_per(0, name, self._ids, checked.dtype, given) if node else None
        if values is None:
            return self._source._submit(0, self._request, checked)
        return self._finish(checked, compared(name, given), values)

    def _request(self, checked: Arguments) -> Request:
        request = checked.request()
        assert request.use is not None
        request.finish, request.use = partial(self._finish, checked, request.use[1]), None
        # A coroutine or a batch reads the ids later.
        ids = self._ids.copy() if isinstance(self._ids, np.ndarray) else self._ids
        request.inputs, request.has_units = partial(_encoded, ids, request.inputs), True
        if self._count == 0:
            # No units look like none given, which would mean one value.
            request.shared = pb.GetNumbersRequest(count=0).SerializeToString()
        return request

    def _finish(self, checked: Arguments, parameters: tuple[Any, ...], values: Any) -> Any:
        self._source._uses.add(f"per {checked.name}", self._first_position, self._count, parameters)
        return checked.finish(values)


class Per(_Per, Blocking):
    __doc__ = _Per.__doc__


class AsyncPer(_Per, Awaiting):
    """As `Per`."""


class BatchedPer(_Per, Batching):
    """As `Per`, but each method adds its draw to a batch."""
