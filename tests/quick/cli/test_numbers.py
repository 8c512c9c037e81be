import re
from pathlib import Path

import numpy as np
import pytest
from randen.v1.random_pb2 import GetNumbersRequest

from tests.quick.cli.support import fails, model, text
from tests.support.programs import randen

DISTRIBUTIONS = GetNumbersRequest.DESCRIPTOR.oneofs_by_name["distribution"].fields


def check(written, **request):
    reply = model("GetNumbers", {"seed": "s"}, **request)
    real = np.float32 if request.get("single") else float
    parse, values = (real, reply["reals"]) if "reals" in reply else (int, reply["integers"])
    rows = [line.split("\t") for line in written.splitlines()]
    assert [parse(number) for row in rows for number in row] == list(map(parse, values))
    assert {len(row) for row in rows} == {reply.get("dimension") or 1}


@pytest.mark.parametrize(
    "command, fields",
    [
        ("integer --max 9", {"integer": {"max": 9}}),
        ("uniform", {"uniform": {}}),
        ("uniform --min -2.5 --max=1e300", {"uniform": {"min": -2.5, "max": 1e300}}),
        ("--mean 3 normal --std 0.1", {"normal": {"mean": 3.0, "stddev": 0.1}}),
        ("exponential --rate 7", {"exponential": {"rate": 7.0}}),
        ("bernoulli --p 0.3", {"bernoulli": {"p": 0.3}}),
        ("normal --single", {"normal": {}, "single": True}),
        ("poisson --mean 4", {"poisson": {"mean": 4.0}}),
        (f"binomial --n {2**53} --p 0.5", {"binomial": {"n": 2**53, "p": 0.5}}),
        ("truncated-normal --min -inf --max 1", {"truncatedNormal": {"max": 1.0}}),
        (
            "dirichlet --alpha 1,2,.5 --single",
            {"dirichlet": {"alpha": [1, 2, 0.5]}, "single": True},
        ),
        ("multinomial --n 9 --p 0.25,0.75", {"multinomial": {"n": 9, "p": [0.25, 0.75]}}),
        (
            "multivariate_normal --mean -1,0 --covariance @matrix.csv",
            {"multivariateNormal": {"mean": [-1, 0], "covariance": [2, 0.5, 0.5, 1]}},
        ),
    ],
)
def test_values_read_back_exactly(where, command, fields):
    Path("matrix.csv").write_text("2, 0.5\r\n0.5, 1\r\n", encoding="utf-8-sig")
    written = text(*where, "--seed=s", "numbers", *command.split(), "-n20", "--offset=3")
    check(written, count=20, offset=3, **fields)


def test_help_comes_from_the_proto():
    listed = text("numbers", "--help")
    taken = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", listed + text("--help"), re.MULTILINE))
    for distribution in DISTRIBUTIONS:
        assert f"\n  {distribution.name} " in listed
        described = text("numbers", distribution.name, "--help")
        for parameter in distribution.message_type.fields:
            assert parameter.name not in taken, "an option of the CLI hides this parameter"
            assert re.search(rf"--{parameter.name} \S+ +\S", described)
    assert "Counts of independent events" in text("numbers", "poisson", "-h")


def test_a_parameter_with_no_default_is_required():
    assert "--shape is required" in fails(2, "numbers", "gamma", "--scale=2")
    assert "--shape X [--scale X]\n" in text("numbers", "--help")


def test_parameters_come_from_columns(where):
    table = b"town;Trials;p\r\nA;10;0,5\r\n;;\r\nB;2000,0;1e-2\r\nC;0;1\r\n"
    each = [
        {"parameter": "n", "integers": [10, 2000, 0]},
        {"parameter": "p", "reals": [0.5, 0.01, 1]},
    ]
    command = ["--seed=s", "numbers", "binomial", "--each=n=trials", "--each=p", "--offset=7"]
    check(text(*where, *command, input=table), count=3, offset=7, binomial={}, each=each)


def test_a_long_table_gives_the_values_of_parameters_given_once(where):
    Path("means").write_text("4.5\n" * 100_000)
    normal = [*where, "numbers", "normal", "--stddev=2"]
    each = ["--each=mean=1", "--no-header", "means"]
    same = text(*normal, "--seed=s", *each) == text(*normal, "--seed=s", "--mean=4.5", "-n100000")
    assert same and len(set(text(*normal, *each).split())) == 100_000


@pytest.mark.parametrize(
    "row, cause",
    [
        ("5,1.5", r"binomial\.p is 1\.5"),
        ("5,", 'in column "p", "" is not a number'),
        ("2.5,1", "not a whole number"),
        ("1.000,1", "not a whole number"),
    ],
)
def test_a_bad_row_is_named_by_its_line(where, row, cause):
    table = ("n,p\n" + "5,0.5\n" * 30_000 + row).encode()
    done = randen(*where, "numbers", "binomial", "--each=n", "--each=p", input=table, check=False)
    assert done.returncode == 1 and re.search(f"line 30002: .*{cause}", done.stderr.decode())


def test_a_missing_value_does_not_move_the_rows_below():
    assert "line 3: it has no value" in fails(
        1, "numbers", "poisson", "--each=mean", input=b"mean\n1\n\n2\n"
    )


@pytest.mark.parametrize("saved", ["0,5;1,5\n", "0,5\n1,5\n"])
def test_decimal_commas_do_not_lengthen_a_vector(saved):
    Path("alpha").write_text(saved)
    assert "decimal points" in fails(1, "numbers", "dirichlet", "--alpha=@alpha")


def test_whole_numbers_are_never_single(where):
    assert "single" in fails(1, *where, "numbers", "integer", "--max=5", "--single")
