"""The elementary functions of docs/reference/distributions.md."""

import math
import sys

SMALLEST, LARGEST = sys.float_info.min, sys.float_info.max

# fmt: off
LN = [
    0.666666666666667, 0.3999999999989945, 0.28571428626001427, 0.22222211130560726,
    0.18182889433757515, 0.15331711346672997, 0.14616576421644387,
]
EXP = [
    0.5000000000000001, 0.16666666666666669, 0.041666666666624136, 0.008333333333330063,
    0.001388888891720967, 0.00019841269863050506, 2.4801521302241082e-05,
    2.7557268464831627e-06, 2.7620085455018414e-07, 2.510038319586702e-08,
]
SINE = [
    3.1415926535897927, -5.1677127800497855, 2.5501640398618677, -0.599264528825224,
    0.08214587881631043, -0.0073703643265304155, 0.0004659870158043378, -2.113362735205297e-05,
]
ABOVE = [
    -0.005060134220756218, -0.13460852894433267, -0.39074468535553136, -0.2631116660593056,
    -0.0416666666666663,
]
BELOW = [0.22760137186015725, 3.6948332113403755, 9.731179182411687, 6.37301331873949, 1]
# fmt: on


def clamp(x, low, high):
    """A tie gives the bound, which decides the sign of a zero."""
    return min(high, max(low, x))


def positive(x):
    return clamp(x, SMALLEST, LARGEST)


def poly(x, c):
    while len(c) > 1:
        c = [c[i] + c[i + 1] * x if i + 1 < len(c) else c[i] for i in range(0, len(c), 2)]
        x = x * x
    return c[0]


def logs(x, t):
    assert 0 < x < math.inf
    m, e = math.frexp(x)
    if m < 0.7071067811865476:
        m, e = 2 * m, e - 1
    f = t if e == 0 else m - 1
    s = f / (2 + f)
    rest = s * (s * s) * poly(s * s, LN)
    whole = e * 0.6931471805599453 + (2 * s + rest)
    return whole, rest - t * s if e == 0 else whole - t


def ln(x):
    return logs(x, x - 1)[0]


def ln1p(t):
    return logs(1 + t, t)[0]


def excess(t):
    return logs(1 + t, t)[1]


def reduced(x):
    """Returns k and q, where e^x is 2^k (1 + q)."""
    x = clamp(x, -1416, 1416)
    k = round(x * 1.4426950408889634)
    r = x - k * 0.6931471803691238 - k * 1.9082149292705877e-10
    return k, r + r * r * poly(r, EXP)


def exp(x, scale=1):
    k, q = reduced(x)
    return scale * (1 + q) * 2.0 ** (k // 2) * 2.0 ** (k - k // 2)


def expm1(x):
    k, q = reduced(x)
    return q if k == 0 else exp(x) - 1


def sin_pi(x):
    return x * poly(x * x, SINE)


def stirling(z):
    return poly(z * z, ABOVE) / (z * poly(z * z, BELOW))
