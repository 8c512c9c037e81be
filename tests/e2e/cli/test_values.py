import base64
import os
import pty
import select
import subprocess

import pytest

from tests.e2e.cli.support import fails, integers, model, model_bytes, model_indices, running, text
from tests.harness.daemon import KEY_ID
from tests.harness.programs import RANDEN, randen

KEYED = ["--seed", "s", "--key-id", KEY_ID, "--path", "a", "--path", ""]
SESSION = {"seed": "s", "keyId": KEY_ID, "path": ["a", ""]}


def test_bytes(where):
    drawn = randen(*where, *KEYED, "bytes", "1K", "--offset", "1GB", "--draw", 2**53 + 1).stdout
    assert drawn == model_bytes(SESSION | {"draw": 2**53 + 1}, 1024, 10**9)


@pytest.mark.parametrize("size", [0, 1, 49_152, 1_000_001])
def test_encodings_do_not_depend_on_the_pieces(where, size):
    command = [*where, *KEYED, "bytes", size]
    raw = randen(*command).stdout
    assert len(raw) == size
    assert text(*command, "--hex") == raw.hex() + "\n"
    assert randen(*command, "--base64").stdout == base64.b64encode(raw) + b"\n"


def test_fresh_bytes_never_repeat(where):
    for options in [], ["--key-grade"]:
        drawn = randen(*where, "bytes", "5M", *options).stdout + randen(*where, "bytes", 16).stdout
        assert len({drawn[i : i + 16] for i in range(0, len(drawn), 16)}) == (5 << 16) + 1


@pytest.mark.parametrize(
    "command, fields",
    [
        ("int -5 5", {"integer": {"min": -5, "max": 5}}),
        (f"int {-(2**63)} {2**63 - 1}", {"integer": {"min": -(2**63), "max": 2**63 - 1}}),
        ("numbers integer --max 9", {"integer": {"max": 9}}),
        ("numbers uniform", {"uniform": {}}),
        ("numbers uniform --min -2.5 --max=1e300", {"uniform": {"min": -2.5, "max": 1e300}}),
        ("numbers normal --mean 3 --stddev 0.1", {"normal": {"mean": 3.0, "stddev": 0.1}}),
        ("numbers exponential --rate 7", {"exponential": {"rate": 7.0}}),
        ("numbers bernoulli --p 0.3", {"bernoulli": {"p": 0.3}}),
    ],
)
def test_numbers_read_back_exactly(where, command, fields):
    reply = model("GetNumbers", SESSION, count=20, offset=3, **fields)
    parse, values = (float, reply["reals"]) if "reals" in reply else (int, reply["integers"])
    written = text(*where, *KEYED, *command.split(), "-n20", "--offset", 3).split()
    assert list(map(parse, written)) == list(map(parse, values))


def test_tokens(where):
    for command, fields in [
        ("token", {"text": {}}),
        ("token --length 5 --alphabet aé€🎲", {"text": {"length": 5, "alphabet": "aé€🎲"}}),
        ("uuid -n3 --offset 2", {"uuid": {}, "count": 3, "offset": 2}),
    ]:
        expected = model("GetTokens", SESSION, **fields)["tokens"]
        assert text(*where, *KEYED, *command.split()).split() == expected


def test_permute(where):
    permute = [*where, *KEYED, "permute"]
    assert integers(*permute, 50, "--offset", 9) == model_indices("Permute", SESSION, size=50)[9:]
    far = {"size": 2**64 - 1, "offset": 2**63, "count": 2}
    drawn = integers(*permute, 2**64 - 1, "--offset", 2**63, "-n2")
    assert drawn == model_indices("Permute", SESSION, **far)
    assert "more than the size" in fails(1, *permute, 5, "-n6")


def test_assign_reads_units_as_people_save_them(where):
    units = [f"usér {i}" for i in range(40)]
    arms = [{"name": "a=b", "weight": 1.0}, {"name": "new", "weight": 2.5}]
    chosen = model_indices("Assign", SESSION, units=units, arms=arms)
    expected = "".join(f"{u}\t{arms[i]['name']}\n" for u, i in zip(units, chosen, strict=True))
    assign = [*where, *KEYED, "assign", "--arm", "a=b=1", "--arm=new=2.5"]
    assert text(*assign, input="\n".join(units).encode()) == expected
    assert text(*assign, input=" \r\n\r\n".join(units).encode("utf-8-sig")) == expected
    assert "line 2: it is not UTF-8" in fails(1, *assign, input="a\nusér\n".encode("latin-1"))
    assert "arms[2]" in fails(1, *assign, "--arm", "new=1")


def test_assign_answers_each_line_as_it_comes():
    with running("--seed", "s", "assign", "--arm", "only=1", stdin=subprocess.PIPE) as process:
        process.stdin.write(b"ann\n")
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 120)[0]
        assert process.stdout.readline() == b"ann\tonly\n"


@pytest.mark.parametrize("command", ["bytes", "int 1 6", "keygen", "--version"])
def test_a_failed_write_is_an_error(command):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([RANDEN, *command.split()], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"No space left" in done.stderr


def test_a_terminal_gets_progress_and_no_raw_bytes():
    screen, terminal = pty.openpty()
    try:
        with running("bytes", 16, stdout=terminal) as process:
            assert process.wait(timeout=120) == 2 and b"--hex" in process.stderr.read()
        with running("bytes", "1T", stderr=terminal) as process:
            shown = b""
            while b"%" not in shown:
                assert process.stdout.read(1 << 16)
                if select.select([screen], [], [], 0.01)[0]:
                    shown += os.read(screen, 4096)
            assert b"MiB written" in shown
    finally:
        os.close(screen)
        os.close(terminal)
