import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import randen

from tests.harness.daemon import KEY, Daemon
from tests.harness.programs import randen as cli

SUITE = """
import pytest

@pytest.mark.parametrize("name", ["x" * 2000], ids=str)
def test_passes(randen_session, name):
    print("passing test drew", randen_session.bytes(8).hex())

@pytest.mark.parametrize("name", ["it's $HOME"])
def test_fails(randen_session, name):
    print("failing test drew", randen_session.bytes(8).hex())
    assert False

def test_fails_without_a_session():
    assert False
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "test_suite.py").write_text(SUITE)

    def run(daemon, *args):
        command = [sys.executable, "-m", "pytest", "-s", "-p", "randen.pytest_plugin", *args]
        return subprocess.run(
            [*command, f"--randen-server={daemon.address}"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(Path(randen.__file__).parents[1])},
            capture_output=True,
            text=True,
            timeout=300,
        ).stdout

    return run


def drew(output, which="failing"):
    return re.search(f"{which} test drew ([0-9a-f]{{16}})", output)[1]


def test_a_failure_prints_the_command_that_replays_it(run, daemon):
    first = run(daemon)
    assert "2 failed, 1 passed" in first
    assert drew(first) != drew(first, "passing")
    (command,) = re.findall(r"Replay with randen -+\n(.*)", first)
    with Daemon() as without_keys:
        replay = run(without_keys, *shlex.split(command)[1:])
    assert "1 failed in" in replay
    assert drew(replay) == drew(first)

    with Daemon("--sessions=keyed", keys={"current": KEY}) as strict:
        another = run(strict)
    assert "--randen-session=randen1.keyed." in another
    assert drew(another) != drew(first)


def test_a_secret_token_is_not_printed(run, daemon, session):
    secret = cli("--keys", daemon.keys, "session", "export", session.token).stdout.decode().strip()
    output = run(daemon, f"--randen-session={secret}")
    assert "--randen-session=TOKEN" in output and secret not in output
