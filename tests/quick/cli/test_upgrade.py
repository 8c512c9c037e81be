"""Each upgrade step in CHANGELOG.md gives what release 1.0.0 wrote for the same input."""

from pathlib import Path

import pytest

from tests.quick.cli.support import text
from tests.support.programs import randen

AT_DRAW_4 = "randen1.seed.AAAAAAQAZGVtbwEANJ3tbVs"


@pytest.mark.parametrize(
    "command, lines, written",
    [
        (
            "sample -n4",
            b"\xef\xbb\xbfname,land\r\nann,DE\r\n\r\nb\xf6 ,FR",
            b"\r\n\xef\xbb\xbfname,land\r\nb\xf6 ,FR\nann,DE\r\n",
        ),
        ("sample -rn4", b"ann\n\n bo\n", b" bo\n bo\nann\n\n"),
        ("sample -n2 -w weights", b"ann\n\n bo\n", b"\n bo\n"),
        (
            "assign --arm a=1 --arm b=1",
            b'\xef\xbb\xbfuser\r\n"bo"\r\n\r\n ann,DE \r\ncy\xc2\xa0\r\ndi\tFR',
            b'user\ta\n"bo"\tb\nann,DE\ta\ncy\xc2\xa0\tb\ndi\tFR\tb\n',
        ),
    ],
)
def test_raw(command, lines, written):
    Path("weights").write_text("1\n5\n2\n")
    assert randen("--seed=demo", *command.split(), "--raw", input=lines).stdout == written


def test_the_child_of_draw_0():
    command = ["--path=deck", "int", 1, 1_000_000]
    assert text("--session", AT_DRAW_4, "--draw=0", *command) == "621539\n"
    at_0 = text("session", "show", AT_DRAW_4, "--draw=0", "--token")
    assert text("--session", at_0, "--draw=2", *command) == "258958\n"


def test_a_symbol_for_each_code_point():
    symbols = [f"--symbol={code_point}" for code_point in "🍎🍐\u2764\ufe0f"]
    written = text("--seed=demo", "token", "--length=8", *symbols)
    assert written == "🍐🍐🍐\ufe0f\ufe0f\ufe0f🍐\u2764\n"


def test_health_of_this_process():
    Path("keys").mkdir()
    randen("keygen", "-o", "keys/current")
    assert text("--keys=keys", "health") == "SERVING (in-process; no daemon was asked)\n"
