"""What all distributions share: shapes, and parameters that are given once or for each value."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from randen._checks import span, whole
from randen._containers import array_of, check_aligned
from randen._errors import InvalidArgumentError
from randen._flavours import Source
from randen._request import Request, check_fits
from randen._uses import summary
from randen._wire import delimited
from randen.v1 import random_pb2 as pb

# How many values, or the shape of an array of them. None means the shape of the parameters, and
# so one plain number if each of them is one.
Shape = int | Sequence[int] | NDArray[np.integer[Any]] | None

# Stands for int64 where the distribution decides it, so that no user can ask it of reals.
WHOLE: Any = object()

_Column = pb.GetNumbersRequest.Column
_INT64_RANGE = (-(2**63), 2**63 - 1)
# The one parameter that is a matrix.
_COVARIANCE = "covariance"


def _shape(count: Shape, arrays: dict[str, NDArray[Any]]) -> tuple[int, ...]:
    shapes = {name: array.shape for name, array in arrays.items()}
    if count is not None:
        given = count.tolist() if isinstance(count, np.ndarray) else count
        sides = given if isinstance(given, tuple | list) else [given]
        shapes["count"] = tuple(whole("count", side) for side in sides)
    if len(shapes) <= 1:
        return next(iter(shapes.values()), ())
    check_fits(math.prod(shapes.get("count", ())), 1)
    try:
        if (shape := np.broadcast_shapes(*shapes.values())) == shapes.get("count", shape):
            return shape
    except ValueError:
        pass
    listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
    raise InvalidArgumentError(f"these shapes can't be broadcast to the result's: {listed}")


def _vector(name: str, value: Any, dimension: int) -> NDArray[Any]:
    array = array_of(name, value)
    if name == _COVARIANCE and array.shape not in ((dimension, dimension), (dimension**2,)):
        raise InvalidArgumentError(
            f"{name} has the shape {array.shape}; mean has {dimension} entries"
        )
    if name != _COVARIANCE and array.ndim != 1:
        raise InvalidArgumentError(
            f"{name} has the shape {array.shape}, but must be one vector, which all values share; "
            "for a vector in each row, make a call on a cursor for each"
        )
    return array.ravel()


def _column(name: str, values: NDArray[Any]) -> bytes:
    is_real = values.dtype.kind == "f"
    field = _Column.REALS_FIELD_NUMBER if is_real else _Column.INTEGERS_FIELD_NUMBER
    parts = _Column(parameter=name).SerializeToString(), delimited(field, values.tobytes())
    return delimited(pb.GetNumbersRequest.EACH_FIELD_NUMBER, b"".join(parts))


@functools.cache
def _field_types(distribution: str) -> dict[str, type]:
    """The fields of its message, in order: int, float, or another type for a vector.

    It keeps no value, since protobuf crashes on a container that outlives it at exit.
    """
    message = getattr(pb.GetNumbersRequest(), distribution)
    return {field.name: type(getattr(message, field.name)) for field in message.DESCRIPTOR.fields}


def compared(distribution: str, parameters: tuple[Any, ...]) -> tuple[Any, ...]:
    """The parameters as a Use holds them, in which only columns are arrays."""
    if np.ndarray not in map(type, parameters):
        return parameters
    kinds = zip(_field_types(distribution).values(), parameters, strict=True)
    return tuple(value if kind in (int, float) else summary(value) for kind, value in kinds)


def _result_type(name: str, dtype: DTypeLike) -> type[np.generic]:
    if dtype is WHOLE or name == "bernoulli":
        return np.int64 if dtype is WHOLE else np.bool_
    if name == "integer":
        if (kind := np.dtype(dtype)).kind not in "iu":
            raise TypeError(f"dtype is {kind}; it must be a type of integers")
        return np.int64
    if (kind := np.dtype(dtype)) not in (np.float64, np.float32):
        raise TypeError(f"dtype is {kind}; it must be float64 or float32")
    return kind.type


class Arguments:
    """Those of one call, checked. Each parameter is then a plain number or a flat array."""

    def __init__(
        self, name: str, count: Shape, offset: int, dtype: Any, given: tuple[Any, ...]
    ) -> None:
        self.name, self.dtype, self.dimension = name, _result_type(name, dtype), 0
        self.parameters = dict(zip(_field_types(name), given, strict=True))
        check_aligned(**self.parameters)
        arrays = {}
        for field, kind in _field_types(name).items():
            value = self.parameters[field]
            if kind not in (int, float):
                value = _vector(field, value, self.dimension)
                self.dimension = self.dimension or len(value)
            elif kind is int and np.isscalar(value):
                if isinstance(value, float | np.floating) and float(value).is_integer():
                    value = int(value)
                value = whole(field, value, *_INT64_RANGE)
            elif not isinstance(value, float):
                value = array_of(field, value, is_whole=kind is int)
                if value.ndim:
                    arrays[field] = value
                else:
                    value = value.item()
            self.parameters[field] = value

        self.shape, self.columns = _shape(count, arrays), list(arrays)
        self.count, self.is_bare = math.prod(self.shape), count is None and not arrays
        check_fits(self.count, np.dtype(self.dtype).itemsize * (self.dimension or 1))
        self.offset = span(offset, self.count)[0]
        if self.offset and (row := math.prod(self.shape[1:])) > 1:
            raise InvalidArgumentError(
                f"with the shape {self.shape}, offset={offset} could mean rows or single values; "
                f"ask for {self.count} values, with any arrays of parameters flattened, and call "
                f".reshape{self.shape} on them. Then offset={self.offset * row} skips {offset} "
                f"rows, and offset={offset} skips {offset} values"
            )
        for field, array in arrays.items():
            self.parameters[field] = np.broadcast_to(array, self.shape).ravel()
        self._narrow = None
        if name == "integer" and dtype is not WHOLE:
            self._narrow = np.dtype(dtype)
            (lows, highs), limits = self.parameters.values(), np.iinfo(self._narrow)
            if np.any(lows < limits.min) or np.any(highs > limits.max):
                raise InvalidArgumentError(
                    f"min and max must lie within the range of {self._narrow}"
                )

    def finish(self, values: Any) -> Any:
        if self._narrow is not None:
            values = values.astype(self._narrow)
        if self.is_bare and not self.dimension:
            return values.item()
        shape = (*self.shape, self.dimension) if self.dimension else self.shape
        return values if values.shape == shape else values.reshape(shape)

    def request(self) -> Request:
        single, once = self.dtype is np.float32, dict(self.parameters)
        # These are copies, since a coroutine or a batch reads them later.
        columns = {field: once.pop(field).copy() for field in self.columns}
        message = pb.GetNumbersRequest(packed=True, single=single)
        distribution = getattr(message, self.name)
        distribution.SetInParent()
        for field, value in once.items():
            if isinstance(value, np.ndarray):
                getattr(distribution, field).extend(value.tolist())
            else:
                setattr(distribution, field, value)

        def inputs(start: int, end: int) -> bytes:
            return b"".join(_column(field, column[start:end]) for field, column in columns.items())

        dimension = self.dimension or 1
        return Request(
            message,
            self.offset,
            self.count,
            width=(4 if single else 8) * dimension,
            dtype=self.dtype,
            dimension=dimension,
            inputs=inputs if columns else None,
            use=(self.name, compared(self.name, tuple((self.parameters | columns).values()))),
            finish=self.finish,
        )


class Numbers(Source):
    """`given` holds all the fields of the distribution's message, in order."""

    def _numbers(self, name: str, count: Shape, offset: int, dtype: Any, /, *given: Any) -> Any:
        # Checking takes far longer than a small draw, so the engine sees the arguments first.
        draw, node = self._take(), self._node
        if node and (values := node.numbers(draw, name, count, offset, dtype, given)) is not None:
            if draw == self._own_draw:
                self._note_use(name, offset, count, given)
            return values
        return self._any_numbers(draw, name, count, offset, dtype, given)

    def _any_numbers(
        self, draw: int, name: str, count: Shape, offset: int, dtype: Any, given: tuple[Any, ...]
    ) -> Any:
        checked, node = (
            self._checked(draw, Arguments, name, count, offset, dtype, given),
            self._node,
        )
        given = tuple(checked.parameters.values())
        plain = checked.count, checked.offset, checked.dtype, given
        if node and (values := node.numbers(draw, name, *plain)) is not None:
            if draw == self._own_draw:
                self._note_use(name, checked.offset, checked.count, given)
            return checked.finish(values)
        return self._submit(draw, checked.request)

    def _note_use(self, name: str, offset: int, count: Any, given: tuple[Any, ...]) -> None:
        if (kept := compared(name, given)) is not given and count is None:
            count = next((len(value) for value in kept if type(value) is np.ndarray), 1)
        self._uses.add(name, int(offset), 1 if count is None else int(count), kept)
