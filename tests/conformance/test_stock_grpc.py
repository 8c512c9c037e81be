"""Java, Node and Rust, each on its stock gRPC and our proto."""

import re

import pytest
from randen.v1 import random_pb2

from tests.conformance.relays import CASES, mismatches, relay
from tests.conformance.toolchains import Java, Node, Rust


@pytest.fixture(scope="module", params=[Java, Node, Rust])
def language(request):
    return request.param()


def test_vectors(language, daemon):
    assert mismatches(CASES, relay([*language.relay, daemon.address], CASES)) == []


def test_draw_past_2_to_the_53_arrives_whole(language, daemon):
    """A double rounds 2^53+1 to 2^53, which is another draw."""
    cases = [
        case
        for draw in (2**53, 2**53 + 1)
        for case in CASES
        if case["rpc"] == "GetBytes" and case["request"]["session"].get("draw") == str(draw)
    ]
    rounded, whole = relay([*language.relay, daemon.address], cases)
    assert rounded != whole
    assert mismatches(cases, [rounded, whole]) == []


def test_example(language, daemon):
    session = random_pb2.Session(seed="demo", path=["table-1"], draw=2**53 + 1)
    hand = daemon.stub.Sample(random_pb2.SampleRequest(session=session, population=52, count=5))
    cards = " ".join(map(str, hand.indices))
    expected = f"fresh: [0-9a-f]{{32}}\nhand: {cards}\nstreamed: 10000000\n"
    assert re.search(expected, language.example(daemon.address))


def test_lint(language):
    language.lint()
