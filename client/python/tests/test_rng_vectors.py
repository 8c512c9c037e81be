"""The model's vectors of the Rng, through the methods that users call."""

import json

import numpy as np
import pytest
import randen

from tests.support.programs import ROOT

VECTORS = json.loads((ROOT / "tests/vectors/rng_v1.json").read_text(encoding="utf-8"))
CASES = {case["name"]: case for case in VECTORS["cases"]}
REQUEST = randen.v1.random_pb2.GetNumbersRequest.DESCRIPTOR


def named(each):
    return each["name"]


def number(value):
    if isinstance(value, list):
        return list(map(number, value))
    return int(value) if isinstance(value, str) else value


def call(rng, kind, count, arguments, single):
    if kind == "bytes":
        return [rng.bytes(count).hex()]
    if kind == "uuid":
        return rng.uuids(count)
    if kind in ("text", "symbols"):
        length, letters = arguments
        how = {"alphabet" if kind == "text" else "symbols": letters}
        return rng.strings(count, length=number(length) or 32, **how)
    if kind == "shuffle":
        return rng.shuffle_indices(int(arguments[0]), count=count)
    if kind in ("sample", "choice"):
        population = int(arguments[0])
        if (kind, count) == ("choice", 1):
            return [rng.choice(range(population))]
        return rng.sample(range(population), count, replace=kind == "choice")
    if kind.startswith("weighted"):
        (weights,) = arguments
        return rng.sample(range(len(weights)), count, weights=weights, replace="choice" in kind)
    fields = REQUEST.fields_by_name[kind].message_type.fields
    given = {f.name: number(v) for f, v in zip(fields, arguments, strict=True) if v is not None}
    given |= {"dtype": np.float32} if single else {}
    method = getattr(rng, "integers" if kind == "integer" else kind)
    return np.ravel(method(None if count == 1 else count, **given))


def run(rng, step):
    for name in step["name"]:
        rng = rng.child(name)
    for _ in range(step.get("repeat", 1)):
        values = call(rng, step["kind"], step["count"], step["arguments"], step.get("single"))
    return list(values)


def check(rng, case):
    with rng:
        for step in case["steps"]:
            is_text = step["kind"] in ("bytes", "uuid", "text", "symbols")
            assert run(rng, step) == (step["values"] if is_text else number(step["values"])), step
    got = rng.token, rng.commitment, rng.record, rng.export_record()
    assert got == tuple(case[field] for field in ("token", "commitment", "record", "exported"))


@pytest.mark.parametrize("case", CASES.values(), ids=named)
def test_values_and_records(client, case):
    check(client.session(case["token"]).rng(), case)
    check(randen.Rng.replay(case["exported"]), case)
    if "seed" in case:
        check(randen.Rng.from_seed(case["seed"]), case)
        check(randen.Rng.replay(case["record"]), case)


@pytest.mark.parametrize("edit", VECTORS["divergences"], ids=named)
def test_divergences(edit):
    case, at, done = CASES[edit["case"]], edit["at"], 0
    steps = [*case["steps"][:at], *edit["insert"], *case["steps"][at + edit["remove"] :]]
    with pytest.raises(randen.DivergedError) as raised, randen.Rng.replay(case["exported"]) as rng:
        for step in steps:
            run(rng, step)
            done += 1
    assert done == (len(steps) if edit["fails_at"] == "finish" else edit["fails_at"])
    assert all(text in str(raised.value) for text in edit["mentions"])

    with (
        pytest.warns(RuntimeWarning, match="diverged") as warned,
        randen.Rng.replay(case["exported"], go_on=True) as rng,
    ):
        for step in steps:
            run(rng, step)
    assert all(text in str(warned[0].message) for text in edit["mentions"])


@pytest.mark.parametrize("bad", VECTORS["bad_records"], ids=named)
def test_bad_records(bad):
    with pytest.raises((randen.InvalidArgumentError, randen.UnknownKeyError)) as raised:
        randen.Rng.replay(bad["record"])
    assert bad["mentions"] in str(raised.value)


@pytest.mark.parametrize("record", VECTORS["same_records"], ids=len)
def test_records_as_people_save_them(record):
    check(randen.Rng.replay(record), VECTORS["cases"][0])
