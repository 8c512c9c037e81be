"""The parameters of the tests of fit, in the proto's order: ordinary ones first, then extreme."""

from math import inf

from tests.quick.distributions.drawing import fields_of

LAST = 2**63 - 1

ROWS = {
    "lognormal": [(0, 1), (3.5, 0.25), (2, 1e-9), (-600, 10), (0, 400)],
    "gamma": [
        *((shape, 1) for shape in (3, 0.5, 0.999, 1, 1.001, 0.05, 1e-3, 1e-5, 250, 1e10, 1e18)),
        *((2.5, 1e-290), (2.5, 1e290), (1e-3, 1e290)),
    ],
    "beta": [
        *((2, 5), (0.5, 0.5), (1, 1), (0.3, 4), (4, 0.3), (0.071, 0.4222), (1e-3, 1e-3)),
        *((1e-10, 3e-10), (1e-49, 2e-49), (3e-300, 1e-300), (1e-4, 1e4), (2, 1e15), (1e8, 2)),
        *((1e10, 3e10), (1e18, 1e12)),
    ],
    "student_t": [(df,) for df in (5, 1, 2, 2.5, 30, 0.3, 0.01, 1e-3, 1e10, 1e300)],
    "weibull": [(1.5, 2), (1, 1), (0.2, 1), (1e-3, 1), (1e8, 3), (0.005, 1e-200), (2, 1e290)],
    "pareto": [(3, 2), (1, 1), (0.1, 5), (1e-3, 1e-290), (1e8, 3)],
    "laplace": [(0, 1), (-3.5, 0.1), (0, 1e-290), (1e290, 1e290)],
    "gumbel": [(0, 1), (-3.5, 0.1), (0, 1e-290), (1e290, 1e290)],
    "triangular": [
        *((0, 1, 4), (-2, -2, 3), (-2, 3, 3), (0, 1e-3, 1), (1e9, 1e9 + 1, 1e9 + 3)),
        *((-1e300, 1e299, 1e300), (1e-290, 2e-290, 5e-290)),
    ],
    "truncated_normal": [
        *((0, 1, low, high) for low, high in [(-1, 2), (-inf, inf), (0, inf), (-inf, 0.3)]),
        *((0, 1, low, high) for low, high in [(-0.1, 0.1), (0.5, 1), (-3, 0.01), (0.3, inf)]),
        *((0, 1, low, high) for low, high in [(5, 6), (40, 41), (-41, -40), (9, inf), (1e4, inf)]),
        *((0, 1, 3, 3 + 1e-9), (0, 1, -1e-200, 2e-200), (0, 1, 40, 40.01), (100, 15, 70, 145)),
        *((-1e12, 1, 0, 1), (0, 1e290, 1, 2), (1e-280, 1e-280, 0, 1e290)),
    ],
    "poisson": [
        (mean,)
        for mean in (4, 0.01, 2.9, 31.9, 32, 256, 1000, 4095.9, 4096, 1e6, 1e10, 1e15, 9.2e18)
    ],
    "binomial": [
        *((20, 0.3), (1, 0.5), (25, 0.0396), (20, 0.5), (100, 0.97), (1000, 0.001238)),
        *(
            (64, 0.5),
            (10_000, 0.3),
            (16_384, 0.5),
            (322_580, 3.1e-5),
            (10**9, 0.7),
            (2**53, 1e-15),
            (2**53, 0.5),
        ),
        *((64_279_706_454_719_456, 6.27043e-17), (2**61, 1e-18), (2**62, 1e-17)),
        *((2**56, 1 - 2**-53), (LAST, 1 - 2**-53), (LAST, 0.3)),
    ],
    "geometric": [(p,) for p in (0.1, 0.5, 1 / 3, 0.99, 1e-4, 1e-8, 9e-9, 1e-15, 1e-17)],
    "negative_binomial": [
        *((5, 0.3), (1, 0.5), (0.5, 0.01), (100, 0.99), (10.6, 0.25), (1e-3, 1e-10), (3, 1e-15)),
        *((1e15, 0.5), (1e15, 1 - 1e-14), (1e17, 0.1)),
    ],
    "hypergeometric": [
        *((300, 700, 100), (6, 43, 6), (50, 50, 49), (44, 13, 18), (700, 300, 950), (1, 1, 1)),
        *((64, 64, 64), (3000, 7000, 6000), (40_000, 40_000, 40_000)),
        *((10**9 - 1, 10**9 - 1, 10**9), (2**48, 2**47, 12), (2**55, 2**55, 10), (3, 2**61, 2**60)),
        *((2**61, 2**61, 26), (527_765_581_332_480, 4_749_890_231_992_320, 52_776_558_133_248)),
    ],
    "zipf": [
        *((1.5, LAST), (2, LAST), (1.1, 1000), (1, 10**6), (0.5, 100), (0, 10), (3, 2), (8, LAST)),
        *((1 + 1e-13, LAST), (1 - 1e-13, 10**12), (0.5, LAST), (1.05, LAST)),
    ],
    "discrete_laplace": [(scale,) for scale in (10, 1, 0.2, 1 / 3, 2.5, 1e4 / 3, 1e12)],
    "discrete_gaussian": [(sigma,) for sigma in (10, 1, 0.3, 2 / 3, 2.5, 1e4 / 3, 1e12)],
}


def parameters_of(name, row):
    """Names the values of a row, and gives each its field's type."""
    return {
        field.name: float(value) if field.type == field.TYPE_DOUBLE else value
        for field, value in zip(fields_of(name).values(), row, strict=True)
    }


def cases_of(name):
    return [parameters_of(name, row) for row in ROWS.get(name, [])]


CASES = [(name, parameters) for name in ROWS for parameters in cases_of(name)]
