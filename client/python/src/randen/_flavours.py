"""Each drawing method is written once, and returns what suits the object that it is called on:
the result, a coroutine, or a batch's Pending.
"""

import functools
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

from randen._calls import Link
from randen._draw import Draw, check_offset
from randen._identity import Identity
from randen._steps import block, drive

if TYPE_CHECKING:
    from randen._batch import Pending

P = ParamSpec("P")
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

Later = Coroutine[Any, Any, T]


class Source:
    """Something to draw from."""

    _link: Link

    def _take(self) -> Identity | None:
        """The session of the next logical call; None for a fresh one."""
        return None

    def _run(self, draw: Draw[Any], identity: Identity | None) -> Any:
        raise NotImplementedError

    def _submit(self, draw: Draw[Any]) -> Any:
        identity = self._take()
        check_offset(draw.slicer, identity)
        return self._run(draw, identity)


class Blocking(Source):
    def _run(self, draw: Draw[T], identity: Identity | None) -> T:
        return block(draw.run(self._link, identity, self._link.deadline()))


class Awaiting(Source):
    async def _run(self, draw: Draw[T], identity: Identity | None) -> T:
        return await drive(draw.run(self._link, identity, self._link.deadline()))


class Batching(Source):
    pass


class Method(Protocol[P, T_co]):
    @overload
    def __get__(self, source: Blocking, owner: type, /) -> Callable[P, T_co]: ...
    @overload
    def __get__(self, source: Awaiting, owner: type, /) -> Callable[P, Later[T_co]]: ...
    @overload
    def __get__(self, source: Batching, owner: type, /) -> Callable[P, "Pending[T_co]"]: ...


def drawing(plan: Callable[Concatenate[Any, P], Draw[T]]) -> Method[P, T]:
    """Turns a method that describes a draw into one that makes it."""

    @functools.wraps(plan)
    def method(source: Source, /, *args: P.args, **kwargs: P.kwargs) -> Any:
        return source._submit(plan(source, *args, **kwargs))

    return cast(Method[P, T], method)
