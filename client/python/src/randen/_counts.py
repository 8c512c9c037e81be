"""The distributions of whole numbers."""

# The base class returns whatever suits the flavour.
# mypy: disable-error-code="no-any-return"

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from randen._flavours import drawing
from randen._numbers import WHOLE, Numbers, Shape

# Any allows for an array of another `dtype`, and for the one number that no `count` gives.
Ints = NDArray[np.int64] | Any


class Counts(Numbers):
    """`count` may be a shape, and a parameter an array, which is broadcast as in NumPy."""

    @drawing
    def integer(self, min: int, max: int) -> int:
        """One whole number from `min` to `max`, both included."""
        return self._numbers("integer", None, 0, WHOLE, min, max)

    @drawing
    def integers(
        self,
        count: Shape = None,
        *,
        min: ArrayLike = 0,
        max: ArrayLike,
        dtype: DTypeLike = np.int64,
        offset: int = 0,
    ) -> Ints:
        """Whole numbers from `min` to `max`, both included. `dtype` never changes the values."""
        if dtype is np.int64:
            return self._numbers("integer", count, offset, WHOLE, min, max)
        return self._any_numbers(self._take(), "integer", count, offset, dtype, (min, max))

    @drawing
    def bernoulli(
        self, count: Shape = None, *, p: ArrayLike, offset: int = 0
    ) -> NDArray[np.bool_] | Any:
        """Booleans, each true with probability `p`."""
        return self._numbers("bernoulli", count, offset, np.bool_, p)

    @drawing
    def poisson(self, count: Shape = None, *, mean: ArrayLike, offset: int = 0) -> Ints:
        """Counts of independent events."""
        return self._numbers("poisson", count, offset, WHOLE, mean)

    @drawing
    def binomial(self, count: Shape = None, *, n: ArrayLike, p: ArrayLike, offset: int = 0) -> Ints:
        """Successes in `n` trials."""
        return self._numbers("binomial", count, offset, WHOLE, n, p)

    @drawing
    def geometric(self, count: Shape = None, *, p: ArrayLike, offset: int = 0) -> Ints:
        """Trials up to and with the first success, from 1."""
        return self._numbers("geometric", count, offset, WHOLE, p)

    @drawing
    def negative_binomial(
        self, count: Shape = None, *, n: ArrayLike, p: ArrayLike, offset: int = 0
    ) -> Ints:
        """Failures before success number `n`."""
        return self._numbers("negative_binomial", count, offset, WHOLE, n, p)

    @drawing
    def hypergeometric(
        self,
        count: Shape = None,
        *,
        good: ArrayLike,
        bad: ArrayLike,
        draws: ArrayLike,
        offset: int = 0,
    ) -> Ints:
        """Good items among `draws` that are taken without replacement."""
        return self._numbers("hypergeometric", count, offset, WHOLE, good, bad, draws)

    @drawing
    def zipf(
        self,
        count: Shape = None,
        *,
        exponent: ArrayLike,
        max: ArrayLike = 2**63 - 1,
        offset: int = 0,
    ) -> Ints:
        """Ranks from 1 to `max`, each in proportion to its power of minus `exponent`."""
        return self._numbers("zipf", count, offset, WHOLE, exponent, max)

    @drawing
    def discrete_laplace(self, count: Shape = None, *, scale: ArrayLike, offset: int = 0) -> Ints:
        """Exact privacy noise: the integer x in proportion to exp(-|x| / `scale`)."""
        return self._numbers("discrete_laplace", count, offset, WHOLE, scale)

    @drawing
    def discrete_gaussian(self, count: Shape = None, *, sigma: ArrayLike, offset: int = 0) -> Ints:
        """Exact privacy noise: the integer x in proportion to exp(-x^2 / (2 `sigma`^2))."""
        return self._numbers("discrete_gaussian", count, offset, WHOLE, sigma)

    @drawing
    def multinomial(
        self, count: Shape = None, *, n: ArrayLike, p: ArrayLike, offset: int = 0
    ) -> Ints:
        """Vectors that count `n` trials by their outcome, along the last axis."""
        return self._numbers("multinomial", count, offset, WHOLE, n, p)
