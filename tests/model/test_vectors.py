import hashlib

import pytest

from tests.vectors.generate import DIRECTORY, FILES, render


@pytest.mark.parametrize("name", FILES)
def test_checked_in_vectors_are_what_the_model_makes(name):
    checked_in = (DIRECTORY / name).read_text(encoding="utf-8").splitlines()
    assert checked_in == render(FILES[name]()).splitlines(), "stale: run ./dev vectors"


@pytest.mark.parametrize(
    ("name", "sha256"),
    [
        ("rpc_v1.json", "e525256de476287d3708ec71a1b5e3301104359ba148410352ac61e558b7d895"),
        ("stream_v1.json", "615b9ae7397fe8b6a09d9bf4656556d4033aa1e69d2fb7c538f5d9795009726b"),
    ],
)
def test_version_1_is_as_it_was_released(name, sha256):
    digest = hashlib.sha256((DIRECTORY / name).read_bytes()).hexdigest()
    assert digest == sha256, "users have stored these results: see docs/compatibility.md"
