"""Reads a column of ids, and encodes it for a request, with no Python object for each row."""

import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randen._containers import texts_of
from randen._errors import InvalidArgumentError
from randen._items import is_arrow, is_pandas, is_polars, is_table
from randen._wire import each_delimited


class Texts(NamedTuple):
    """Texts back to back in UTF-8. Text i lies between `offsets[i]` and `offsets[i + 1]`."""

    offsets: NDArray[np.int64]
    data: bytes


# The engine reads each of these.
Ids = list[str] | NDArray[np.int64] | Texts

_POWERS_OF_TEN = 10 ** np.arange(1, 20, dtype=np.uint64)


def _joined(sizes: NDArray[Any], data: bytes) -> Texts:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return Texts(offsets, data)


def decimal(numbers: NDArray[Any]) -> Texts:
    """The decimal texts of an array of int64 or uint64."""
    negative = numbers < 0
    rest = np.abs(numbers).view(np.uint64)
    sizes = np.searchsorted(_POWERS_OF_TEN, rest, "right") + 1 + negative
    width = sizes.max(initial=0)
    rows = np.empty((len(numbers), width), np.uint8)
    rest = rest.astype(np.uint32) if width < 10 else rest
    for place in reversed(range(width)):
        tens = rest // rest.dtype.type(10)
        rows[:, place], rest = rest - tens * rest.dtype.type(10), tens
    rows += ord("0")
    rows[negative, width - sizes[negative]] = ord("-")
    return _joined(sizes, rows[np.arange(width) >= (width - sizes)[:, None]].tobytes())


def _of_fixed_width(values: NDArray[np.str_]) -> Texts | None:
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    points, sizes = values.view(np.uint32).reshape(len(values), -1), np.char.str_len(values)
    used = points[np.arange(points.shape[1]) < sizes[:, None]]
    if used.max(initial=0) < 0x80:
        return _joined(sizes, used.astype(np.uint8).tobytes())
    for limit in 0x80, 0x800, 0x10000:
        sizes += (points >= limit).sum(axis=1)
    try:
        return _joined(sizes, used.astype("<u4").tobytes().decode("utf-32-le").encode())
    except UnicodeError:
        return None


def _of_numpy(values: NDArray[Any]) -> Ids | None:
    if values.dtype.kind in "iu":
        if values.dtype.kind == "u" and int(values.max()) >= 2**63:
            return decimal(values.astype(np.uint64))
        return np.require(values, np.int64, ["C", "A"])
    if values.dtype.kind == "T" and not hasattr(values.dtype, "na_object"):
        fixed = values.astype(f"U{np.char.str_len(values).max() or 1}")
        # That type would drop a NUL at the end.
        return _of_fixed_width(fixed) if (fixed == values).all() else None
    return _of_fixed_width(values) if values.dtype.kind == "U" else None


def _of_arrow(column: Any) -> Ids | None:
    arrow = sys.modules["pyarrow"]
    if arrow.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.null_count:
        return None
    if arrow.types.is_integer(column.type):
        return _of_numpy(np.asarray(column))
    if str(column.type) not in ("string", "large_string", "string_view"):
        return None
    column = column.cast(arrow.large_string())
    if isinstance(column, arrow.ChunkedArray):
        column = arrow.concat_arrays(column.chunks)
    _, offset_buffer, data = column.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(column) + 1, 8 * column.offset)
    return Texts(offsets - offsets[0], bytes(memoryview(data or b"")[offsets[0] : offsets[-1]]))


def _of_polars(column: Any) -> Ids | None:
    polars = sys.modules["polars"]
    # Polars has integers of 128 bits, which NumPy lacks.
    if column.dtype.is_integer() and "128" not in str(column.dtype):
        return _of_numpy(column.to_numpy())
    if column.dtype not in (polars.String, polars.Categorical, polars.Enum):
        return None
    column = column.cast(polars.String)
    return _joined(column.str.len_bytes().to_numpy(), column.str.join("").cast(polars.Binary)[0])


def _of_pandas(column: Any) -> Ids | None:
    if column.dtype.kind in "iu":
        return _of_numpy(column.to_numpy(getattr(column.dtype, "numpy_dtype", column.dtype)))
    if str(getattr(column.dtype, "storage", "")).startswith("pyarrow"):
        return _of_arrow(sys.modules["pyarrow"].array(column))
    return None


def _first_null(column: Any) -> int | None:
    if is_pandas(column):
        nulls = np.asarray(column.isna())
    elif column.null_count() if is_polars(column) else column.null_count:
        nulls = np.asarray(column.is_null())
    else:
        return None
    return int(nulls.argmax()) if nulls.any() else None


def _of_column(name: str, values: Any) -> Ids | None:
    """None for all that is left to `texts_of`, which reads it row by row or refuses it."""
    if type(values) in (np.ndarray, np.memmap):
        return _of_numpy(np.asarray(values)) if values.ndim == 1 and len(values) else None
    if is_table(values) or hasattr(values, "levels"):
        return None
    for is_of, read in (is_arrow, _of_arrow), (is_polars, _of_polars), (is_pandas, _of_pandas):
        if is_of(values) and len(values):
            if (row := _first_null(values)) is not None:
                raise TypeError(f"{name}[{row}] must be a str or an integer, not null")
            return read(values)
    return None


def ids_of(name: str, values: Any) -> Ids:
    """Checked ids, none of them null or empty. An array of int64 is not copied."""
    ids = _of_column(name, values)
    if isinstance(ids, Texts) and (empty := ids.offsets[1:] == ids.offsets[:-1]).any():
        raise InvalidArgumentError(f"{name}[{empty.argmax()}] is empty")
    return texts_of(name, values) if ids is None else ids


def count_of(ids: Ids) -> int:
    return len(ids.offsets) - 1 if isinstance(ids, Texts) else len(ids)


def texts_between(ids: Ids, start: int, end: int) -> list[str]:
    """For a few rows, since each becomes an object."""
    if not isinstance(ids, Texts):
        return (
            list(map(str, ids[start:end].tolist()))
            if isinstance(ids, np.ndarray)
            else ids[start:end]
        )
    ends = ids.offsets[start : end + 1].tolist()
    return [ids.data[a:b].decode() for a, b in zip(ends, ends[1:], strict=False)]


def encode_units(kind: Any, ids: Ids, start: int, end: int) -> bytes:
    """Some of the ids, as the field `units` of that kind of request."""
    if isinstance(ids, list):
        return bytes(kind(units=ids[start:end]).SerializeToString())
    if not isinstance(ids, Texts):
        ids, start, end = decimal(ids[start:end]), 0, end - start
    offsets = ids.offsets[start : end + 1]
    data = np.frombuffer(ids.data, np.uint8)[offsets[0] : offsets[-1]]
    return each_delimited(kind.UNITS_FIELD_NUMBER, np.diff(offsets), data)
