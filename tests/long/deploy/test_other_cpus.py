"""The packages under qemu-user: those for aarch64, and the image on the oldest x86-64."""

import os
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.long.deploy import rotation
from tests.long.deploy.image import Image
from tests.long.deploy.tools import VERSION, attempt, run, server
from tests.support.emulation import on_aarch64
from tests.support.programs import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("qemu-aarch64"), reason="qemu-user is missing")


def test_the_aarch64_daemon_passes_the_vectors_and_the_api_tests(tmp_path):
    name = f"randend-{VERSION}-linux-aarch64"
    with tarfile.open(ROOT / f"dist/{name}.tar.gz") as tar:
        tar.extractall(tmp_path, filter="data")
    for program in tmp_path / "server/randend", tmp_path / "client/cli/randen":
        program.parent.mkdir(parents=True)
        command = shlex.join(on_aarch64(tmp_path / name / "bin" / program.name))
        program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        program.chmod(0o755)
    assert "armv8" in run(tmp_path / "client/cli/randen", "info")
    tests = [sys.executable, "-m", "pytest", "-q", "--tb=short", "tests/quick/api"]
    subprocess.run(tests, cwd=ROOT, env=os.environ | {"RANDEN_BIN": str(tmp_path)}, check=True)


@pytest.mark.parametrize(
    "architecture, emulator, kernel",
    [
        ("amd64", ["qemu-x86_64", "-cpu", "qemu64"], "portable"),
        ("amd64", ["qemu-x86_64", "-cpu", "kvm64"], "portable"),
        ("arm64", ["qemu-aarch64", "-cpu", "cortex-a53"], "armv8"),
    ],
    ids=["qemu64", "kvm64", "cortex-a53"],
)
def test_the_image_serves_and_replays_on_its_own_glibc(tmp_path, architecture, emulator, kernel):
    root = Image(tmp_path, architecture).root
    # Or the loader would fall back on the host's libraries.
    emulator = [*emulator, "-L", root, "-E", "LD_LIBRARY_PATH=/lib64"]
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys/current").write_text(rotation.OLD_KEY.hex())
    address = f"unix:{tmp_path}/socket"
    client = [*emulator, root / "usr/bin/randen", "--server", address]
    daemon = [*emulator, root / "usr/bin/randend", f"--listen={address}", f"--keys={tmp_path}/keys"]
    with server(tmp_path / "log", lambda: attempt(*client, "health").returncode == 0, *daemon):
        assert kernel in run(*client, "info")
        printed = run(
            *client, "--seed", "deck", "--key-id", rotation.OLD_ID, "shuffle", "-i", "0-51"
        )
    assert list(map(int, printed.split())) == rotation.expected_shuffle(rotation.OLD_ID)


def test_the_aarch64_engine_installs_and_replays(tmp_path):
    wheels = [next(ROOT.glob(f"dist/*-{VERSION}-*{end}.whl")) for end in ("any", "aarch64")]
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--target", tmp_path]
    run(*pip, "--platform", "manylinux_2_28_aarch64", *wheels)
    python = Path(os.environ["RANDEN_AARCH64_PYTHON"])
    program = (
        "import randen; print(*randen.Client.in_process().session(seed='deck').shuffle_indices(52))"
    )
    printed = run(*on_aarch64(python / "bin/python"), "-c", program, cwd=tmp_path)
    assert list(map(int, printed.split())) == rotation.expected_shuffle("")
