"""The vectors through grpcurl, which knows nothing but the proto."""

from tests.long.conformance.relays import CASES, grpcurl, mismatches


def test_some_vectors(daemon):
    """Each takes a process, so only test_stock_grpc.py runs them all."""
    some = CASES[::7]
    assert mismatches(some, [grpcurl(daemon, case) for case in some]) == []


def test_a_wrong_reply_is_noticed(daemon):
    seeded, keyed = [case for case in CASES if case["rpc"] == "StreamBytes"][:2]
    reply = grpcurl(daemon, keyed)
    assert mismatches([seeded, keyed], [reply, reply]) == [seeded["name"]]
