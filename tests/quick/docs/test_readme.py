import re

from client.python.tests.programs import environment
from tests.support.daemon import Daemon
from tests.support.manual import check_console, code_blocks, run_python


def test_the_first_commands_print_what_the_readme_says(tmp_path):
    with Daemon(tcp=True, connect=True) as daemon:
        block = "".join(code_blocks("README.md", "console"))
        block = block.replace("127.0.0.1:7310", daemon.tcp).replace("127.0.0.1:7311", daemon.http)
        block = block.replace("127.0.0.1:7312", daemon.connect_address)
        check_console([block], tmp_path, {"no_proxy": "127.0.0.1", "TMPDIR": str(tmp_path)})


def test_python_prints_what_the_commands_print(daemon, tmp_path):
    block = code_blocks("README.md", "python")[1]
    console = code_blocks("README.md", "console")[0]
    printed = run_python([block], tmp_path, environment(daemon)).splitlines()
    assert printed == re.findall(r"  # (.*)", block) and set(printed) < set(console.splitlines())


def test_the_first_example_says_where_the_replay_diverged(daemon, tmp_path):
    block = code_blocks("README.md", "python")[0]
    (ending,) = re.findall(r"  # \.\.\. (.*)", block)
    assert run_python([block], tmp_path, environment(daemon)).strip().endswith(ending)
