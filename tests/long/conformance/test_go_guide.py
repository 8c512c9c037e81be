"""The Go guide's first program, set up by the guide's own commands in a module of its own."""

import re

from tests.long.conformance.relays import run
from tests.support.daemon import KEY, Daemon
from tests.support.programs import ROOT


def test_go_program_runs_outside_the_checkout(tmp_path):
    guide = (ROOT / "docs/go.md").read_text()
    setup, program = re.findall(r"```[^\n]*\n(.*?)```", guide, re.DOTALL)[:2]
    (tmp_path / "main.go").write_text(program)
    run("go", "mod", "init", "example", cwd=tmp_path)
    run("bash", "-ec", setup.replace("PATH/TO/CHECKOUT", str(ROOT)), cwd=tmp_path)
    assert run("gofmt", "-l", ".", cwd=tmp_path) == ""
    with Daemon(keys={"current": KEY}) as daemon:
        dealt, record, replayed, seeded = run(
            "go", "run", ".", daemon.address, cwd=tmp_path
        ).splitlines()
    assert dealt == replayed
    assert record.startswith("randen-record1.randen1.keyed.")
    assert f"// {seeded}" in program
