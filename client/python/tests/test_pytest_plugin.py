import re
import shlex
import subprocess
import sys

import pytest
import randen

from client.python.tests.programs import environment
from tests.support.daemon import KEY, Daemon
from tests.support.programs import randen as cli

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
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_suite.py").write_text(SUITE)

    def run(daemon, *args, cwd="."):
        command = [sys.executable, "-m", "pytest", "-s", "-p", "pytest_randen", *args]
        return subprocess.run(
            [*command, f"--randen-server={daemon.address}"] if daemon else command,
            cwd=tmp_path / cwd,
            env=environment() | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            capture_output=True,
            text=True,
            timeout=300,
        ).stdout

    return run


def replay_arguments(output):
    (command,) = re.findall(r"Replay with randen -+\n(.*)", output)
    return shlex.split(command)[1:]


def drew(output, which="failing"):
    return re.search(f"{which} test drew ([0-9a-f]{{16}})", output)[1]


def test_a_failure_prints_the_command_that_replays_it(run, daemon):
    first = run(daemon)
    assert "2 failed, 1 passed" in first
    assert drew(first) != drew(first, "passing")
    with Daemon() as without_keys:
        replay = run(without_keys, *replay_arguments(first))
    assert "1 failed in" in replay
    assert drew(replay) == drew(first)

    with Daemon("--sessions=keyed", keys={"current": KEY}) as strict:
        another = run(strict)
    assert "--randen-session=randen1.keyed." in another
    assert drew(another) != drew(first)


# What pytest-xdist does under --dist loadgroup.
GROUPS = """
def pytest_collection_modifyitems(items):
    for item in items:
        item.__class__ = type("Grouped", (type(item),), {"nodeid": item.nodeid + "@database"})
"""


@pytest.mark.parametrize(
    ("file", "text", "cwd"),
    [("pytest.ini", "", "tests"), ("tests/pytest.ini", "", "."), ("conftest.py", GROUPS, ".")],
    ids=["below the root", "another root", "groups"],
)
def test_the_command_replays_from_where_pytest_ran(run, daemon, tmp_path, file, text, cwd):
    (tmp_path / file).write_text(text)
    first = run(daemon, cwd=cwd)
    (tmp_path / "conftest.py").unlink(missing_ok=True)
    replay = run(daemon, *replay_arguments(first), cwd=cwd)
    assert "1 failed in" in replay
    assert drew(replay) == drew(first)


def test_a_replay_of_a_run_under_xdist(run, daemon, tmp_path):
    pytest.importorskip("xdist")
    suite = f"{SUITE}\npytestmark = pytest.mark.xdist_group('database')"
    (tmp_path / "tests/test_suite.py").write_text(suite)
    first = run(daemon, "-p", "xdist.plugin", "-n1", "--dist=loadgroup", "--capture=fd")
    assert drew(run(daemon, *replay_arguments(first))) == drew(first)


def test_with_no_daemon_named_it_draws_in_process(run, daemon):
    pytest.importorskip("randen_engine")
    first = run(None)
    assert drew(run(daemon, *replay_arguments(first))) == drew(first)


def test_a_test_is_named_by_its_id(run, daemon, session):
    output = run(daemon, f"--randen-session={session.token}")
    child = session.child("tests/test_suite.py::test_fails[it's $HOME]")
    assert drew(output) == child.bytes(8).hex()


def test_other_tests_run_where_the_client_cannot_be_imported(run, daemon, tmp_path):
    (tmp_path / "randen.py").write_text("raise ImportError('protobuf is too old')")
    output = run(daemon, "-k", "without_a_session")
    assert "1 failed, 2 deselected" in output and "too old" not in output


def test_a_secret_token_is_not_printed(run, daemon, session):
    secret = cli("--keys", daemon.keys, "session", "export", session.token).stdout.decode().strip()
    output = run(daemon, f"--randen-session={secret}")
    assert "--randen-session=TOKEN" in output and secret not in output


def test_a_failure_prints_the_record_of_its_rng(run, tmp_path):
    (tmp_path / "tests/test_suite.py").write_text(SUITE.replace("randen_session", "randen_rng"))
    first = run(None)
    (record,) = re.findall(r"Record of randen_rng -+\n(.*)", first)
    with randen.Rng.replay(record) as rng:
        assert rng.bytes(8).hex() == drew(first) == drew(run(None, *replay_arguments(first)))
