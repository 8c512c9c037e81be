"""The distributions of reals that take a Seed for each number."""

import math
from itertools import count

from tests.support.model.functions import LARGEST, clamp, excess, exp, expm1, ln, ln1p, positive
from tests.support.model.seeds import Seed, gauss, height, inside, sine, under, wait


def student_t(W, df):
    m = expm1(wait(W(0)) / df)
    return clamp(math.sqrt(df * m) * math.sqrt(m + 2) * sine(W(1)), -LARGEST, LARGEST)


def weibull(W, shape, scale=1.0):
    return positive(exp(ln(wait(W(0))) / shape, scale))


def pareto(W, shape, scale=1.0):
    return positive(exp(wait(W(0)) / shape, scale))


def laplace(W, location=0.0, scale=1.0):
    return location + scale * (-wait(W(0)) if W(0) % 2 else wait(W(0)))


def gumbel(W, location=0.0, scale=1.0):
    return location - scale * ln(wait(W(0)))


def triangular(W, min, mode, max):
    u, width = inside(W(0)), max - min
    left = (mode - min) / width
    if u < left:
        return clamp(min + width * math.sqrt(u * left), min, max)
    return clamp(max - width * math.sqrt((1 - u) * (1 - left)), min, max)


def parts(W, shape):
    d = (shape + 1 if shape < 1 else shape) - 1 / 3
    decay = 0.0 if shape >= 1 else wait(W(-1)) / shape if shape else math.inf
    for r in count():
        v = W(3 * r)
        x = gauss(v, W(3 * r + 1))
        t = x * (1 / math.sqrt(9 * d))
        y = 1 + t
        if under(v, 1 - 0.0331 * (x * x * (x * x))):
            return d * (y * y * y), decay
        if y > 0:
            limit = 0.5 * (x * x) + d * (3 * excess(t) - t * t * (3 + t))
            if ln(height(v, W(3 * r + 2))) < limit:
                return d * (y * y * y), decay


def gamma(W, shape, scale=1.0):
    core, decay = parts(W, shape)
    return 0.0 if shape == 0 or scale == 0 else positive(exp(-decay, core * scale))


def dirichlet(seeds, alpha):
    pairs = list(map(parts, seeds, alpha))
    least = min(decay for _, decay in pairs)
    x = [exp(-(decay - least), core) for core, decay in pairs]
    # Python's sum would make up for the roundings.
    total = 0.0
    for term in x:
        total += term
    return [term / total for term in x]


def beta(W, alpha, beta):
    if alpha >= 1 or beta >= 1:
        return dirichlet([W, Seed(W(-2))], [alpha, beta])[0]
    for r in count():
        a, b = wait(W(2 * r)) / alpha, wait(W(2 * r + 1)) / beta
        smaller = exp(-abs(a - b))
        if ln1p(smaller) <= min(a, b):
            return (smaller if a > b else 1) / (1 + smaller)


def truncated_normal(W, mean=0.0, stddev=1.0, **ends):
    low, high = ends.get("min", -math.inf), ends.get("max", math.inf)
    mirrored = mean - low > high - mean
    a = min((mean - high if mirrored else low - mean) / stddev, 1e300)
    width = (high - low) / stddev
    if a < -0.5 and width > 2.5:
        for r in count():
            step = stddev * gauss(W(2 * r), W(2 * r + 1))
            if low - mean <= step <= high - mean:
                return clamp(mean + step, low, high)
    peak = min(2 / (a + math.sqrt(a * a + 4)), 0.5 * width)
    rate = max(a + peak, 1e-30)
    span = min(high - low, stddev * (64 / rate))
    reach = span / stddev
    fall = -max(rate * reach, 1e-30)
    for r in count():
        share = ln1p(inside(W(2 * r)) * expm1(fall)) / fall
        miss = share * reach - peak
        if 2 * wait(W(2 * r + 1)) > miss * miss:
            return clamp(high - share * span if mirrored else low + share * span, low, high)
