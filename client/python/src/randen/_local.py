"""The methods that take 32 bytes of a draw as a key, and make the rest in the engine."""

# `_call` returns whatever suits the flavour, and the overloads take subclasses as `self`.
# mypy: disable-error-code="misc, no-any-return"

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, overload

import numpy as np

from randen._checks import whole
from randen._errors import InvalidArgumentError
from randen._flavours import Awaiting, Blocking, Later, Source, drawing
from randen._in_process import engine_module
from randen._items import A, is_read_by_position, ordered, pick, snapshot
from randen._request import Request
from randen.v1 import random_pb2 as pb

T = TypeVar("T")

_KEY_BYTES = 32


class Local(Source):
    def _with_key(self, use: Callable[[bytes, bool], Any], draw: int) -> Any:
        """Calls `use` with the key of the local stream, and whether its generator is Trivium."""
        trivium = self._identity is not None and self._identity.generator == "trivium"
        if self._node and (key := self._node.bytes(draw, _KEY_BYTES, 0)):
            return use(key, trivium)
        request = Request(pb.GetBytesRequest(), 0, _KEY_BYTES, 1)
        request.finish = lambda key: use(key, trivium)
        return self._submit(draw, lambda: request)

    @drawing
    def numpy(self) -> "np.random.Generator":
        """A NumPy Generator, for SciPy, pandas and the like. It takes one draw.

        Its words are frozen, but what NumPy makes of them may change with NumPy's version.
        """
        bits = engine_module().BitGenerator
        if self._identity is not None:
            return self._with_key(lambda *key: np.random.Generator(bits(*key)), self._take())

        async def fresh(_: object) -> "np.random.Generator":
            return np.random.Generator(bits(None))

        return self._call(fresh)

    @overload
    def reservoir(self: Blocking, items: A, count: int) -> A: ...
    @overload
    def reservoir(self: Awaiting, items: A, count: int) -> Later[A]: ...
    @overload
    def reservoir(self: Blocking, items: Iterable[T], count: int) -> list[T]: ...
    @overload
    def reservoir(self: Awaiting, items: Iterable[T], count: int) -> Later[list[T]]: ...
    def reservoir(self: "Local", items: Any, count: int) -> Any:
        """`count` of the items, in one pass that keeps no more than that: the CLI's `sample`."""
        select, count = engine_module().reservoir, whole("count", count)
        table = ordered("items", items) if is_read_by_position(items) else None
        if table is not None and not isinstance(self, Blocking):
            table = snapshot(table)
        draw = self._take()

        def use(key: bytes, trivium: bool) -> Any:
            kept = select(key, trivium, items if table is None else range(len(table)), count)
            if len(kept) < count:
                raise InvalidArgumentError(f"count {count} is more than the {len(kept)} items")
            if table is None:
                return kept
            if draw == self._own_draw:
                self._uses.add("reservoir", 0, count, (len(table),))
            return pick(table, np.array(kept, np.int64))

        return self._with_key(use, draw)
