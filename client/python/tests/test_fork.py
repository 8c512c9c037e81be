"""Real forks, after the parent has made calls and while it holds channels."""

import subprocess
import sys
from pathlib import Path

import pytest

from client.python.tests.programs import environment
from tests.support.certificates import Authority
from tests.support.daemon import Daemon


def run(daemon, *args):
    """With no daemon, the scenario draws in its own process."""
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("forking.py"), *args],
        env=environment(daemon),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "scenario",
    [
        "pools",
        "grandchildren",
        "while_other_threads_call",
        "inside_an_event_loop",
        "open_streams",
        "cursors",
        "cursors_in_a_fork_that_python_does_not_see",
        "randoms",
        "generators",
    ],
)
def test_fork(place, daemon, scenario):
    if scenario == "generators":
        pytest.importorskip("randen_engine")
    run(daemon if place == "daemon" else None, scenario)


def test_subprocess_does_not_stall(daemon):
    run(daemon, "subprocess_with_preexec_fn")


def test_fork_beside_another_grpc_channel(daemon):
    assert run(daemon, "beside_another_grpc_channel") in ("works\n", "refused\n")


def test_fork_with_tls(tmp_path):
    authority = Authority(tmp_path)
    with Daemon(*authority.issue("server").server_flags(), tcp=True) as daemon:
        run(daemon, "tls", daemon.tcp, authority.cert)
