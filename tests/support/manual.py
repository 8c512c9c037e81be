"""Runs the code in the manual's pages, so that what a reader copies is known to work."""

import os
import re
import subprocess
import sys

from tests.support.programs import RANDEN, RANDEND, ROOT

_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def code_blocks(page, language, section=None):
    """The page's fenced blocks in that language; with `section`, those under that `## ` heading."""
    text = (ROOT / page).read_text()
    if section is not None:
        text = text.split(f"\n## {section}\n")[1].split("\n## ")[0]
    blocks = [code for marked, code in _FENCE.findall(text) if marked == language]
    assert blocks, f"{page} has no {language} block"
    return blocks


def _run(command, directory, env):
    """Returns standard output. `randen` and `randend` are on the PATH, and the client imports."""
    variables = os.environ | {"PYTHONPATH": str(ROOT / "client/python/src")} | (env or {})
    variables["PATH"] = f"{RANDEN.parent}:{RANDEND.parent}:{variables['PATH']}"
    done = subprocess.run(
        command,
        cwd=directory,
        env=variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_shell(blocks, directory, env=None):
    """Runs the blocks in one shell, which stops at the first failure, and returns its output."""
    return _run(["bash", "-eu", "-o", "pipefail", "-c", "\n".join(blocks)], directory, env)


def run_python(blocks, directory, env=None):
    """Runs the blocks as one program, and returns its output."""
    script = directory / "manual_page.py"
    script.write_text("\n".join(blocks))
    return _run([sys.executable, script], directory, env)


def check_console(blocks, directory, env=None):
    """Runs the `$ ` lines of console blocks in one shell, and compares what each prints.

    In the expected output, `...` stands for any text. A command goes on after a backslash.
    """
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.MULTILINE)
    script = [f"{{ {command}\n}} 2>&1 || true; printf '\\036'" for command, _ in steps]
    printed = run_shell(script, directory, env).split("\036")[:-1]
    for (command, expected), output in zip(steps, printed, strict=True):
        pattern = ".*".join(map(re.escape, expected.strip().split("...")))
        assert re.fullmatch(pattern, output.strip(), re.DOTALL), f"$ {command}\n{output}"
