"""The requests of rpc_distributions.json: each side of every change of method, and rare paths."""

from tests.support.model import noise
from tests.support.model.draw import BLOCK, Draw
from tests.support.model.get_numbers import (
    INTEGER_PARAMETERS,
    INTEGERS,
    NOISE,
    SEEDED,
    json_name,
    pieces,
    seeds,
)
from tests.tools.vectors import token_cases
from tests.tools.vectors.range_symbol_token_cases import TRIVIUM
from tests.tools.vectors.rpc_cases import case

LAST = 2**63 - 1

# The names of the parameters, and then their values, ordinary ones first. None means the default.
# fmt: off
TABLE = {
    "lognormal": ["mu sigma", (1.5, 0.4), (None, None), (2, 0), (0, 1000), (-700, 5)],
    "gamma": [
        "shape scale", (3, 2.5), (1, None), (1 - 2**-53, 1), (0.3, 1), (1e-3, 1e300), (1e-10, 1),
        (1e10, 1), (1e300, 1e300), (0, 1), (2, 0),
    ],
    "beta": [
        "alpha beta", (2, 5), (0.5, 0.5), (1, 0.5), (0.5, 1), (0.01, 0.02), (1e-300, 2e-300),
        (1e-3, 1e3), (1e10, 3e10),
    ],
    "student_t": ["df", (5,), (1,), (0.01,), (1e-300,), (1e300,)],
    "weibull": ["shape scale", (1.5, 2), (1, None), (1e-3, 1e-100), (1e8, 3), (1e-300, 1)],
    "pareto": ["shape scale", (3, 0.1), (1, None), (1e-3, 1e-300), (1e17, 3)],
    "laplace": ["location scale", (-3.5, 0.1), (None, None), (2, 0), (1e300, 1e300)],
    "gumbel": ["location scale", (-3.5, 0.1), (None, None), (2, 0), (1e300, 1e300)],
    "triangular": [
        "min mode max", (0, 1, 4), (-2, -2, 3), (-2, 3, 3), (-1e300, 0, 1e300), (1, 1, 1 + 2**-52),
    ],
    "truncated_normal": [
        "mean stddev min max", (100, 15, 70, 145), (None, None, None, None), (0, 1, 0, None),
        (0, 1, "-Infinity", -0.3), (0, 1, -0.5, 9), (0, 1, -0.51, 9), (0, 1, -1, 1.5),
        (0, 1, -1, 1.51), (0, 1, 40, 41), (0, 1, -41, -40), (0, 1, 3, 3 + 1e-9),
        (0, 1e300, 1, 2), (-1e12, 1, 0, 1), (-1e300, 1e-300, 1, "Infinity"),
    ],
    "poisson": [
        "mean", (4,), (0,), (0.3,), (32 - 2**-48,), (32,), (250,), (1000,), (4096 - 2**-41,),
        (4096,), (1e6 + 0.5,), (1e15,), (9.2e18,),
    ],
    "binomial": [
        "n p", (20, 0.3), (0, 0.5), (9, 0), (9, 1), (63, 0.5), (64, 0.5), (100, 0.97),
        (10_000, 0.3), (16_383, 0.5), (16_384, 0.5), (10**9, 0.7), (2**53, 1e-15),
        (LAST, 1 - 2**-53), (LAST, 0.3),
    ],
    "geometric": ["p", (0.1,), (1,), (0.75,), (1e-8,), (9.9e-9,), (1e-17,)],
    "negative_binomial": [
        "n p", (5, 0.3), (0, 0.5), (3, 1), (0.5, 0.25), (0.5, 0.24), (31.9, 0.5), (32, 0.5),
        (3, 1e-15), (1e17, 0.1),
    ],
    "hypergeometric": [
        "good bad draws", (300, 700, 100), (0, 0, 0), (6, 43, 6), (44, 13, 18), (50, 50, 100),
        (700, 300, 950), (64, 64, 64), (3000, 7000, 6000), (40_000, 40_000, 40_000),
        (2**55, 2**55, 10), (3, 2**61, 2**60), (2**62 - 1, 2**61, 2**62),
    ],
    "zipf": [
        "exponent max", (1.1, 1000), (1.5, None), (1, 10**6), (1 + 1e-13, None), (0, 1024),
        (0.5, LAST), (2, 1), (10_000, None),
    ],
    "discrete_laplace": ["scale", (10,), (1e-15,), (0.7,), (1,), (127.9,), (256,), (1e15,)],
    "discrete_gaussian": ["sigma", (10,), (1e-15,), (0.7,), (1,), (127.9,), (256,), (1e15,)],
    "dirichlet": [
        "alpha", ([0.5, 1, 2, 4, 8],), ([3],), ([0, 5, 0, 0.1, 0],), ([1e-300, 2e-300],),
        ([1e300, 1e300, 1],),
    ],
    "multinomial": [
        "n p", (100, [0.1, 0.15, 0.2, 0.25, 0.3]), (0, [0.5, 0.5]), (5, [1]),
        (7, [0, 0.3, 0, 0.7, 0]), (10**12, [0.333333] * 3), (LAST, [1, 1e-18, 2e-18]),
    ],
    "multivariate_normal": [
        "mean covariance", ([1, -2, 3], [4, 1.9, 0.1, 1.9, 1, 0, 0.1, 0, 9]), ([5], [2]),
        ([1, 2], [0, 0, 0, 0]), ([0, 0, 0], [1, 2, 3, 2, 4, 6, 3, 6, 9]),
        ([0, 7, 0], [2, 0, 1, 0, 0, 0, 1, 0, 1]), ([0, 0], [1e200, 0.5, 0.5, 1e-200]),
        ([0, 0, 0], [1, 1, 1, 1, 1.000000001, 1.0000001, 1, 1.0000001, 1]),
        ([0, 0], [1, 0.5, 0.5000001, 1]),
    ],
}
# Those of version 1, which are new only with columns or as singles.
EARLIER = {
    "integer": ["min max", (1, 6), (0, 2**31), (-(2**63), LAST), (0, 2**32), (5, 5)],
    "bernoulli": ["p", (0.3,), (0,), (1,), (0.9,)],
    "uniform": ["min max", (-2.5, 7.1), (0, 1), (1, 1 + 2**-23), (0.1, 0.10000001), (0, 1e-44)],
    "normal": ["mean stddev", (100, 15.1), (3, 0), (0, 1e-50), (0, 3e38)],
    "exponential": ["rate", (3,), (1e-300,), (1e30,)],
}
# fmt: on


