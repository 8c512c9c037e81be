"""Each drawing method is written once, and returns what suits the object that it is called on:
the result, a coroutine, or a batch's Pending.
"""

from collections.abc import Callable, Coroutine
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    ParamSpec,
    Protocol,
    TypeVar,
    cast,
    overload,
)

from randen._calls import Link
from randen._errors import InvalidArgumentError
from randen._identity import Identity
from randen._in_process import InProcess, InProcessCall
from randen._remote import RemoteCall
from randen._request import Request, Result
from randen._token import format_token
from randen._uses import Uses

if TYPE_CHECKING:
    from randen_engine import Node

P = ParamSpec("P")
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

Later = Coroutine[Any, Any, T]
AnyCall = RemoteCall | InProcessCall


class Pending(Generic[T_co]):
    """A draw in a batch."""

    def __init__(self, result: Result) -> None:
        self._result = result

    def result(self) -> T_co:
        """What the single call returns or raises."""
        if not hasattr(self._result, "value"):
            raise self._result.error or RuntimeError("the batch has not been sent")
        return cast(T_co, self._result.value)

    @property
    def token(self) -> str | None:
        """The token that replays the result; None if it is fresh."""
        return format_token(self._result.session) if self._result.session else None


class Source:
    """Something to draw from. A method takes a draw, tries the fast path, and else submits it."""

    _link: Link | InProcess
    # None for fresh results.
    _identity: Identity | None = None
    # The engine's fast path, which returns None for all that it leaves to a Request.
    _node: "Node | None" = None
    # The draw of a session object, which a cursor on it takes first, and what that was used for.
    _own_draw = -1
    _uses: Uses

    def _take(self) -> int:
        """The draw of the next call."""
        return 0

    def _give_back(self, draw: int) -> None:
        """Undoes `_take`, so that a call with malformed arguments uses no draw."""

    def _session(self, draw: int, offset: int = 0) -> Identity | None:
        if self._identity is None and offset != 0:
            raise InvalidArgumentError("offset needs a session, as fresh results never repeat")
        return self._identity and self._identity.at(draw)

    def _checked(self, draw: int, check: Callable[..., T], *arguments: Any) -> T:
        try:
            return check(*arguments)
        except (TypeError, ValueError):
            self._give_back(draw)
            raise

    def _submit(self, draw: int, plan: Callable[..., Request], *arguments: Any) -> Any:
        request = self._checked(draw, plan, *arguments)
        session = self._session(draw, request.offset)
        uses = self._uses if draw == self._own_draw else None
        return self._run(self._checked(draw, Result, request, session, uses))

    def _run(self, result: Result) -> Any:
        return self._call(lambda call: call.draw(result))

    def _call(self, work: Callable[[AnyCall], Later[Any]]) -> Any:
        raise NotImplementedError

    def _begin(self, blocks: bool) -> AnyCall:
        link = self._link
        return RemoteCall(link, blocks) if isinstance(link, Link) else InProcessCall(link, blocks)


def run_now(work: Later[T]) -> T:
    """Runs the coroutine of a call that blocks."""
    try:
        work.send(None)
    except StopIteration as done:
        return cast(T, done.value)
    raise AssertionError("a blocking call was suspended")


class Blocking(Source):
    def _call(self, work: Callable[[AnyCall], Later[T]]) -> T:
        return run_now(work(self._begin(blocks=True)))


class Awaiting(Source):
    async def _call(self, work: Callable[[AnyCall], Later[T]]) -> T:
        return await work(self._begin(blocks=False))


class Batching(Source):
    """A source whose methods add their draw to a batch, and return a Pending."""


class Method(Protocol[P, T_co]):
    @overload
    def __get__(self, source: Blocking, owner: type, /) -> Callable[P, T_co]: ...
    @overload
    def __get__(self, source: Awaiting, owner: type, /) -> Callable[P, Later[T_co]]: ...
    @overload
    def __get__(self, source: Batching, owner: type, /) -> Callable[P, Pending[T_co]]: ...


def drawing(method: Callable[Concatenate[Any, P], T]) -> Method[P, T]:
    """Tells a type checker what the method returns in each flavour. It changes nothing."""
    return cast(Method[P, T], method)
