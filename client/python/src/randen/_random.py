"""A random.Random that reads the daemon's bytes, or draws from an Rng."""

import hashlib
import operator
import os
import random
import struct
import threading
import weakref
from collections.abc import Iterator, MutableSequence
from numbers import Integral
from typing import Any, NoReturn

import numpy as np

from randen._blocking import Client, Cursor, Session
from randen._errors import ForkError
from randen._identity import MAX_TEXT_BYTES
from randen._rng import Rng

_FIRST_WORDS, _MOST_WORDS = 256, 32_768

_instances: "weakref.WeakSet[Random]" = weakref.WeakSet()


def _name_of_seed(seed: Any) -> str:
    if seed is None:
        return os.urandom(32).hex()
    if isinstance(seed, bytes | bytearray):
        seed = repr(bytes(seed))
    elif isinstance(seed, float) and seed.is_integer():
        seed = int(seed)
    elif not isinstance(seed, Integral | float | str):
        raise TypeError(f"the seed is a {type(seed).__name__}, not an int, float, str or bytes")
    name = str(seed).encode(errors="backslashreplace")
    return name.decode() if len(name) <= MAX_TEXT_BYTES else hashlib.sha256(name).hexdigest()


class Random(random.Random):
    """For code that expects the standard library's interface.

    It reads a client's fresh bytes, or a session's bytes, ahead and in 64-bit words; of a cursor
    it takes one draw. The methods on top of `random` and `getrandbits` are Python's own, so their
    results differ from the daemon's methods and may change with Python's version.

    Of an Rng it reads nothing ahead: each value is a draw, which the record shows.
    """

    gauss_next: float | None

    def __new__(cls, source: object = None, *_: Any, **__: Any) -> "Random":
        return super().__new__(_RandomOfRng if cls is Random and isinstance(source, Rng) else cls)

    def __init__(self, source: Client | Session | Cursor | Rng) -> None:
        if not isinstance(source, Client | Session | Cursor):
            kind = type(source).__name__
            raise TypeError(f"source is a {kind}, not a Client, Session or Cursor, or an Rng")
        self._origin = source.next() if isinstance(source, Cursor) else source
        self._lock = threading.Lock()
        self._restart(self._origin, 0)
        _instances.add(self)

    def random(self) -> float:
        try:
            return (next(self._words) >> 11) * 2**-53
        except StopIteration:
            return (self._word() >> 11) * 2**-53

    def getrandbits(self, k: int, /) -> int:
        k = operator.index(k)
        if k < 0:
            raise ValueError("number of bits must be non-negative")
        if k <= 64:
            try:
                return next(self._words) >> 64 - k
            except StopIteration:
                return self._word() >> 64 - k
        count = -(-k // 64)
        data = struct.pack(f"<{count}Q", *(self._word() for _ in range(count)))
        return int.from_bytes(data, "little") >> 64 * count - k

    def seed(self, a: Any = None, version: int = 2) -> None:
        """Starts over on the session's child `str(a)`, or with None on one that is new each time.

        A fresh Random can't be seeded.
        """
        if isinstance(self._origin, Session):
            # Only draw 0 has children, lest draws share one. A random name is never shared.
            parent = self._origin.at(0) if a is None else self._origin
            self._restart(parent.child(_name_of_seed(a)), 0)
        elif a is not None:
            raise TypeError("fresh results can't be seeded; make a Random of a session")

    def getstate(self) -> tuple[Any, ...]:
        """The session and the place in it. It shows no seed when printed."""
        if isinstance(self._source, Client):
            raise NotImplementedError("fresh results have no state")
        with self._lock:
            return self._source, self._fetched - operator.length_hint(self._words), self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        if isinstance(self._origin, Client):
            raise NotImplementedError("fresh results have no state")
        match state:
            case (Session() as session, int(words_read), float() | None as gauss_next):
                self._restart(session, words_read)
                self.gauss_next = gauss_next
            case _:
                raise ValueError("state doesn't come from the getstate() of a randen.Random")

    def __reduce__(self) -> tuple[Any, ...]:
        state = None if isinstance(self._source, Client) else self.getstate()
        return type(self), (self._origin,), state

    def _restart(self, source: Client | Session, words_read: int) -> None:
        with self._lock:
            self._source, self._fetched = source, words_read
            self._words: Iterator[int] = iter(())
            self._next_fetch = _FIRST_WORDS
            self._pid = os.getpid()
            self.gauss_next = None

    def _word(self) -> int:
        with self._lock:
            while (word := next(self._words, None)) is None:
                self._fetch()
            return word

    def _fetch(self) -> None:
        offset = 0
        if isinstance(self._source, Session):
            if self._pid != os.getpid():
                raise ForkError(
                    "this Random was made before a fork, so both processes would get the same "
                    "results; call seed() in each worker, with a different value"
                )
            offset = 8 * self._fetched
        data = self._source.bytes(8 * self._next_fetch, offset=offset)
        self._words = iter(np.frombuffer(data, "<u8").tolist())
        self._fetched += self._next_fetch
        self._next_fetch = min(2 * self._next_fetch, _MOST_WORDS)

    def _drop_parents_words(self) -> None:
        self._lock = threading.Lock()
        self._fetched -= operator.length_hint(self._words)
        self._words, self.gauss_next = iter(()), None


class _RandomOfRng(Random):
    def __init__(self, source: Rng) -> None:
        self._rng = source

    def random(self) -> float:
        return float(self._rng.uniform())

    def getrandbits(self, k: int, /) -> int:
        if operator.index(k) < 0:
            raise ValueError("number of bits must be non-negative")
        return int.from_bytes(self._rng.bytes(-(-k // 8)), "little") >> -k % 8

    def _randbelow(self, n: int) -> int:
        """The standard library's hook for ranges and choices, so the record shows their sizes."""
        if n <= 2**63:
            return self._rng.integer(0, max(n - 1, 0))
        while (value := self.getrandbits(n.bit_length())) >= n:
            pass
        return value

    def shuffle(self, x: MutableSequence[Any]) -> None:
        """One draw, where one for each item would fill the record."""
        for place, item in enumerate(self._rng.shuffled(x)):
            x[place] = item

    # Python's own versions of these would keep their arguments out of the record.

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        if type(start) is type(stop) is int and step == 1 and -(2**63) <= start < stop <= 2**63:
            return self._rng.integer(start, stop - 1)
        return super().randrange(start, stop, step)

    def randint(self, a: int, b: int) -> int:
        return self.randrange(a, b + 1)

    def uniform(self, a: float, b: float) -> float:
        return float(self._rng.uniform(min=min(a, b), max=max(a, b)) if a != b else a)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return float(self._rng.normal(mean=mu, stddev=abs(sigma)))

    normalvariate = gauss

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if cum_weights is not None or k <= 0:
            return super().choices(population, weights, cum_weights=cum_weights, k=k)
        weights = None if weights is None else list(weights)
        indices = self._rng.sample_indices(len(population), k, weights=weights, replace=True)
        return [population[index] for index in indices.tolist()]

    def seed(self, a: Any = None, version: int = 2) -> NoReturn:
        raise TypeError("an Rng can't be seeded; make a Random of rng.child(NAME)")

    def getstate(self) -> NoReturn:
        raise NotImplementedError("an Rng never repeats, so its state can't be saved or set")

    def setstate(self, state: tuple[Any, ...]) -> NoReturn:
        self.getstate()

    __reduce__ = getstate


def _after_fork_in_child() -> None:
    for instance in _instances:
        instance._drop_parents_words()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork_in_child)
