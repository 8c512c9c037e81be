"""The vectors through a generated Connect client, over HTTP/1.1."""

import pytest

from tests.long.conformance.relays import CASES, mismatches, relay
from tests.support.daemon import KEY, Daemon
from tests.support.programs import ROOT

CLIENT = ROOT / "client/typescript"
# The HTTP API has no streams.
UNARY = [case for case in CASES if not case["rpc"].startswith("Stream")]


@pytest.mark.parametrize("encoding", ["json", "binary"])
def test_vectors(encoding):
    with Daemon(keys={"current": KEY}, connect=True) as daemon:
        command = ["node", CLIENT / "test/relay.js", f"http://{daemon.connect_address}", encoding]
        assert mismatches(UNARY, relay(command, UNARY)) == []
