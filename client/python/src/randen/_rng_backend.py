"""All that an Rng needs of compiled code: core/rng/c_api.h in Python's types."""

import functools
import json
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from randen._checks import whole
from randen._errors import (
    DivergedError,
    ForkError,
    InvalidArgumentError,
    RandenError,
    UnknownKeyError,
)
from randen._in_process import engine_module
from randen._numbers import WHOLE, Arguments, Shape

SEED_BYTES = KEY_BYTES = 32
# The child of a session whose first bytes are the key of its Rng.
KEY_CHILD = "randen.rng"
# No result has more bytes than this, and so none has more values.
MOST_VALUES = 1 << 28
# The code that a backend gives in a forked child. The others are those of the C interface.
FORKED = -1
_ELEMENTS = {np.float64: "reals", np.float32: "singles"}

# The bytes of a result.
Drawn = bytearray | NDArray[np.uint8]


class State(Protocol):
    """One name of an Rng. Threads may share it. After a fork, only its last four methods work."""

    def child(self, name: str, /) -> "State": ...

    def draw(self, kind: int, count: int, arguments: tuple[Any, ...], /) -> Drawn:
        """Each argument is None, an int, a float, UTF-8 bytes, or a flat int64 or float64 array."""

    def numbers(self, name: str, count: Shape, offset: int, dtype: Any, /, *given: Any) -> Any:
        """What `draw_numbers` gives, which a backend may just call."""

    def token(self) -> str: ...
    def commitment(self) -> str: ...
    def record(self, exported: bool, /) -> str: ...
    def finish(self) -> None: ...


class Backend(Protocol):
    def rng_kinds(self) -> str: ...
    def rng_seeds(self, opened_seed: str, count: int, /) -> bytearray: ...
    def open_rng(self, token: str, key: bytes | None, /) -> State: ...
    def replay_rng(self, record: bytes, go_on: bool, /) -> State: ...

    def take_rng(self, entries: bytearray, start: int, key_id: str, /) -> State:
        """Opens the Rng of the seed and the key that lie at `start`, and wipes them."""

    def forks(self) -> int:
        """A number that changes in the child of a fork."""


# The number of each kind of draw, by its name and the type of its result. `backend` fills it in.
kinds: dict[tuple[str, str], int] = {}


@functools.cache
def backend() -> Backend:
    """The engine if it is installed, and else the same code as WebAssembly."""
    try:
        native = engine_module()._native
    except ModuleNotFoundError:
        from randen._rng_wasm import WasmBackend

        _learn_kinds(wasm := WasmBackend())
        return wasm
    _learn_kinds(native)
    # The engine makes a distribution's usual type itself, and leaves the rest to `draw_numbers`.
    usual = {"reals": np.float64, "integers": WHOLE}
    plain = {name: (id, usual[result]) for (name, result), id in kinds.items() if result in usual}
    plain["bernoulli"] = kinds["bernoulli", "integers"], np.bool_
    native.bind_rng(error_of, draw_numbers, plain)
    return cast(Backend, native)


def _learn_kinds(source: Backend) -> None:
    for kind in json.loads(source.rng_kinds()):
        kinds[kind["name"], kind["result"]] = kind["id"]


def error_of(code: int, message: str) -> RandenError:
    if code == FORKED:
        return ForkError(
            "this Rng was made before a fork, so both processes would draw the same values; take "
            "a new one from rngs(), or send the worker a child of the session rng.token"
        )
    return {9: UnknownKeyError, 10: DivergedError}.get(code, InvalidArgumentError)(message)


def draw_numbers(
    state: State, name: str, count: Shape, offset: int, dtype: Any, given: tuple[Any, ...]
) -> Any:
    if offset != 0:
        raise InvalidArgumentError("offset needs a session, as an Rng's values never repeat")
    checked = Arguments(name, count, 0, dtype, given)
    result = _ELEMENTS.get(checked.dtype, "integers")
    count = whole("count", checked.count, high=MOST_VALUES)
    data = state.draw(kinds[name, result], count, tuple(checked.parameters.values()))
    values = np.frombuffer(data, np.int64 if result == "integers" else checked.dtype)
    return checked.finish(values.astype(checked.dtype, copy=False))