def rows_of(name):
    fields, *rows = (TABLE | EARLIER)[name]
    return [
        {
            field: value
            for field, value in zip(fields.split(), row, strict=True)
            if value is not None
        }
        for row in rows
    ]


def spelled(name, field, value):
    """As the JSON mapping has it."""
    if field in INTEGER_PARAMETERS.get(name, ()) or isinstance(value, str):
        return str(value)
    return list(map(float, value)) if isinstance(value, list) else float(value)


def numbers(name, label, row, session=token_cases.SEEDED, **fields):
    parameters = {field: spelled(name, field, value) for field, value in row.items()}
    return case(
        f"{name}, {label}", "GetNumbers", session, **{json_name(name): parameters}, **fields
    )


def label_of(row):
    return " ".join(f"{field} {value}" for field, value in row.items()) or "defaults"


def plain_cases(name):
    rows = rows_of(name)
    for row in rows:
        yield numbers(name, label_of(row), row, count=6)
    yield numbers(name, "with a key", rows[0], token_cases.KEYED, count=3)
    yield numbers(name, "Trivium", rows[0], TRIVIUM, count=3)
    yield numbers(name, "default count", rows[0])
    width = max(len(value) if isinstance(value, list) else 1 for value in rows[0].values())
    yield numbers(name, "across a block", rows[0], offset=BLOCK // width - 2, count=4)
    yield numbers(name, "far off", rows[0], offset=2**59 + 1, count=2)
    if width > 1:
        yield numbers(name, "no values", rows[0], count=0)


def column_cases(name):
    """All the rows that have every parameter, and then the first with one column."""
    first = rows_of(name)[0]
    rows = [row for row in rows_of(name) if row.keys() == first.keys()] * 2
    scalars = [field for field, value in first.items() if not isinstance(value, list)]

    def with_columns(label, fields, rows, **more):
        each = [
            {
                "parameter": field,
                "integers" if field in INTEGER_PARAMETERS.get(name, ()) else "reals": [
                    spelled(name, field, row[field]) for row in rows
                ],
            }
            for field in fields
        ]
        once = {field: value for field, value in first.items() if field not in fields}
        return numbers(name, label, once, each=each, count=len(rows), **more)

    if scalars:
        yield with_columns("columns", scalars, rows)
    if len(scalars) > 1:
        yield with_columns("one column, at an offset", scalars[-1:], [first] * 3, offset=70)
    if name in ("uniform", "normal"):
        yield with_columns("columns of singles", scalars, rows, single=True)


def further_half_cases():
    """Rows of `integer` and `bernoulli` that read on, on both sides of a block's end."""
    place = {"offset": BLOCK - 6, "count": 12}
    for generator, session in ("Randen", token_cases.SEEDED), ("Trivium", TRIVIUM):
        # Both ranges reject about half of what they read.
        maxima = [str(2**31 - 1), str(LAST)] * 6
        each = [{"parameter": "max", "integers": maxima}]
        label = f"a column that rejects, {generator}"
        yield numbers("integer", label, {"min": -1}, session, each=each, **place)
        readers = Draw(session).column_readers("bernoulli", *place.values())
        each = [{"parameter": "p", "reals": [(r.half() + 0.5) / 2**32 for r in readers]}]
        yield numbers(
            "bernoulli", f"a column of ties, {generator}", {}, session, each=each, **place
        )


def single_cases(name):
    def fits(value):
        return all(map(fits, value)) if isinstance(value, list) else abs(float(value)) < 3.4e38

    rows = [row for row in rows_of(name) if all(map(fits, row.values()))]
    for row in rows if name in ("uniform", "normal") else [rows[0], rows[-1]]:
        yield numbers(name, f"single, {label_of(row)}", row, count=6, single=True)


class Counted:
    def __init__(self, source):
        self.source, self.furthest = source, 0

    def __iter__(self):
        return self

    def __next__(self):
        self.furthest += 1
        return next(self.source)


def rare_cases(name, row, among=1500):
    """The values that are least, greatest and longest in the making, among the first."""
    draw = Draw(token_cases.SEEDED)
    if name in NOISE:
        sources = [Counted(noise.bytes_from(p)) for p in pieces(draw, name, noise.SIZE, 0, among)]
    else:
        sources = seeds(draw, name, 0, among)
    values = [(SEEDED | NOISE)[name](source, **row) for source in sources]
    effort = [source.furthest for source in sources]
    offsets = {"least": values.index(min(values)), "greatest": values.index(max(values))}
    if min(effort) < max(effort):
        offsets["longest"] = effort.index(max(effort))
    for which, offset in offsets.items():
        yield numbers(name, f"{which} of {among}, {label_of(row)}", row, offset=offset, count=2)


RARE = [
    *((name, rows_of(name)[0]) for name in (*SEEDED, *NOISE)),
    ("gamma", {"shape": 1}),
    ("beta", {"alpha": 0.9, "beta": 0.9}),
    ("truncated_normal", {"min": 0.1}),
    ("poisson", {"mean": 1000}),
    ("poisson", {"mean": 4096}),
    ("binomial", {"n": 16_384, "p": 0.5}),
    ("hypergeometric", {"good": 40_000, "bad": 40_000, "draws": 40_000}),
    ("discrete_gaussian", {"sigma": 1e15}),
]


def distribution_cases():
    cases = [each for name in TABLE for each in plain_cases(name)]
    for name in TABLE | EARLIER:
        cases += column_cases(name)
        cases += single_cases(name) if name not in INTEGERS else []
    cases += further_half_cases()
    return cases + [each for name, row in RARE for each in rare_cases(name, row)]
