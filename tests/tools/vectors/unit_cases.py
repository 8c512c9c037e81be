"""The requests of rpc_units.json: each distribution, and each way in which an id is read."""

from tests.support.model.get_numbers import INTEGERS
from tests.tools.vectors import token_cases
from tests.tools.vectors.distribution_cases import EARLIER, TABLE, column_cases, numbers, rows_of
from tests.tools.vectors.range_symbol_token_cases import TRIVIUM
from tests.tools.vectors.rpc_cases import ARMS, case

# The last id repeats the first.
MIXED = ["ann", "7", "-7", "user-1000001", "é🎲", "0", "ann"]
NUMBERS = [0, 1, -1, 255, 256, 10**8, 2**32, 2**53 + 1, 2**63 - 1, -(2**63)]
NEARLY_NUMBERS = ["00", "07", "+7", "-0", "-07", "-", "7 ", " 7", "7.0", "7e0", "0x7", "٧", "7\0"]
NEARLY_NUMBERS += [str(2**63), str(-(2**63) - 1), str(2**64 + 7), "1" * 21]
EVERY_LENGTH = [("abcdefghijklmnopqrstuvwxyz" * 12)[:n] for n in (*range(1, 67), 255, 256, 257)]


def with_units(plain):
    request = {k: v for k, v in plain["request"].items() if k not in ("count", "offset")}
    units = [f"row {i}" for i in range(int(plain["request"]["count"]))]
    return {**plain, "name": plain["name"] + ", with units", "request": request | {"units": units}}


def cases_of(name):
    first, *others = rows_of(name)
    yield numbers(name, "units", first, units=MIXED)
    yield numbers(name, "integer units", first, integerUnits=list(map(str, NUMBERS[:4])))
    for index, row in enumerate(others if name in EARLIER else others[-1:]):
        yield numbers(name, f"units, extreme parameters {index}", row, units=MIXED)
    if name not in INTEGERS:
        yield numbers(name, "units, single", first, units=MIXED[:2], single=True)
    yield from map(with_units, column_cases(name))


def unit_cases():
    cases = [each for name in EARLIER | TABLE for each in cases_of(name)]
    for name, row in ("uniform", {}), ("discrete_laplace", {"scale": 1e6}):
        cases += [
            numbers(name, "integer ids", row, integerUnits=list(map(str, NUMBERS))),
            numbers(name, "the same ids as text", row, units=list(map(str, NUMBERS))),
            numbers(name, "ids that are no integers", row, units=NEARLY_NUMBERS),
            numbers(name, "ids of every length", row, units=EVERY_LENGTH),
            numbers(name, "units with a key", row, token_cases.KEYED, units=MIXED),
            numbers(name, "units with Trivium", row, TRIVIUM, units=MIXED),
        ]
    # About half of all words are rejected.
    cases.append(
        numbers("integer", "units that reject", {"min": -1, "max": 2**63 - 1}, units=MIXED)
    )
    return [*cases, case("units of every length", "Assign", units=EVERY_LENGTH, arms=ARMS)]
