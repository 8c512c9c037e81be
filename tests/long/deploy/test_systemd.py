"""The unit, as far as it can be checked with no systemd running."""

import re
import shlex
import shutil

import pytest

from tests.long.deploy import rotation
from tests.long.deploy.tools import VERSION, attempt, run, server
from tests.support.programs import ROOT

UNIT = ROOT / "deploy/systemd/randend.service"
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="no systemd-analyze")


@pytest.fixture
def installed(tmp_path):
    """The start of a command that sees the tarball and a key where the unit expects them."""
    for directory in ["opt/randend", "run/randend", "etc/randend/keys"]:
        (tmp_path / directory).mkdir(parents=True)
    run(
        "tar",
        "-xf",
        ROOT / f"dist/randend-{VERSION}-linux-x86_64.tar.gz",
        "--strip-components=1",
        "-C",
        tmp_path / "opt/randend",
    )
    (tmp_path / "etc/randend/keys/current").write_text(rotation.OLD_KEY.hex())
    command = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp"]
    command += ["--die-with-parent", "--ro-bind", UNIT, "/tmp/randend.service", "--chdir", "/"]
    for directory, mode in {"opt": "--ro-bind", "etc": "--ro-bind", "run": "--bind"}.items():
        command += [mode, tmp_path / directory, f"/{directory}"]
    return command


def command_of(setting):
    line = re.search(f"^{setting}=(.*)", UNIT.read_text(), re.MULTILINE)[1]
    return [word for word in shlex.split(line) if word != "$RANDEND_FLAGS"]


@needs_systemd
def test_is_valid(installed):
    done = attempt(*installed, "systemd-analyze", "verify", "/tmp/randend.service")
    assert done.returncode == 0 and "randend.service" not in done.stderr, done.stderr


@needs_systemd
def test_is_hardened():
    # An exposure of at most 1.5, on a scale where an ordinary unit has over 9.
    run("systemd-analyze", "security", "--offline=true", "--threshold=15", UNIT)


def test_the_daemon_is_told_the_units_memory_limit():
    assert f"--memory={command_of('MemoryMax')[0]}" in command_of("ExecStart")


def test_commands_work(installed, tmp_path):
    # With the daemon gone, the wait ends with a failure.
    wait = [*installed, "--setenv", "MAINPID", "99999999", *command_of("ExecStartPost")]
    assert attempt(*wait).returncode != 0
    start = [*installed, *command_of("ExecStart")]
    with server(tmp_path / "log", lambda: attempt(*wait).returncode == 0, *start):
        assert (tmp_path / "run/randend/randend.sock").stat().st_mode & 0o777 == 0o660
