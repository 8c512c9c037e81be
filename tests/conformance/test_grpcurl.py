"""The vectors through grpcurl, which knows nothing but the proto."""

import json

from tests.conformance.relays import CASES, mismatches, run
from tests.harness.manual import check_console, code_blocks
from tests.harness.programs import ROOT


def grpcurl(daemon, case):
    printed = run(
        *("grpcurl", "-plaintext", "-import-path", "proto", "-proto", "randen/v1/random.proto"),
        *("-d", "@", daemon.address, f"randen.v1.RandomService/{case['rpc']}"),
        input=json.dumps(case["request"]),
    )
    # A stream's replies follow one another, and only their own braces start a line.
    return json.loads("[" + printed.replace("}\n{", "},{") + "]")


def test_vectors(daemon):
    assert mismatches(CASES, [grpcurl(daemon, case) for case in CASES]) == []


def test_a_wrong_reply_is_noticed(daemon):
    seeded, keyed = [case for case in CASES if case["rpc"] == "StreamBytes"][:2]
    reply = grpcurl(daemon, keyed)
    assert mismatches([seeded, keyed], [reply, reply]) == [seeded["name"]]


def test_the_manual(daemon):
    (block,) = code_blocks("docs/other-languages.md", "console")
    check_console([block.replace("127.0.0.1:7310", daemon.address)], ROOT)
