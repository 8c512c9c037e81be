"""One request's generator, which draws in this process and records its calls."""

import builtins
import warnings
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from randen._checks import Name, text_of, whole
from randen._containers import array_of, weights_of
from randen._counts import Counts
from randen._errors import DivergedError, InvalidArgumentError
from randen._flavours import Blocking
from randen._identity import Identity
from randen._in_process import engine_module
from randen._indices import Picker, Weights, check_items_fit, check_sample, read
from randen._items import PLAIN, A, Array, ordered, pick, pick_one, reorder
from randen._local import Local
from randen._numbers import Shape
from randen._orders import Items
from randen._reals import Reals
from randen._rng_backend import KEY_BYTES, MOST_VALUES, Drawn, State, backend, draw_numbers, kinds
from randen._token import format_token
from randen._values import letters_of

T = TypeVar("T")

_INT64_MAX = 2**63 - 1
# It follows each symbol of a call and each text of a result. UTF-8 never has this byte.
_TEXT_END = b"\xff"


def _read(items: Any, indices: NDArray[np.int64], picker: Picker) -> Any:
    """The engine, if it is installed, picks faster than NumPy or Python."""
    return read(items, indices, picker) if hasattr(backend(), "gather") else picker(items, indices)


class Rng(Reals, Counts, Local, Blocking):
    """Every call gives new values at once, and goes into a record that replays it.

    Get one from `client.rngs()`, `session.rng()`, `Rng.from_seed` or `Rng.replay`. Threads may
    share it, but a replay needs the same order of calls under each name: give each thread or task
    a child.
    """

    # As a slot, `_numbers` is found faster than as an attribute that hides the inherited method.
    __slots__ = ("_numbers", "_state")
    _is_child = _goes_on = False

    def __init__(self, state: State) -> None:
        self._state = state
        # The distributions' methods call straight into compiled code.
        self._numbers = state.numbers  # type: ignore[method-assign]

    @staticmethod
    def from_seed(seed: Name) -> "Rng":
        """What `client.session(seed=seed).rng()` gives, with no daemon: for tests."""
        identity = Identity.checked(text_of("seed", seed), None, "randen")
        return Rng(backend().open_rng(format_token(identity), None))

    @staticmethod
    def replay(record: str, *, go_on: bool = False) -> "Rng":
        """Gives the values of an exported record again. Use it in a `with` block.

        A draw that differs from the record raises DivergedError. So does the end of the block, if
        any draw differed or recorded draws remain; if the block has raised, that is a warning. With
        `go_on` no draw raises, and the end only warns.
        """
        if not isinstance(record, str):
            raise TypeError(f"record must be the record's text, not {type(record).__name__}")
        rng = Rng(backend().replay_rng(record.encode(errors="replace"), bool(go_on)))
        rng._goes_on = bool(go_on)
        return rng

    def child(self, name: Name) -> "Rng":
        """A named part, which goes on where it last was, whatever other names have drawn."""
        child = Rng(self._state.child(text_of("a child's name", name)))
        child._is_child = True
        return child

    # These five are of the whole Rng, whichever child is asked.

    @property
    def token(self) -> str:
        """The token of its session. Give other services children of that session, never itself."""
        return self._state.token()

    @property
    def record(self) -> str:
        """One line for a log, with the draws so far. It is as safe there as the token is."""
        return self._state.record(False)

    @property
    def commitment(self) -> str:
        """A hash of the key, to publish before a draw. The exported record proves the draw."""
        return self._state.commitment()

    def export_record(self) -> str:
        """The record with the Rng's key: a secret, which replays this Rng and no other."""
        return self._state.record(True)

    def finish(self) -> None:
        """Raises DivergedError if this is a replay that has diverged, or has draws left."""
        self._state.finish()

    def bytes(self, size: int) -> builtins.bytes:
        """`size` bytes. Whoever replays the record gets them too, so they are no keys."""
        return builtins.bytes(self._draw("bytes", "bytes", whole("size", size, high=MOST_VALUES)))

    def strings(
        self,
        count: int,
        *,
        length: int = 32,
        alphabet: str | None = None,
        symbols: Iterable[str | int] | None = None,
    ) -> list[str]:
        """Text over `alphabet`, by default 0-9, A-Z and a-z, or over a list of `symbols`."""
        length, alphabet, letters = letters_of(length, alphabet, symbols)
        if not letters:
            text = None if alphabet is None else alphabet.encode()
            return self._texts("text", count, length, text)
        text = b"".join(letter.encode() + _TEXT_END for letter in letters)
        return self._texts("symbols", count, length, text)

    def uuids(self, count: int) -> list[str]:
        """Version 4 UUIDs, in lower case with hyphens."""
        return self._texts("uuid", count)

    def shuffle_indices(self, size: int, *, count: int | None = None) -> NDArray[np.int64]:
        """The indices below `size` in a random order, or the first `count` of them."""
        size = whole("size", size, high=_INT64_MAX)
        count = size if count is None else whole("count", count, high=size)
        return self._indices("shuffle", count, size)

    def sample_indices(
        self, population: int, count: int, *, weights: Weights = None, replace: bool = False
    ) -> NDArray[np.int64]:
        """`count` indices below `population`, in the order drawn."""
        population, count = whole("population", population, high=_INT64_MAX), whole("count", count)
        weights = None if weights is None else array_of("weights", weights)
        check_sample(population, 0, count, weights, replace)
        kind = "choice" if replace else "sample"
        if weights is None:
            return self._indices(kind, count, population)
        return self._indices(f"weighted_{kind}", count, weights)

    @overload
    def shuffled(self, items: A) -> A: ...
    @overload
    def shuffled(self, items: Items[T]) -> list[T]: ...
    def shuffled(self, items: Any) -> Any:
        """The items in a random order. The record has their number, but not the items."""
        table = ordered("items", items)
        return _read(table, self._indices("shuffle", len(table), len(table)), reorder)

    @overload
    def sample(self, items: A, count: int, *, weights: Weights = ..., replace: bool = ...) -> A: ...
    @overload
    def sample(
        self, items: Items[T], count: int, *, weights: Weights = ..., replace: bool = ...
    ) -> list[T]: ...
    def sample(
        self, items: Any, count: int, *, weights: Weights = None, replace: bool = False
    ) -> Any:
        """`count` of the items, in the order drawn."""
        table = ordered("items", items)
        check_items_fit(table, whole("count", count))
        weights = None if weights is None else weights_of(table, weights)
        indices = self.sample_indices(len(table), count, weights=weights, replace=replace)
        return _read(table, indices, pick)

    @overload
    def choice(self, items: Items[T], *, weights: Weights = None) -> T: ...
    @overload
    def choice(self, items: Array, *, weights: Weights = None) -> Any: ...
    def choice(self, items: Any, *, weights: Weights = None) -> Any:
        """One of the items."""
        if weights is None and type(items) in PLAIN and items:
            index = self._state.draw(kinds["choice", "integers"], 1, (len(items),))
            return items[int.from_bytes(index, "little")]
        table = ordered("items", items)
        weights = None if weights is None else weights_of(table, weights)
        return pick_one(table, self.sample_indices(len(table), 1, weights=weights, replace=True))

    def numpy(self) -> "np.random.Generator":
        """A NumPy Generator. It replays, but the record shows only the 32 bytes that key it."""
        return np.random.Generator(engine_module().BitGenerator(self.bytes(KEY_BYTES)))

    def __enter__(self) -> "Rng":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._is_child or isinstance(error, DivergedError):
            return
        try:
            self.finish()
        except DivergedError as divergence:
            if error is None and not self._goes_on:
                raise
            warnings.warn(str(divergence), RuntimeWarning, stacklevel=2)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a copy of an Rng would draw the same values; pass on the Rng or rng.child(NAME), "
            "or to another process a child of the session rng.token"
        )

    def __repr__(self) -> str:
        return f"<randen.Rng with the commitment {self.commitment[:16]}...>"

    def _draw(self, kind: str, result: str, count: int, *arguments: Any) -> Drawn:
        if count > MOST_VALUES:
            raise InvalidArgumentError(f"{count} values would pass an Rng's limit of 256 MiB")
        return self._state.draw(kinds[kind, result], count, arguments)

    def _indices(self, kind: str, count: int, argument: Any) -> NDArray[np.int64]:
        return np.frombuffer(self._draw(kind, "integers", count, argument), np.int64)

    def _texts(self, kind: str, count: int, *arguments: Any) -> list[str]:
        data = bytes(self._draw(kind, "texts", whole("count", count), *arguments))
        return [text.decode() for text in data.split(_TEXT_END)[:-1]]

    def _any_numbers(
        self, draw: int, name: str, count: Shape, offset: int, dtype: Any, given: tuple[Any, ...]
    ) -> Any:
        return draw_numbers(self._state, name, count, offset, dtype, given)

    def _with_key(self, use: Callable[[builtins.bytes, bool], Any], draw: int) -> Any:
        return use(self.bytes(KEY_BYTES), False)
