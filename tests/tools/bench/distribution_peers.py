"""How each peer draws a case. Each function returns the call, or None if the peer has none.

What a peer would need around its call, such as a Pareto's scale, is left out in its favour.
"""

import time
import timeit
from functools import partial

import mkl_random
import numpy as np
import opendp.prelude as dp
from scipy import stats

NUMPY = np.random.default_rng(1)
MKL = [mkl_random.MKLRandomState(1, brng=name) for name in ("SFMT19937", "PHILOX4X32X10", "ARS5")]
dp.enable_features("contrib")


def by_name(rng, case, values, size):
    """For the calls that NumPy and MKL spell alike."""
    match case.name:
        case "exponential":
            return partial(rng.exponential, 1 / values[0], size)
        case "student_t":
            return partial(rng.standard_t, *values, size)
        case "weibull" | "pareto" | "zipf":
            return partial(getattr(rng, case.name), values[0], size)
    return partial(getattr(rng, case.name), *values, size) if hasattr(rng, case.name) else None


def numpy(case, values, count):
    out = np.empty(count)
    match case.name:
        case "integer":
            return partial(NUMPY.integers, *values, count, endpoint=True)
        case "bernoulli":
            return lambda: NUMPY.random(out=out) < values[0]
        case "uniform" if not case.columns:
            return partial(NUMPY.random, out=out)
        case "normal" | "exponential" if not case.columns:
            return partial(getattr(NUMPY, f"standard_{case.name}"), out=out)
        case "multivariate_normal":
            covariance = values[1].reshape(len(values[0]), -1)
            return partial(
                NUMPY.multivariate_normal, values[0], covariance, count, method="cholesky"
            )
    return by_name(NUMPY, case, values, count)


def mkl_with(rng, case, values, count):
    match case.name:
        case "integer" | "multinomial" if case.columns:
            return None
        case "integer":
            return partial(rng.randint, values[0], values[1] + 1, count)
        case "bernoulli":
            return lambda: rng.random_sample(count) < values[0]
        case "multivariate_normal":
            covariance = values[1].reshape(len(values[0]), -1)
            return lambda: rng.multinormal_cholesky(
                values[0], np.linalg.cholesky(covariance), count
            )
    # mkl-random 1.5 crashes if it is given both an array and a size.
    return by_name(rng, case, values, None if case.columns else count)


def mkl(case, values, count):
    """With the generator that is fastest in a short trial."""
    size = min(count, 1000 if case.columns else 20_000)
    few = list(case.values(size).values())
    if not mkl_with(MKL[0], case, few, size):
        return None

    def trial(rng):
        call = mkl_with(rng, case, few, size)
        return min(timeit.repeat(call, timer=time.process_time, number=1, repeat=3))

    return mkl_with(min(MKL, key=trial), case, values, count)


def scipy(case, values, count):
    if case.name != "truncated_normal":
        return None
    mean, stddev, *ends = values
    low, high = ((end - mean) / stddev for end in ends)
    return partial(stats.truncnorm.rvs, low, high, mean, stddev, count, random_state=NUMPY)


def opendp(case, values, count):
    if not case.name.startswith("discrete_") or case.columns:
        return None
    laplace = case.name == "discrete_laplace"
    make = dp.m.make_laplace if laplace else dp.m.make_gaussian
    distance = (dp.l1_distance if laplace else dp.l2_distance)(T="i32")
    add_noise = make(dp.vector_domain(dp.atom_domain(T="i32")), distance, values[0])
    return partial(add_noise, np.zeros(count, np.int32))


# With the most values that each is asked for. A million would take the last two many seconds.
PEERS = {
    "NumPy": (numpy, 10**6),
    "MKL": (mkl, 10**6),
    "SciPy": (scipy, 10**5),
    "OpenDP": (opendp, 10**4),
}
