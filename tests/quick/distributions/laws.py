"""Each distribution's CDF, from its definition, by mpmath and SciPy.

A law takes the parameters, and returns the function from x to the chance of a value of at most x.
SciPy's own distributions lose their digits at many of the parameters that are tested.
"""

import math

import mpmath
import numpy as np
from numpy.polynomial import Chebyshev
from scipy import special

mp = mpmath.MPContext()
mp.dps = 60


def bell(log_density, mean, deviation):
    """Integrates a density that is close to a normal one, and so is smooth on that scale."""
    reach = [-9, 9]
    at = np.vectorize(lambda z: float(log_density(mean + z * deviation) + mp.log(deviation)))
    logarithm = Chebyshev.interpolate(at, 16, reach)
    area = Chebyshev.interpolate(lambda z: np.exp(logarithm(z)), 120, reach).integ(lbnd=-9)
    assert abs(area(9) - 1) < 1e-9
    return lambda x: area(np.clip(float((x - mean) / deviation), *reach))


def counting(log_mass, mean, variance, low=-math.inf, high=math.inf):
    """Adds the masses up. Where there are too many, the integral is within 1e-7 of their sum."""
    deviation = mp.sqrt(variance)
    if deviation > 500:
        cdf = bell(log_mass, mean, deviation)
        return lambda k: cdf(k + mp.mpf(0.5))
    first = max(low, int(mean - 8 * deviation) - 20)
    last = min(high, int(mean + 8 * deviation) + 20)
    sums = np.cumsum([0, *(float(mp.exp(log_mass(mp.mpf(k)))) for k in range(first, last + 1))])
    assert abs(sums[-1] - 1) < 1e-9
    return lambda k: sums[min(max(k - first + 1, 0), len(sums) - 1)] / sums[-1]


def log_choose(n, k):
    return mp.loggamma(n + 1) - mp.loggamma(k + 1) - mp.loggamma(n - k + 1)


def normal(mean, stddev):
    return lambda x: mp.ncdf((x - mean) / stddev)


def lognormal(mu, sigma):
    return lambda x: normal(mu, sigma)(mp.log(x))


def gamma(shape, scale):
    def log_density(x):
        return (shape - 1) * mp.log(x) - x - mp.loggamma(shape)

    if shape > 1e5:
        cdf = bell(log_density, shape, mp.sqrt(shape))
        return lambda x: cdf(x / scale)
    if shape < 1:
        return lambda x: mp.gammainc(shape, 0, x / scale, regularized=True)
    return lambda x: special.gammainc(float(shape), float(x / scale))


def beta(alpha, beta):
    def log_density(x):
        scale = mp.loggamma(alpha + beta) - mp.loggamma(alpha) - mp.loggamma(beta)
        return scale + (alpha - 1) * mp.log(x) + (beta - 1) * mp.log1p(-x)

    total = alpha + beta
    if min(alpha, beta) > 1e5:
        return bell(log_density, alpha / total, mp.sqrt(alpha * beta / (total + 1)) / total)
    if total < 1e-3:
        return lambda x: mp.betainc(alpha, beta, 0, x, regularized=True)
    return lambda x: special.betainc(float(alpha), float(beta), x)


def student_t(df):
    def cdf(x):
        tail = mp.betainc(df / 2, 0.5, 0, df / (df + mp.mpf(x) ** 2), regularized=True) / 2
        return tail if x < 0 else 1 - tail

    return cdf if df < 1 else lambda x: special.stdtr(float(df), x)


def weibull(shape, scale):
    return lambda x: -mp.expm1(-((x / scale) ** shape))


def pareto(shape, scale):
    return lambda x: max(1 - (scale / x) ** shape, 0)


def laplace(location, scale):
    return lambda x: 0.5 - mp.sign(x - location) * mp.expm1(-abs(x - location) / scale) / 2


def gumbel(location, scale):
    return lambda x: mp.exp(-mp.exp((location - x) / scale))


def triangular(low, mode, high):
    def cdf(x):
        if x < mode:
            return (x - low) ** 2 / ((high - low) * (mode - low))
        return 1 - (high - x) ** 2 / ((high - low) * (high - mode))

    return cdf


def truncated_normal(mean, stddev, low, high):
    def area(x):
        """Up to a constant, which is chosen so that no digits cancel."""
        z = (x - mean) / (stddev * mp.sqrt(2))
        if low > mean + stddev:
            return -mp.erfc(z)
        return mp.erfc(-z) if high < mean - stddev else mp.erf(z)

    start, whole = area(low), area(high) - area(low)
    return lambda x: (area(x) - start) / whole


def poisson(mean):
    return counting(lambda k: k * mp.log(mean) - mean - mp.loggamma(k + 1), mean, mean, 0)


def binomial(n, p):
    def log_mass(k):
        return log_choose(n, k) + k * mp.log(p) + (n - k) * mp.log1p(-p)

    return counting(log_mass, n * p, n * p * (1 - p), 0, int(n))


def geometric(p):
    return lambda k: -mp.expm1(k * mp.log1p(-p))


def negative_binomial(n, p):
    def log_mass(k):
        return log_choose(k + n - 1, k) + n * mp.log(p) + k * mp.log1p(-p)

    if n > 1e5:
        return counting(log_mass, n * (1 - p) / p, n * (1 - p) / p**2, 0)
    return lambda k: special.betainc(float(n), k + 1.0, float(p)) if k >= 0 else 0


def hypergeometric(good, bad, draws):
    total = good + bad
    ways = log_choose(total, draws)
    mean = draws * good / total
    return counting(
        lambda k: log_choose(good, k) + log_choose(bad, draws - k) - ways,
        mean,
        mean * bad / total * (total - draws) / (total - 1),
        int(max(draws - bad, 0)),
        int(min(good, draws)),
    )


def zipf(exponent, most):
    def beyond(k):
        """The weight of the ranks above k, up to a constant."""
        if exponent == 1:
            return -mp.digamma(k + 1)
        # Near an exponent of 1, SciPy's Hurwitz zeta would cancel. Below 1 it has no value.
        if exponent > 1.01:
            return mp.mpf(special.zeta(float(exponent), float(k + 1)))
        return mp.zeta(exponent, mp.mpc(k + 1, 1e-70)).real

    first, last = beyond(0), beyond(most)
    return lambda k: (first - beyond(k)) / (first - last)


def discrete_laplace(scale):
    def up_to(k):
        return mp.exp(k / scale) / (1 + mp.exp(-1 / scale))

    return lambda k: up_to(k) if k < 0 else 1 - up_to(-k - 1)


def discrete_gaussian(sigma):
    # By Poisson's summation formula.
    total = sigma * mp.sqrt(2 * mp.pi) * mp.jtheta(3, 0, mp.exp(-2 * (mp.pi * sigma) ** 2))
    return counting(lambda k: -((k / sigma) ** 2) / 2 - mp.log(total), 0, sigma**2)


def cdf_of(name, *parameters):
    return globals()[name](*map(mp.mpf, parameters))
