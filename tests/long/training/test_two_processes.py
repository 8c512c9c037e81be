import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.long.training.job import WORLD_SIZE


@pytest.mark.skipif(WORLD_SIZE > 1, reason="this is one of the two")
def test_the_other_tests_pass_in_two_processes(tmp_path, pytestconfig):
    """One pair runs them all, because importing the frameworks takes longer than most tests."""
    path = shlex.join(map(str, pytestconfig.getini("pythonpath")))
    command = [sys.executable, "-m", "pytest", "-qx", "-pno:cacheprovider", f"-opythonpath={path}"]
    shared = {
        "WORLD_SIZE": "2",
        "LOCAL_WORLD_SIZE": "2",
        "GLOO_SOCKET_IFNAME": "lo",
        "SHARED_FOLDER": str(tmp_path),
    }
    pair = []
    for rank in "01":
        with open(tmp_path / f"log-{rank}", "w") as log:
            process = subprocess.Popen(
                [*command, f"--basetemp={tmp_path / rank}", Path(__file__).parent],
                env=os.environ | shared | {"RANK": rank, "LOCAL_RANK": rank},
                stdout=log,
                stderr=log,
            )
        pair.append(process)
    try:
        codes = [process.wait(timeout=1200) for process in pair]
    finally:
        for process in pair:
            process.kill()
    print(*(log.read_text() for log in tmp_path.glob("log-*")))
    assert codes == [0, 0]
