"""Picks items from the containers that users hold them in, and gives an array back as an array.

pandas, Arrow and Polars are recognised without importing them, so that none need be installed.
"""

import copy
import sys
from collections import deque
from collections.abc import ItemsView, Iterator, KeysView, Mapping, Sequence, Set, ValuesView
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from randen._errors import InvalidArgumentError

PLAIN = (list, range, tuple)
# Unlike a set, these keep the order of their dict.
VIEWS = (KeysView, ValuesView, ItemsView)


class _Shaped(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...


class _Arrow(Protocol):
    def to_pylist(self) -> Any: ...


# An array, column or frame, of which a shuffle or a sample is another.
Array = _Shaped | _Arrow
A = TypeVar("A", bound=Array)


def is_pandas(value: object) -> bool:
    """Whether it is a Series, a DataFrame, an Index or a column's array."""
    return hasattr(value, "isna") and hasattr(value, "take")


def _is_of(value: object, library: str, *classes: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def is_arrow(value: object) -> bool:
    return _is_of(value, "pyarrow", "Array", "ChunkedArray", "RecordBatch", "Table")


def is_polars(value: object) -> bool:
    return _is_of(value, "polars", "Series", "DataFrame")


def is_table(value: object) -> bool:
    # An older Arrow's RecordBatch has no shape.
    return len(getattr(value, "shape", ())) > 1 or _is_of(value, "pyarrow", "RecordBatch")


def _is_series(value: object) -> bool:
    return hasattr(value, "iloc") and not is_table(value)


def refuse_mask(name: str, value: object, way_out: str) -> None:
    # A structured array's mask has a flag for each field.
    if isinstance(value, np.ma.MaskedArray) and np.ma.getmaskarray(value).tobytes().strip(b"\0"):
        raise InvalidArgumentError(f"{name} has a mask that hides entries; pass {name}.{way_out}")


def wrong_container(name: str, value: object) -> TypeError:
    way_out = "pass a list, or an array, column or frame of NumPy, pandas, Arrow or Polars"
    if isinstance(value, Set):
        way_out = "its order changes from run to run"
        way_out += "" if name == "weights" else f", so try sorted({name})"
    elif isinstance(value, Mapping):
        way_out = f"pass list({name}.values()), or list({name}) for its keys"
    elif isinstance(value, Iterator):
        way_out = f"pass list({name})"
    return TypeError(f"{name} must be a sequence, not {type(value).__name__}; {way_out}")


def is_read_by_position(items: object) -> bool:
    """Whether it is for `ordered` to read or refuse. Anything else can only be iterated over."""
    return isinstance(items, Sequence | Set | Mapping) or hasattr(items, "shape") or is_arrow(items)


def ordered(name: str, items: Any) -> Any:
    """Returns something that has a length, and that `pick` can read."""
    if type(items) in PLAIN or (type(items) is np.ndarray and items.ndim):
        return items
    if isinstance(items, (*VIEWS, deque)):
        return list(items)
    if isinstance(items, np.ndarray) and items.ndim:
        refuse_mask(name, items, "compressed()")
    elif not (
        isinstance(items, Sequence) or is_pandas(items) or is_arrow(items) or is_polars(items)
    ):
        raise wrong_container(name, items)
    return items


def snapshot(items: Any) -> Any:
    """The caller may change the items before a coroutine or a batch has its reply."""
    if is_arrow(items):
        return items
    return items.tolist() if isinstance(items, memoryview) else copy.copy(items)


def pick(items: Any, indices: NDArray[Any]) -> Any:
    """Those items or rows, in memory of their own: a list of a sequence, and else of their kind."""
    if isinstance(items, np.ndarray):
        return items.take(indices, 0)
    # NumPy picks four times as fast, once the items are in an array.
    if type(items) in PLAIN and len(indices) > 2 * len(items) + 100:
        return np.fromiter(items, object, len(items))[indices].tolist()
    if isinstance(items, Sequence):
        return list(map(items.__getitem__, indices.tolist()))
    return items[indices] if is_polars(items) else items.take(indices)


def reorder(items: Any, indices: NDArray[Any]) -> Any:
    """A shuffle. The labels of a Series stay in place, or pandas would undo it when it aligns."""
    picked = pick(items, indices)
    return picked.set_axis(items.index) if _is_series(items) else picked


def pick_one(items: Any, indices: NDArray[Any]) -> Any:
    if type(items) in PLAIN:
        return items[indices.item()]
    picked = pick(items, indices)
    if is_arrow(picked):
        return picked.to_pylist()[0]
    if is_pandas(picked):
        return picked.iloc[0] if is_table(picked) else picked.tolist()[0]
    return picked.row(0, named=True) if is_polars(picked) and is_table(picked) else picked[0]


def column_beside(column: Any, choices: tuple[Any, ...], indices: NDArray[Any]) -> Any:
    """The choices at those indices, one for each entry of `column` and in its kind of container."""
    if is_arrow(column):
        return sys.modules["pyarrow"].array(choices).take(indices)
    if is_polars(column):
        return type(column)(values=choices)[indices]
    if not isinstance(column, np.ndarray) and not is_pandas(column):
        return pick(choices, indices)
    values = np.fromiter(choices, object, len(choices))[indices]
    if _is_series(column):
        return sys.modules["pandas"].Series(values, column.index, object)
    return values
