"""A record that one language makes replays in every other.

tests/quick/clients/records has the same request in each, in its own methods. Given `seed TEXT` or
`replay RECORD`, it prints its values and then its exported record, one to a line.
"""

import os
import sys

import pytest

from tests.long.conformance.relays import run
from tests.support.programs import BIN, ROOT

REQUESTS = ROOT / "tests/quick/clients/records"
LANGUAGES = "cpp", "python", "typescript", "java", "go"


def in_environment(script):
    return run("./dev", "run", "bash", "-ec", f"source tools/env/activate.sh; {script}").split()


@pytest.fixture(scope="module")
def request_in(tmp_path_factory):
    built = tmp_path_factory.mktemp("requests")
    run("bazel", "build", "//tests/quick/clients/records:request")
    run("go", "build", "-buildvcs=false", "-o", built / "go", cwd=REQUESTS / "go")
    (node,) = in_environment("source tools/env/typescript.sh; command -v node")
    java, jars = in_environment(
        "source tools/env/java.sh; build_java; command -v java; echo $RANDEN_JAVA_CLASSPATH"
    )
    run(f"{java}c", "-encoding", "UTF-8", "-cp", jars, "-d", built, REQUESTS / "Request.java")
    commands = {
        "cpp": [BIN / "tests/quick/clients/records/request"],
        "python": [sys.executable, REQUESTS / "request.py"],
        "typescript": [node, REQUESTS / "request.mjs"],
        "java": [java, "-cp", f"{jars}:{built}", "Request"],
        "go": [built / "go"],
    }
    env = os.environ | {"PYTHONPATH": f"{ROOT}/client/python/src:{BIN}/client/python-engine"}
    return lambda language, *args: run(*commands[language], *args, env=env).splitlines()


@pytest.mark.parametrize("maker", LANGUAGES)
def test_a_record_replays_in_every_language(request_in, maker):
    made = request_in(maker, "seed", f"made in {maker}")
    assert len(made) == 11
    for language in LANGUAGES:
        assert request_in(language, "replay", made[-1]) == made, language
