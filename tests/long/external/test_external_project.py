"""Builds the files of docs/cpp.md as a project of their own, which compiles randend again."""

import os
import re
import subprocess

from tests.support.daemon import KEY
from tests.support.manual import code_blocks
from tests.support.model.rng import Rng
from tests.support.model.session_token import parse
from tests.support.programs import ROOT, randen


def run(project, *command, input=None):
    return subprocess.run(
        command, cwd=project, check=True, input=input, stdout=subprocess.PIPE, text=True
    ).stdout


def test_a_project_outside_the_checkout_builds_and_runs(tmp_path, daemon):
    for language in "starlark", "text", "cpp":
        for block in code_blocks("docs/cpp.md", language):
            name = block.split()[1]
            (tmp_path / name).write_text(block.replace("RANDEND", os.fspath(ROOT)))
    with (tmp_path / "simulate.cc").open("a") as source:
        source.write('#ifdef NDEBUG\n#error "randend turned off our asserts"\n#endif\n')
    try:
        # The sandbox would hide a checkout in /tmp.
        flags = "--compilation_mode=fastbuild", "--sandbox_add_mount_pair=/tmp"
        run(tmp_path, ROOT / "dev", "run", "bazel", "build", *flags, "//...")
        counted = run(tmp_path, "bazel-bin/count")
        libraries = run(tmp_path, "ldd", "bazel-bin/count")
        dealt = run(tmp_path, "bazel-bin/deal", daemon.address)
        rng = Rng(parse(".".join(dealt.split(".")[1:4])), [KEY])
        order = rng.draw(["deck"], "shuffle", 4, {"size": 4})()
        rng.draw([], "integer", 1, {"min": 1, "max": 6})
        rng.draw([], "poisson", 1, {"mean": 2.5})
        replayed = run(tmp_path, "bazel-bin/deal", input=rng.exported())
        simulated = run(tmp_path, "bazel-bin/simulate")
    finally:
        run(tmp_path, "bazel", "clean", "--expunge")

    assert dealt.split()[:2] == [rng.record(), ("ace", "king", "queen", "jack")[int(order[0])]]
    assert replayed == dealt

    assert "libprotobuf" in libraries and not re.search("grpc|libssl|libcrypto", libraries)
    arrivals = randen("--seed", "demo", "numbers", "poisson", "--mean", 4, "-n", 7)
    assert counted == arrivals.stdout.decode()

    word = randen("--seed", "demo", "bytes", 8, "--offset", 8 * 10**12).stdout
    assert f"word {int.from_bytes(word, 'little')}\n" in simulated
    dice = randen("--seed", "demo", "int", 1, 6, "-n", 5).stdout.decode().split()
    assert f"dice {' '.join(dice)}\n" in simulated
