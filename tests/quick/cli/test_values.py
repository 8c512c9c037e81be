import base64
import os
import pty
import select
import subprocess
from pathlib import Path

import pytest

from tests.quick.cli.support import (
    fails,
    integers,
    model,
    model_bytes,
    model_indices,
    running,
    text,
)
from tests.support.daemon import KEY_ID
from tests.support.programs import RANDEN, randen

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


@pytest.mark.parametrize("low, high", [(-5, 5), (-(2**63), 2**63 - 1)])
def test_int(where, low, high):
    reply = model("GetNumbers", SESSION, count=20, offset=3, integer={"min": low, "max": high})
    drawn = integers(*where, *KEYED, "int", low, high, "-n20", "--offset", 3)
    assert drawn == list(map(int, reply["integers"]))


def test_tokens(where):
    Path("list").write_text("❤️\r\n\r\na,b ", encoding="utf-8-sig")
    for command, fields in [
        ("token", {"text": {}}),
        ("token --length 5 --alphabet aé€🎲", {"text": {"length": 5, "alphabet": "aé€🎲"}}),
        ("token --symbol ❤️ --symbol ab", {"text": {"symbols": ["❤️", "ab"]}}),
        ("token --symbols list", {"text": {"symbols": ["❤️", "a,b"]}}),
        ("uuid -n3 --offset 2", {"uuid": {}, "count": 3, "offset": 2}),
    ]:
        expected = model("GetTokens", SESSION, **fields)["tokens"]
        assert text(*where, *KEYED, *command.split()).split() == expected


def test_an_alphabet_with_an_invisible_letter_is_refused(where):
    message = fails(1, *where, "token", "--alphabet", "🍎🍐❤️")
    assert "U+FE0F" in message and "symbols" in message


def test_permute(where):
    permute = [*where, *KEYED, "permute"]
    assert integers(*permute, 50, "--offset", 9) == model_indices("Permute", SESSION, size=50)[9:]
    far = {"size": 2**64 - 1, "offset": 2**63, "count": 2}
    drawn = integers(*permute, 2**64 - 1, "--offset", 2**63, "-n2")
    assert drawn == model_indices("Permute", SESSION, **far)
    assert "more than the size" in fails(1, *permute, 5, "-n6")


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
