"""C++, Python and Go: each library's own test of the vectors, through its public interface."""

import re
import sys

from tests.long.conformance.relays import run

# A filter that matches nothing passes too, so each test looks for the names that ran.


def test_cpp():
    options = "--test_filter=Conformance.*", "--test_output=all"
    printed = run("bazel", "test", *options, "//client/cpp:client_test")
    assert re.search(r"OK \] Conformance\.EveryCaseMatches", printed)


def test_python():
    printed = run(sys.executable, "-m", "pytest", "-q", "client/python/tests/test_vectors.py")
    # The in-process half is skipped where the engine is not built.
    assert re.search(r"^\d+ passed\b", printed, re.MULTILINE)


def test_go():
    assert "--- PASS: TestVectorsOfDraws " in run("./dev", "test-go", "-v", "-run=TestVectors")
