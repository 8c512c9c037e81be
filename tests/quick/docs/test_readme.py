import re

import pytest

from client.python.tests.programs import environment
from tests.support.daemon import Daemon
from tests.support.manual import check_console, code_blocks, run_python, run_shell
from tests.support.programs import ROOT

SERVICE, REPLAY, BULK = code_blocks("README.md", "python")
LOG_LINE, DIVERGENCE = code_blocks("README.md", "text")
HANDLER = SERVICE.partition("\nrngs =")[0]


def export(line, directory, daemon=None):
    (command,) = re.findall("`(randen record export .*?)`", (ROOT / "README.md").read_text())
    (directory / "log").write_text(line)
    run_shell([f"cat log | {command}"], directory, environment(daemon))


def test_a_request_replays_from_its_log_line_with_no_daemon(daemon, tmp_path):
    line = run_python([SERVICE], tmp_path, environment(daemon))
    assert "record=randen-record1.randen1.keyed." in line
    export(line, tmp_path, daemon)
    assert run_python([HANDLER, REPLAY], tmp_path, environment()) == line


def test_the_log_line_shown_replays_until_the_code_changes(tmp_path):
    export(LOG_LINE, tmp_path)
    assert run_python([HANDLER, REPLAY], tmp_path, environment()) == LOG_LINE
    with pytest.raises(AssertionError, match=re.escape(DIVERGENCE)):
        run_python([HANDLER.replace("5, 20", "5, 50"), REPLAY], tmp_path, environment())


def test_the_commands_print_what_the_readme_says(tmp_path):
    with Daemon(tcp=True, connect=True) as daemon:
        block = "".join(code_blocks("README.md", "console"))
        block = block.replace("127.0.0.1:7310", daemon.tcp)
        block = block.replace("127.0.0.1:7312", daemon.connect_address)
        check_console([block], tmp_path, {"no_proxy": "127.0.0.1"})


def test_python_prints_what_the_commands_print(tmp_path):
    printed = run_python(["import randen", BULK], tmp_path, environment())
    assert BULK.endswith(f"  # {printed}")
    assert code_blocks("README.md", "console")[-1].endswith(f"\n{printed}")
