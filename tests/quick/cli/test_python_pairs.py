"""Each command of the manual's table gives the result of the Python call beside it."""

import re
from pathlib import Path

import pytest
from randen import Client

from tests.quick.cli.support import numbered
from tests.support.programs import ROOT, randen

SECTION = (ROOT / "docs/reference/cli.md").read_text().split("## Session results")[1]
PAIRS = re.findall(r"^\| `(.+?)` \| `(.+?)` \|", SECTION, re.MULTILINE)


def test_the_table_is_found():
    assert len(PAIRS) > 10


@pytest.mark.parametrize("command, call", PAIRS)
def test_the_pair_agrees(daemon, command, call):
    items, weights = numbered(50).decode().split(), list(range(50))
    Path("weights").write_bytes(numbered(50))
    with Client(daemon.address) as client:
        result = eval(call, {"s": client.session(seed="s"), "items": items, "weights": weights})
    written = randen("--seed=s", *command.split(), input=numbered(50)).stdout
    if not isinstance(result, bytes):
        result = list(map(str, result))
        written = [line.split("\t")[-1] for line in written.decode().splitlines()]
    assert written == result
