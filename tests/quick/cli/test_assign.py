import select
import subprocess

import pytest

from tests.quick.cli.support import fails, model_indices, running, text

UNITS = [f"usér {i}" for i in range(60)]
LINES = "\n".join(UNITS).encode()
ASSIGN = ["--seed", "s", "assign", "--arm", "a=b=1", "--arm=new=2.5"]
ARMS = [{"name": "a=b", "weight": 1.0}, {"name": "new", "weight": 2.5}]


def expected(units, arms=ARMS):
    names = [arm["name"] for arm in arms] + [""]
    chosen = model_indices("Assign", {"seed": "s"}, units=units, arms=arms)
    return "".join(f"{unit}\t{names[i]}\n" for unit, i in zip(units, chosen, strict=True))


def test_weights_give_the_result_of_the_rpc(where):
    assert text(*where, *ASSIGN, input=LINES) == expected(UNITS)
    assert "arms[2]" in fails(1, *where, *ASSIGN, "--arm", "new=1")


def test_ranges_give_the_result_of_the_rpc(where):
    ranges = [("holdout", 0, 10), ("green", 60.5, 80), ("green", 95, 100)]
    arms = [{"name": name, "range": {"from": low, "to": high}} for name, low, high in ranges]
    assign = [*where, "--seed=s", "assign", *(f"--arm={n}={low}:{high}" for n, low, high in ranges)]
    written = text(*assign, input=LINES)
    assert written == expected(UNITS, arms) and "\t\n" in written and "\tgreen\n" in written
    assert "overlap" in fails(1, *assign, "--arm=blue=5:20")


def test_each_line_is_answered_as_it_comes():
    for options, sent in ([], b"ann\n"), (["--column=user"], b"user,land\nann,DE\n"):
        with running(*ASSIGN[:3], "--arm=only=1", *options, stdin=subprocess.PIPE) as process:
            process.stdin.write(sent)
            process.stdin.flush()
            assert select.select([process.stdout], [], [], 120)[0]
            assert process.stdout.readline() == b"ann\tonly\n"


OTHER_SPELLINGS = {
    '"bo"': "in quotes",
    "'bo'": "in quotes",
    "“bo”": "in quotes",
    '="007"': "in quotes",
    "ann,DE": "second column",
    "ann;DE": "second column",
    "ann\tDE": "second column",
    "Ann\u00a0Lee": "U+00A0",
    "b\u200bo": "U+200B",
    "\x1b[32mbo\x1b[0m": "U+001B",
    "Jose\u0301": "NFD",
    "\u1112\u1161\u11ab": "NFD",
    "1.23457E+11": "real number",
    "1001.0": "real number",
}


@pytest.mark.parametrize("unit", OTHER_SPELLINGS)
def test_what_may_be_another_unit_is_refused_unless_raw(unit):
    lines = f"cy\n{unit}\n".encode()
    message = fails(1, *ASSIGN, input=lines)
    assert "line 2: " in message and OTHER_SPELLINGS[unit] in message and "--raw" in message
    assert text(*ASSIGN, "--raw", input=lines) == expected(["cy", unit])


def test_ordinary_units_pass():
    units = ["O'Brien", '5" disk', "José", "山田\u3000太郎", "می\u200cروم", "हिन्दी", "1.5", "12e+3"]
    assert text(*ASSIGN, input="\n".join(units).encode()) == expected(units)


def test_a_column_gives_the_arms_of_the_plain_list():
    units = ["ann", "bo", "Lee, Cy", 'the "D"']
    rows = b'ann,DE\n"bo",FR\n"Lee, Cy",\n"the ""D""",US\n'
    assert text(*ASSIGN, "--column=user", input=b"user,land\n" + rows) == expected(units)
    assert text(*ASSIGN, "--column=1", "--no-header", input=rows) == expected(units)


def test_cells_are_judged_as_lines_are():
    table = b"id,land\n1001.0,DE\n"
    assert "line 2: " in fails(1, *ASSIGN, "--column=id", input=table)
    assert text(*ASSIGN, "--column=id", "--raw", input=table) == expected(["1001.0"])
