"""The vectors through grpcurl, which knows nothing but the proto."""

from tests.long.conformance.relays import CASES, grpcurl, mismatches
from tests.support.manual import check_console, code_blocks
from tests.support.programs import ROOT


def test_some_vectors(daemon):
    """Each takes a process, so only test_stock_grpc.py runs them all."""
    some = CASES[::7]
    assert mismatches(some, [grpcurl(daemon, case) for case in some]) == []


def test_a_wrong_reply_is_noticed(daemon):
    seeded, keyed = [case for case in CASES if case["rpc"] == "StreamBytes"][:2]
    reply = grpcurl(daemon, keyed)
    assert mismatches([seeded, keyed], [reply, reply]) == [seeded["name"]]


def test_the_manual(daemon):
    (block,) = code_blocks("docs/other-languages.md", "console", "Examples")
    check_console([block.replace("127.0.0.1:7310", daemon.address)], ROOT)
