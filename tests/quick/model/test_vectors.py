import hashlib

import pytest

from tests.tools.vectors.generate import DIRECTORY, FILES, render


@pytest.mark.parametrize("name", FILES)
def test_checked_in_vectors_are_what_the_model_makes(name):
    checked_in = (DIRECTORY / name).read_text(encoding="utf-8").splitlines()
    assert checked_in == render(FILES[name]()).splitlines(), "stale: run ./dev vectors"


SHA256 = {
    "rpc_v1.json": "e525256de476287d3708ec71a1b5e3301104359ba148410352ac61e558b7d895",
    "stream_v1.json": "615b9ae7397fe8b6a09d9bf4656556d4033aa1e69d2fb7c538f5d9795009726b",
    "rpc_ranges_symbols_tokens.json": (
        "dd890d43fa53fbf3839d5b86c90ca1960954feee059248c8b80dd8d8d9c7ced7"
    ),
    "rpc_distributions.json": "58bd19cbf54d3c013b0451a77b57f91897aefaa5db58512bedaffff2a04a20e7",
    "rpc_units.json": "3f7ba1cf3c8d40c61e30baa05745bbe5184cc3d68598988f4897966dcf638d17",
    "rng_v1.json": "37f4c8c7fd7be34ce15a24522a5386237f6c9bf55b2fca6c58375b451306ad5a",
}


@pytest.mark.parametrize("name", FILES)
def test_vectors_are_as_they_were_released(name):
    digest = hashlib.sha256((DIRECTORY / name).read_bytes()).hexdigest()
    assert digest == SHA256[name], "users have stored these: see docs/reference/compatibility.md"
