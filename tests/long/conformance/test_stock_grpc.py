"""Java, Node, Rust and grpcurl, each on its stock gRPC and our proto."""

import re

import pytest

from tests.long.conformance.relays import CASES, grpcurl, mismatches, relay
from tests.long.conformance.toolchains import Java, Node, Rust
from tests.quick.clients.stand_in import StandIn, restarting_midway
from tests.support.rpcs import call_json, request_of

SEED_TOKEN = "randen1.seed.AAAAAAQAZGVtbwEAMKIFEys"


@pytest.fixture(scope="module", params=[Java, Node, Rust])
def language(request):
    return request.param()


with_examples = pytest.mark.parametrize("language", [Rust], indirect=True)


def test_vectors(language, daemon):
    assert mismatches(CASES, relay([*language.relay, daemon.address], CASES)) == []


def test_vectors_through_grpcurl(daemon):
    assert mismatches(CASES, [grpcurl(daemon, case) for case in CASES]) == []


def test_draw_past_2_to_the_53_arrives_whole(language, daemon):
    """A double rounds 2^53+1 to 2^53, which is another draw."""
    cases = [
        case
        for draw in (2**53, 2**53 + 1)
        for case in CASES
        if case["rpc"] == "GetBytes" and case["request"]["session"].get("draw") == str(draw)
        if "token" not in case["request"]["session"]
    ]
    rounded, whole = relay([*language.relay, daemon.address], cases)
    assert rounded != whole
    assert mismatches(cases, [rounded, whole]) == []


def replayed(daemon, token):
    """What an example prints for the token. The sum is of unary slices, in their order."""

    def session(name, draw=0):
        return {"token": token, "path": [name], "draw": draw}

    deal = {"session": session("table-1", 2**53 + 1), "population": 52, "count": 5}
    cards = " ".join(call_json(daemon, "Sample", deal)["indices"])
    total = 0.0
    for offset in range(0, 2_000_000, 500_000):
        noise = {"session": session("noise"), "normal": {}, "offset": offset, "count": 500_000}
        for value in daemon.stub.GetNumbers(request_of("GetNumbers", noise)).reals:
            total += value
    return f"token: {token}\nhand: {cards}\nsum of 2000000: {total:.6f}\n"


@with_examples
def test_example_prints_a_token_that_replays_it(language, daemon):
    printed = language.example(daemon.address)
    token = re.search(r"fresh: [0-9a-f]{32}\ntoken: (randen1\.keyed\.\S+)", printed)[1]
    assert replayed(daemon, token) in printed


@pytest.mark.parametrize("ending", ["stop", "kill"])
@with_examples
def test_example_resumes_after_a_restart(language, daemon, ending):
    with restarting_midway(ending) as cable:
        assert replayed(daemon, SEED_TOKEN) in language.example(cable.address, SEED_TOKEN)
        assert cable.connections > 1


@pytest.mark.parametrize("rpc", ["Sample", "StreamDraw"])
@with_examples
def test_example_notices_a_lost_key(language, daemon, rpc):
    def drop_key(call):
        if call.rpc == rpc:
            request = call.request if rpc == "Sample" else call.request.draw.get_numbers
            request.session.token = SEED_TOKEN

    with StandIn(daemon) as stand_in:
        stand_in.fault = drop_key
        with pytest.raises(AssertionError, match="the reply is MODE_SEEDED, not MODE_KEYED"):
            language.example(stand_in.address)


def test_lint(language):
    language.lint()
