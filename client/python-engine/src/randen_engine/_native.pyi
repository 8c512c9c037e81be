import builtins
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import Any, TypeVar, final

import numpy as np
from numpy.typing import NDArray

_T = TypeVar("_T")

VERSION: str

class Error(Exception):
    """Its `args` are the gRPC status code and the message that the daemon would give."""

@final
class Engine:
    """Answers the API's requests. Threads may share it, and it survives a fork."""

    def __new__(cls, keys: str | PathLike[str] | None, /) -> Engine:
        """Reads the key directory once."""

    def call(self, method: str, request: bytes, /) -> bytes:
        """Answers an encoded request of "OpenSession" or "GetInfo"."""

    def draw(
        self,
        method: str,
        request: bytes,
        out: NDArray[Any] | None,
        cancelled: Callable[[], bool] | None,
        /,
    ) -> bytes | list[str] | None:
        """Answers the encoded request of a draw of any size, as StreamDraw does.

        "GetBytes" returns bytes and "GetTokens" a list. The rest must ask for `packed`, and fill
        `out`: 8 bytes an element, or float32 for `single`, or bool. A long draw releases the GIL,
        and now and then runs signal handlers and asks `cancelled`.
        """

    def node(
        self,
        root: str | bytes | None,
        key_id: str | None,
        trivium: bool,
        path: tuple[str, ...],
        long_draws: bool,
        /,
    ) -> Node | None:
        """The fast path of a seed, of an exported key, or with None of fresh results.

        It is None if the session is invalid or its key is unknown. Without `long_draws`, the node
        declines all that takes more than some tens of microseconds.
        """

@final
class Node:
    """Draws with no encoded request. Threads may share it.

    Each method takes a user's arguments unchecked, and returns None for all that is unusual or
    invalid. `Engine.draw` then gives the result or the error. An array is read in place, and must
    be a plain, contiguous ndarray of one dimension.
    """

    def numbers(
        self,
        draw: int,
        name: str,
        count: object,
        offset: object,
        dtype: object,
        parameters: tuple[object, ...],
        /,
    ) -> NDArray[Any] | float | int | None:
        """`parameters` has a number or an array for each field of the distribution, in order.

        A `count` of None means one bare value, or as many values as the columns have. `dtype` is
        np.float64 or np.float32 for reals. Whole numbers are int64, unless it is np.bool_.
        """

    def numbers_per(
        self, draw: int, name: str, units: object, dtype: object, parameters: tuple[object, ...], /
    ) -> NDArray[Any] | None:
        """The same, with a value for each of the units, which are as for `assign`."""

    def bytes(self, draw: int, size: object, offset: object, /) -> builtins.bytes | None: ...
    def shuffle(self, draw: int, size: object, /) -> NDArray[np.int64] | None: ...
    def sample(
        self, draw: int, population: object, count: object, replace: object, weights: object, /
    ) -> NDArray[np.int64] | None: ...
    def permute(
        self, draw: int, size: object, offset: object, count: object, /
    ) -> NDArray[np.int64] | None: ...
    def tokens(
        self, draw: int, count: object, offset: object, length: object, alphabet: object, /
    ) -> list[str] | None:
        """A `length` of None gives UUIDs, and an `alphabet` of None the usual letters."""

    def arm(self, draw: int, unit: object, arms: object, /) -> int | None:
        """The position in a dict of weights or of ranges, or its length for a unit in no range."""

    def assign(self, draw: int, units: object, arms: object, /) -> NDArray[np.int64] | None:
        """The same for a list of units, an int64 array, or a pair of offsets and UTF-8 bytes."""

@final
class Words:
    """The state behind a BitGenerator, whose capsule it fills in and must live as long as."""

    def __new__(cls, capsule: object, /) -> Words: ...
    def get_state(self) -> tuple[bytes, bool, bool, int]: ...
    def set_state(self, key: bytes, trivium: bool, fresh: bool, offset: int, /) -> None: ...

def forks() -> int:
    """A number that changes in the child of every fork. It is far cheaper than os.getpid()."""

def child_key(key: bytes, name: str, /) -> bytes:
    """The node key of a child."""

def reservoir(key: bytes, trivium: bool, items: Iterable[_T], count: int, /) -> list[_T]:
    """The CLI's `sample` on the local stream of that key. It is short if the items run out."""

def take(items: Sequence[_T], indices: NDArray[np.int64], /) -> list[_T]:
    """The items at those indices."""

def gather(items: object, indices: NDArray[np.int64], /) -> NDArray[Any] | None:
    """The same for a plain array of numbers, and else None. It may overwrite the indices."""

# The module is also the `Backend` of randen/_rng_backend.py, which describes those functions.
