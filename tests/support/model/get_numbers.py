"""GetNumbers: which words each distribution reads, and parameters for each value."""

import re
from functools import partial

from tests.support.model import counts, covariance, distributions, noise, per_unit, reals, single
from tests.support.model.draw import BLOCK
from tests.support.model.functions import exp, positive
from tests.support.model.seeds import Seed


def normal(reader, mean=0.0, stddev=1.0):
    return mean + stddev * distributions.normal(reader)


# These read one value after another from the start of a block.
SEQUENCES = {
    "integer": lambda r, max, min=0: min + distributions.below(r, max - min + 1),
    "bernoulli": distributions.bernoulli,
    "uniform": lambda r, min=0.0, max=1.0: distributions.uniform(r, min, max),
    "normal": normal,
    "exponential": lambda r, rate=1.0: distributions.exponential(r) * (1 / rate),
    "lognormal": lambda r, mu=0.0, sigma=1.0: positive(exp(normal(r, mu, sigma))),
}
SEEDED = {
    sampler.__name__: sampler
    for sampler in (
        *(reals.gamma, reals.beta, reals.student_t, reals.weibull, reals.pareto, reals.laplace),
        *(reals.gumbel, reals.triangular, reals.truncated_normal, counts.poisson, counts.binomial),
        *(counts.geometric, counts.negative_binomial, counts.hypergeometric, counts.zipf),
    )
}
NOISE = {"discrete_laplace": noise.discrete_laplace, "discrete_gaussian": noise.discrete_gaussian}
# The parameter that has a vector's length.
VECTORS = {"dirichlet": "alpha", "multinomial": "p", "multivariate_normal": "mean"}
INTEGER_PARAMETERS = {
    "integer": ("min", "max"),
    "binomial": ("n",),
    "hypergeometric": ("good", "bad", "draws"),
    "zipf": ("max",),
    "multinomial": ("n",),
}
INTEGERS = {*INTEGER_PARAMETERS, *NOISE, "bernoulli", "poisson", "geometric", "negative_binomial"}


def json_name(name):
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def distribution_of(request):
    """Returns its name, the parameters that are given once, and the columns."""
    (name,) = (n for n in (*SEQUENCES, *SEEDED, *NOISE, *VECTORS) if json_name(n) in request)

    def typed(field, value):
        number = int if field in INTEGER_PARAMETERS.get(name, ()) else float
        return list(map(number, value)) if isinstance(value, list) else number(value)

    once = {field: typed(field, value) for field, value in request[json_name(name)].items()}
    columns = {
        column["parameter"]: typed(column["parameter"], column.get("reals") or column["integers"])
        for column in request.get("each", [])
    }
    return name, once, columns


def pieces(draw, name, size, start, count):
    """Yields the `size` bytes of each number, where numbers have fixed places."""
    for index in range(start, start + count):
        if index == start or index % BLOCK == 0:
            reader = draw.reader(name, index // BLOCK * draw.part + index % BLOCK * size)
        yield reader.read(size)


def seeds(draw, name, start, count):
    return [Seed(int.from_bytes(word, "little")) for word in pieces(draw, name, 8, start, count)]


def sequence(draw, name, offset, rows):
    """A value is what a draw with its parameters alone has at that position."""
    drawn = {}
    for row in rows:
        if repr(row) not in drawn:
            sampler = partial(SEQUENCES[name], **row)
            drawn[repr(row)] = draw.sequence(name, sampler, offset, len(rows))
    return [drawn[repr(row)][index] for index, row in enumerate(rows)]


def scalars(draw, name, offset, rows, has_columns):
    if has_columns and name in ("integer", "bernoulli"):
        readers = draw.column_readers(name, offset, len(rows))
        return [SEQUENCES[name](reader, **row) for reader, row in zip(readers, rows, strict=True)]
    if name in SEQUENCES:
        return sequence(draw, name, offset, rows)
    if name in NOISE:
        sources = map(noise.bytes_from, pieces(draw, name, noise.SIZE, offset, len(rows)))
    else:
        sources = seeds(draw, name, offset, len(rows))
    sampler = (NOISE | SEEDED)[name]
    return [sampler(source, **row) for source, row in zip(sources, rows, strict=True)]


def vectors_from(name, sources, rows, d):
    """Each component's source is a standard normal value, or else a seed."""
    if name == "multivariate_normal":
        columns = rows and covariance.factor(rows[0]["covariance"], d)

        def sampler(z, mean, **_):
            return covariance.correlated(mean, columns, z)
    else:
        sampler = reals.dirichlet if name == "dirichlet" else counts.multinomial
    return [x for v, row in enumerate(rows) for x in sampler(sources[v * d : v * d + d], **row)]


def vectors(draw, name, offset, rows, d):
    if name == "multivariate_normal":
        sources = draw.sequence(name, normal, offset * d, len(rows) * d)
    else:
        sources = seeds(draw, name, offset * d, len(rows) * d)
    return vectors_from(name, sources, rows, d)


def for_units(draw, name, units, rows, d):
    key = draw.reader(f"per {name}").read(32)
    if d:
        sources = [seed for unit in units for seed in per_unit.component_seeds(key, unit, d)]
        if name == "multivariate_normal":
            sources = list(map(per_unit.normal, sources))
        return vectors_from(name, sources, rows, d)
    source = per_unit.noise_bytes if name in NOISE else per_unit.seed
    sampler = (per_unit.FORMS | SEEDED | NOISE)[name]
    return [sampler(source(key, unit), **row) for unit, row in zip(units, rows, strict=True)]


def clamped(p):
    return list(map(clamped, p)) if isinstance(p, list) else min(max(p, 0.0), 1.0)


def get_numbers(draw, request):
    name, once, columns = distribution_of(request)
    units = request.get("units") or list(map(str, request.get("integerUnits", [])))
    offset, count = int(request.get("offset", 0)), len(units) or int(request.get("count", 1))
    rows = [once | {field: column[i] for field, column in columns.items()} for i in range(count)]
    rows = [row | {"p": clamped(row["p"])} if "p" in row else row for row in rows]
    d = len(once[VECTORS[name]]) if name in VECTORS else 0
    if units:
        values = for_units(draw, name, units, rows, d)
    elif d:
        values = vectors(draw, name, offset, rows, d)
    else:
        values = scalars(draw, name, offset, rows, bool(columns))
    if name in INTEGERS:
        return {"integers": list(map(str, values)), "dimension": d}
    if request.get("single"):
        values = [single.rounded(x, name, rows[i // (d or 1)]) for i, x in enumerate(values)]
    return {"reals": values, "dimension": d}
