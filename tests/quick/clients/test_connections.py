"""Several daemons, and a connection that dies without a word."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from tests.quick.clients.expected import expected, same
from tests.quick.clients.stand_in import Cable, StandIn
from tests.support.observe import eventually


def test_round_robin_spreads_calls(client, daemon):
    with StandIn(daemon) as first, StandIn(daemon) as second:
        both = SimpleNamespace(address=f"{first.address},{second.address.removeprefix('unix:')}")

        def spread():
            """Calls go to one daemon alone until the other is connected too."""
            first.calls.clear()
            second.calls.clear()
            client.draw(both, "spread", 40)
            return min(len(first.calls), len(second.calls)) >= 10

        eventually(spread)


def test_a_connection_that_falls_silent_is_replaced(clients, daemon):
    """Only keepalive can tell, after 20 seconds, so the clients wait side by side."""
    want = expected(daemon, "normal", 1_100_000)

    def outcome(client):
        over = threading.Event()
        with Cable(daemon, after=400_000, fault=over.wait) as cable:
            try:
                # Left to itself, gRPC would wait a minute for the answer to a ping.
                got = client.draw(cable, "normal", 1_100_000, timeout=55)
                return same(got, want), cable.connections > 1
            finally:
                over.set()

    with ThreadPoolExecutor() as pool:
        outcomes = dict(zip(clients, pool.map(outcome, clients.values()), strict=True))
    assert outcomes == dict.fromkeys(clients, (True, True))
