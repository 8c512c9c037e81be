"""`numbers --per`."""

import pytest

from tests.quick.cli.support import fails, model, text

NORMAL = ["--seed=s", "numbers", "normal", "--per", "id"]
UNITS = ["ann", "7", "007", "é, b"]
TABLE = 'town,id,level\nAue,ann,1\nBonn,7,2.5\nCelle,007,3\nDahn,"é, b",-4\n'


def rows(output):
    return [
        (unit, *map(float, rest)) for unit, *rest in (x.split("\t") for x in output.splitlines())
    ]


def reals(**request):
    return model("GetNumbers", {"seed": "s"}, units=UNITS, **request)["reals"]


@pytest.mark.parametrize(
    "table",
    [TABLE, "\ufeff" + TABLE.replace("\n", "\r\n"), TABLE.replace("id", "ID").rstrip()],
    ids=["plain", "BOM and CRLF", "capitals and no last newline"],
)
def test_each_id_is_written_with_its_value(where, table):
    each = [{"parameter": "mean", "reals": [1, 2.5, 3, -4]}]
    written = text(*where, *NORMAL, "--each", "mean=level", input=table.encode())
    assert rows(written) == list(zip(UNITS, reals(normal={}, each=each), strict=True))


def test_a_vector_follows_its_id():
    command = "--seed=s", "numbers", "dirichlet", "--alpha=1,2", "--per=id"
    values = reals(dirichlet={"alpha": [1, 2]})
    expected = zip(UNITS, values[::2], values[1::2], strict=True)
    assert rows(text(*command, input=TABLE.encode())) == list(expected)


def test_a_long_table_gives_the_same_in_any_order(where):
    ids = [f"user-{i}" for i in range(150_000)]
    forth, back = (
        text(*where, *NORMAL, input="\n".join(["id", *order]).encode()).splitlines()
        for order in (ids, ids[::-1])
    )
    assert forth == back[::-1] and len(forth) == len(ids)


@pytest.mark.parametrize(
    "table, message",
    [
        ("id,x\na,1\n,2\n", "no id"),
        ("id\na\n\nb\n", "no value"),
        ("id,x\na,1\n1.23457E+11,2\n", "--raw"),
    ],
)
def test_a_bad_id_is_an_error_that_names_its_line(table, message):
    error = fails(1, *NORMAL, input=table.encode())
    assert message in error and "line 3" in error


@pytest.mark.parametrize("table", [b"id\n", b"id\nann\n"])
def test_a_wrong_option_is_no_rows_fault(table):
    error = fails(1, *NORMAL, "--stddev=-1", input=table)
    assert "normal.stddev is -1" in error and "line" not in error


def test_raw_takes_an_id_as_it_is():
    assert text(*NORMAL, "--raw", input=b"id,x\n1.23457E+11,2\n").startswith("1.23457E+11\t")


def test_it_needs_a_session_at_draw_0_and_takes_no_slice():
    assert "--seed" in fails(2, *NORMAL[1:], input=b"id\na\n")
    assert "session.draw" in fails(1, "--draw=1", *NORMAL, input=b"id\na\n")
    for option in "--count=2", "--offset=2":
        assert "--per" in fails(2, *NORMAL, option, input=b"id\na\n")
