"""The cases of the distributions' benchmark."""

from typing import NamedTuple

import numpy as np


class Case(NamedTuple):
    name: str
    # In the proto's order. A Column is given for each value.
    parameters: dict

    @property
    def label(self):
        shown = (f"{field} {show(value)}" for field, value in self.parameters.items())
        return f"{self.name}({', '.join(shown)})"

    @property
    def columns(self):
        return [field for field, value in self.parameters.items() if isinstance(value, Column)]

    @property
    def counts(self):
        return (52, 10**5) if self.columns else (1, 52, 1000, 10**6)

    def values(self, count):
        return {
            field: value.values(count, seed) if isinstance(value, Column) else value
            for seed, (field, value) in enumerate(self.parameters.items())
        }


class Column(NamedTuple):
    """Values spread evenly from `low` to `high`, in a random order."""

    low: float
    high: float

    def values(self, count, seed):
        rng = np.random.default_rng(seed)
        draw = rng.integers if isinstance(self.low, int) else rng.uniform
        return draw(self.low, self.high, count)


def show(value):
    if isinstance(value, Column):
        return f"{value.low:g} to {value.high:g}"
    if isinstance(value, np.ndarray):
        return f"of {len(value)}"
    return "2^63-1" if value == 2**63 - 1 else f"{value:g}"


def case(name, **parameters):
    return Case(name, parameters)


def autocorrelated(size):
    return 0.6 ** abs(np.subtract.outer(range(size), range(size))).ravel()


CASES = [
    case("integer", min=0, max=999),
    case("uniform", min=0.0, max=1.0),
    case("normal", mean=0.0, stddev=1.0),
    case("exponential", rate=1.0),
    case("bernoulli", p=0.3),
    case("lognormal", mu=0.0, sigma=1.0),
    case("gamma", shape=0.5, scale=1.0),
    case("gamma", shape=3.0, scale=1.0),
    case("beta", alpha=0.5, beta=0.5),
    case("beta", alpha=2.0, beta=5.0),
    case("student_t", df=5.0),
    case("weibull", shape=1.5, scale=1.0),
    case("pareto", shape=3.0, scale=1.0),
    case("laplace", location=0.0, scale=1.0),
    case("gumbel", location=0.0, scale=1.0),
    case("triangular", min=0.0, mode=1.0, max=4.0),
    case("truncated_normal", mean=0.0, stddev=1.0, min=-1.0, max=2.0),
    case("truncated_normal", mean=0.0, stddev=1.0, min=5.0, max=6.0),
    case("poisson", mean=4.0),
    case("poisson", mean=1000.0),
    case("poisson", mean=1e5),
    case("binomial", n=20, p=0.3),
    case("binomial", n=10_000, p=0.3),
    case("binomial", n=10**6, p=0.3),
    case("geometric", p=0.1),
    case("negative_binomial", n=5.0, p=0.3),
    case("hypergeometric", good=300, bad=700, draws=100),
    case("zipf", exponent=1.5, max=2**63 - 1),
    case("discrete_laplace", scale=10.0),
    case("discrete_gaussian", sigma=10.0),
    case("dirichlet", alpha=np.array([0.5, 1, 2, 4, 8])),
    case("multinomial", n=100, p=np.array([0.1, 0.15, 0.2, 0.25, 0.3])),
    case("multivariate_normal", mean=np.zeros(5), covariance=autocorrelated(5)),
    case("integer", min=0, max=Column(1, 1000)),
    case("integer", min=0, max=Column(1, 10**9)),
    case("integer", min=0, max=Column(1, 10**18)),
    case("uniform", min=0.0, max=Column(1.0, 9.0)),
    case("normal", mean=Column(-5.0, 5.0), stddev=Column(1.0, 3.0)),
    case("exponential", rate=Column(1.0, 9.0)),
    case("bernoulli", p=Column(0.0, 1.0)),
    case("lognormal", mu=Column(-1.0, 1.0), sigma=1.0),
    case("gamma", shape=Column(0.2, 9.0), scale=1.0),
    case("beta", alpha=Column(1.0, 50.0), beta=Column(1.0, 50.0)),
    case("student_t", df=Column(2.0, 30.0)),
    case("weibull", shape=Column(0.5, 3.0), scale=1.0),
    case("pareto", shape=Column(1.0, 5.0), scale=1.0),
    case("laplace", location=Column(-5.0, 5.0), scale=1.0),
    case("gumbel", location=Column(-5.0, 5.0), scale=1.0),
    case("triangular", min=0.0, mode=Column(0.0, 4.0), max=4.0),
    case("truncated_normal", mean=Column(-3.0, 3.0), stddev=1.0, min=0.0, max=np.inf),
    case("poisson", mean=Column(0.0, 50.0)),
    case("binomial", n=Column(1, 1000), p=Column(0.0, 0.2)),
    case("geometric", p=Column(0.01, 0.9)),
    case("negative_binomial", n=5.0, p=Column(0.1, 0.9)),
    case("hypergeometric", good=Column(100, 1000), bad=700, draws=Column(1, 500)),
    case("zipf", exponent=Column(1.2, 3.0), max=2**63 - 1),
    case("discrete_laplace", scale=Column(1.0, 20.0)),
    case("discrete_gaussian", sigma=Column(1.0, 20.0)),
    case("multinomial", n=Column(1, 200), p=np.array([0.1, 0.15, 0.2, 0.25, 0.3])),
]
