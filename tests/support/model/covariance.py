"""The multivariate normal distribution."""

import math
import struct


def is_single(x):
    return abs(x) <= (2 - 2**-23) * 2**127 and struct.unpack("f", struct.pack("f", x))[0] == x


def factor(covariance, d):
    """Returns, for each normal value that is used, what it adds to each component."""
    variances = covariance[:: d + 1]
    least, largest = min(0, *variances), max(0, *variances)
    wide = 1e-6 * math.sqrt(d)
    padding = largest if all(map(is_single, covariance)) else largest / 100
    tries = (1e-6, 0, 0), (wide, 0, 0), (wide, padding, max(largest * 2**-40, -8 * least))
    for rounding in tries:
        if (columns := cholesky(covariance, d, *rounding)) is not None:
            return columns
    raise ValueError("the covariance is not positive semidefinite")


def cholesky(covariance, d, tolerance, padding, pinned):
    """Returns None if more than rounding is left over."""
    variances = covariance[:: d + 1]
    padded = [max(variance, 0) + padding for variance in variances]
    s = list(map(math.sqrt, padded))

    def correlation(i, j):
        entry = covariance[i * d + j]
        return 0.0 if entry == 0 else entry / padded[i] if i == j else entry / s[i] / s[j]

    try:
        c = [[correlation(max(i, j), min(i, j)) for j in range(d)] for i in range(d)]
    except ZeroDivisionError:
        return None
    open_rows, columns = list(range(d)), []
    while open_rows:
        p = max(open_rows, key=lambda row: c[row][row])
        if c[p][p] <= d * 2**-50:
            break
        if c[p][p] <= tolerance and any(abs(c[p][i]) > c[p][p] + d * 2**-50 for i in open_rows):
            break
        f = [c[p][i] / math.sqrt(c[p][p]) if i in open_rows else 0.0 for i in range(d)]
        c = [[c[i][j] - f[i] * f[j] for j in range(d)] for i in range(d)]
        open_rows.remove(p)
        columns.append([f[i] * s[i] if variances[i] > pinned else 0.0 for i in range(d)])
    return columns if all(abs(c[i][j]) <= tolerance for i in open_rows for j in open_rows) else None


def correlated(mean, columns, z):
    sums = [0.0] * len(mean)
    for column, normal in zip(columns, z, strict=False):
        sums = [total + entry * normal for total, entry in zip(sums, column, strict=True)]
    return [center + total for center, total in zip(mean, sums, strict=True)]
