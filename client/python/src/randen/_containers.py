"""Reads numbers, ids and arms from users' containers. Each is read by position, or refused."""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randen._checks import has_surrogate, text_of
from randen._errors import InvalidArgumentError
from randen._items import (
    VIEWS,
    is_arrow,
    is_pandas,
    is_polars,
    is_table,
    refuse_mask,
    wrong_container,
)


def _is_reordered(index: Any, labels: Any) -> bool:
    if len(index) != len(labels) or index.equals(labels):
        return False
    try:
        return set(index) == set(labels) and list(index) != list(labels)
    except TypeError:
        return False


def check_aligned(**arguments: Any) -> None:
    """pandas would pair such rows by label and we by position, so neither is safe to assume."""
    labelled = [(name, value) for name, value in arguments.items() if hasattr(value, "iloc")]
    for (other, first), (name, value) in combinations(labelled, 2):
        if _is_reordered(value.index, first.index):
            raise _unaligned(name, f"the index of {other}", f"loc[{other}.index]")
        # A table of parameters is broadcast along its columns. One of items is not.
        if other != "items" and _is_reordered(value.axes[-1], first.axes[-1]):
            raise _unaligned(name, f"the columns of {other}", "reindex(...)")


def weights_of(items: Any, weights: Any) -> NDArray[Any]:
    check_aligned(items=items, weights=weights)
    # An index of integers usually numbers the rows, and matches such items only by chance.
    is_named = hasattr(weights, "iloc") and weights.index.dtype.kind not in "iu"
    if is_named and _is_reordered(weights.index, _plain_list(items) if is_arrow(items) else items):
        raise _unaligned("weights", "the items as its index", "loc[items]")
    return array_of("weights", weights)


def _unaligned(name: str, labels: str, by_label: str) -> InvalidArgumentError:
    return InvalidArgumentError(
        f"{name} has {labels} in another order; pass {name}.{by_label} to pair them by label, or "
        f"{name}.to_numpy() to pair them by position"
    )


def array_of(name: str, value: Any, is_whole: bool = False) -> NDArray[Any]:
    """Numbers of any shape, as little-endian doubles or 64-bit integers, such as 1e6."""
    if isinstance(value, VIEWS):
        value = list(value)
    if isinstance(value, Mapping | Set | Iterator | str):
        raise wrong_container(name, value)
    refuse_mask(name, value, "filled(VALUE)")
    try:
        array = np.asarray(value)
        if is_whole and array.dtype.kind == "O":
            array = np.array(array.tolist())
        if not is_whole and array.dtype.kind in "biufOU":
            return array.astype("<f8", copy=False)
        if array.dtype.kind == "f":
            fits = bool(np.all((array == np.floor(array)) & (np.abs(array) < np.float64(2**63))))
        else:
            fits = array.size == 0 or (array.dtype.kind in "biu" and array.max() < 2**63)
        if fits:
            return array.astype("<i8", copy=False)
    except (TypeError, ValueError, OverflowError):
        pass
    raise TypeError(f"{name} must hold only {'64-bit integers' if is_whole else 'real numbers'}")


def _plain_list(values: Any) -> list[Any]:
    if is_arrow(values):
        values = values.to_pylist()
    elif is_polars(values):
        values = values.to_list()
    # `tolist` is faster than iterating, but would turn NumPy's times into integers.
    elif is_pandas(values) or (isinstance(values, np.ndarray) and values.dtype.kind in "iuU"):
        values = values.tolist()
    return list(values)


def texts_of(name: str, values: Any) -> list[str]:
    """Ids or letters, none of them empty."""
    if is_table(values):
        raise TypeError(f"{name} is a table; pass one column of it")
    # A dict may be a table too, whose keys are the names of its columns.
    if isinstance(values, Mapping):
        raise wrong_container(name, values)
    if isinstance(values, str | bytes | bytearray) or not isinstance(values, Iterable):
        hint = "; for one unit, use arm()" if name == "units" else ""
        raise TypeError(f"{name} must be several strings, not {type(values).__name__}{hint}")
    refuse_mask(name, values, "compressed()")
    texts = _plain_list(values)
    try:
        is_text = not has_surrogate("".join(texts))
    except TypeError:
        is_text = False
        if set(map(type, texts)) == {int}:
            return list(map(str, texts))
    if not is_text:
        texts = [text_of(f"{name}[{i}]", text) for i, text in enumerate(texts)]
    if not all(texts):
        raise InvalidArgumentError(f"{name}[{texts.index('')}] is empty")
    return texts


def _is_range(share: Any) -> bool:
    is_pair = isinstance(share, tuple | list) and len(share) == 2
    return is_pair and all(isinstance(end, Real) for end in share)


def arms_of(arms: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yields the key and the fields of each arm. A key with several ranges has an arm for each."""
    if not hasattr(arms, "items") or is_table(arms):
        raise TypeError(f"arms must map names to weights or ranges; it is a {type(arms).__name__}")
    for key, share in arms.items():
        name = text_of("a name in arms", key)
        ranges = [share] if _is_range(share) else share
        if isinstance(ranges, tuple | list) and all(map(_is_range, ranges)):
            for start, end in ranges:
                yield key, {"name": name, "range": {"from": float(start), "to": float(end)}}
        elif hasattr(share, "__float__") and np.ndim(share) == 0:
            yield key, {"name": name, "weight": float(share)}
        else:
            raise TypeError(
                f"arms[{key!r}] must be a weight, a (from, to) range or a list of ranges"
            )
