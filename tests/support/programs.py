"""The built programs. RANDEN_BIN points the tests at another build, such as a sanitizer's."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("RANDEN_BIN", ROOT / "bazel-bin")).resolve()
RANDEND = BIN / "server/randend"
RANDEN = BIN / "client/cli/randen"


def randen(*args, input=b"", check=True, **options):
    """Runs the CLI and returns the finished process, with its output as bytes."""
    done = subprocess.run(
        [RANDEN, *map(str, args)], input=input, capture_output=True, timeout=120, **options
    )
    assert not check or done.returncode == 0, done.stderr.decode(errors="replace")
    return done
