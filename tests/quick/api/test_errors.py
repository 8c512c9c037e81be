"""A bad request is INVALID_ARGUMENT, and the message names the field, the value and the limit."""

import math

import pytest

S = {"seed": "errors"}
LAST = 2**64 - 1
ARM = {"name": "a", "weight": 1}
NAN, INF = math.nan, math.inf

# A request, and what the message says. In that, "..." stands for any text.
BAD_SESSIONS = [
    ({}, "session.seed is empty or missing"),
    ({"seed": ""}, "session.seed is empty or missing"),
    ({"path": ["a"]}, "session.seed is empty or missing"),
    ({"seed": "é" * 513}, "session.seed has 1026 bytes; the limit is 1024"),
    ({"exported": b""}, "session.exported has 0 bytes; it must have 32"),
    ({"exported": bytes(33)}, "session.exported has 33 bytes; it must have 32"),
    ({"exported": bytes(32), "key_id": "0" * 16}, "session.exported allows ... key_id"),
    (S | {"key_id": "abc"}, "session.key_id must be 16 lower-case hex digits; it has 3"),
    (S | {"key_id": "5F2BDB8E06CDA2DC"}, "session.key_id must be 16 lower-case hex digits"),
    (S | {"path": [""] * 65}, "session.path has 65 parts; the limit is 64"),
    (S | {"path": ["", "x" * 1025]}, "session.path[1] has 1025 bytes; the limit is 1024"),
    (S | {"version": 2}, "session.version is 2; this release knows only 1"),
    (S | {"generator": 3}, "session.generator is 3, unknown"),
    (S | {"generator": -1}, "session.generator is -1, unknown"),
    (S | {"generator": "GENERATOR_TRIVIUM", "key_id": "0" * 16}, "session.generator ... keyed"),
    ({"exported": bytes(32), "generator": "GENERATOR_TRIVIUM"}, "session.generator ... exported"),
]

BAD_REQUESTS = {
    "GetBytes": [
        ({}, "size is required"),
        ({"size": 4_194_001}, "size is 4194001; the limit is 4194000: use StreamBytes"),
        ({"size": LAST}, f"size is {LAST}; the limit is 4194000"),
        (
            {"session": S, "size": 2, "offset": LAST - 1},
            "size is 2; the limit is 1: with the offset",
        ),
        ({"session": S, "size": 1, "key_grade": True}, "key_grade ... allows no session"),
    ],
    "StreamBytes": [
        ({}, "size, or unbounded = true, is required"),
        ({"unbounded": False}, "size, or unbounded = true, is required"),
        ({"size": 1, "chunk_size": 4_194_001}, "chunk_size is 4194001; the limit is 4194000"),
        ({"session": S, "size": LAST, "offset": 1}, f"size is {LAST}; the limit is {LAST - 1}"),
    ],
    "Shuffle": [
        ({"size": 1_000_001}, "size is 1000001; the limit is 1000000: use StreamDraw"),
        ({"size": LAST, "count": 1_000_001}, "count is 1000001; the limit is 1000000"),
        ({"size": 5, "count": 6}, "count 6 is more than the size, 5"),
        ({"session": S, "size": 5, "offset": 6}, "offset 6 ... the size, 5"),
        (
            {"session": S, "size": 5, "offset": LAST - 2, "count": 2},
            f"offset {LAST - 2} plus count 2 ... 5",
        ),
        ({"size": 1, "items": [b""]}, "items allows neither size nor packed"),
        ({"packed": True, "items": [b""]}, "items allows neither size nor packed"),
    ],
    "Sample": [
        ({"population": 5}, "count is required"),
        ({"population": 5, "count": 6}, "count 6 is more than the population, 5"),
        ({"session": S, "population": 5, "count": 3, "offset": 3}, "offset 3 plus count 3 ... 5"),
        ({"population": LAST, "count": 1_000_001}, "count is 1000001; the limit is 1000000"),
        ({"population": 1, "items": [b""], "count": 1}, "population allows neither items nor"),
        ({"population": 1, "weights": [1], "count": 1}, "population allows neither items nor"),
        ({"items": [b""], "weights": [1, 1], "count": 1}, "weights has 2 entries, but items has 1"),
        *(
            ({"weights": weights, "count": count, "with_replacement": replace}, message)
            for weights, message in [
                ([1, NAN], "weights[1] is nan; a weight must be finite and not negative"),
                ([1, 1, INF], "weights[2] is inf"),
                ([-1e-11, 1], "weights[0] is -1e-11"),
                ([0, -0.0, 0], "weights[0] to weights[2] are all zero"),
            ]
            for count, replace in [(1, False), (1, True), (0, False)]
        ),
    ],
    "GetNumbers": [
        ({}, "a distribution (integer, ... is required"),
        ({"count": 1_000_001, "bernoulli": {"p": 1}}, "count is 1000001; the limit is 1000000"),
        (
            {"session": S, "offset": LAST, "normal": {}},
            "count is 1; the limit is 0: with the offset",
        ),
        ({"integer": {"min": -1}}, "integer.max is required"),
        ({"integer": {"min": 6, "max": 5}}, "integer.max is 5; it must be at least min, 6"),
        ({"integer": {"min": 6, "max": 5}, "count": 0}, "integer.max is 5"),
        ({"uniform": {"min": 1}}, "uniform.max is 1; it must be above min, 1"),
        ({"uniform": {"min": -0.0, "max": 0}}, "uniform.max is 0; it must be above min, -0"),
        ({"uniform": {"min": NAN}}, "uniform.min is nan; it must be from ... 1.797"),
        ({"uniform": {"max": INF}}, "uniform.max is inf; it must be from ... 1.797"),
        ({"normal": {"mean": 2e300}}, "normal.mean is 2e+300; it must be from -1e+300 to 1e+300"),
        ({"normal": {"stddev": -1}}, "normal.stddev is -1; it must be from 0 to 1e+300"),
        ({"normal": {"stddev": NAN}}, "normal.stddev is nan"),
        ({"exponential": {"rate": 0}}, "exponential.rate is 0; it must be from 1e-300 to 1e+300"),
        ({"exponential": {"rate": INF}}, "exponential.rate is inf"),
        ({"bernoulli": {}}, "bernoulli.p is required"),
        ({"bernoulli": {"p": 1.000002}}, "bernoulli.p is 1.000002; ... from 0 to 1"),
        ({"bernoulli": {"p": NAN}}, "bernoulli.p is nan"),
    ],
    "GetTokens": [
        ({}, "text or uuid is required"),
        ({"count": 1_000_001, "uuid": {}}, "count is 1000001; the limit is 1000000"),
        ({"text": {"length": 0}}, "text.length is 0; it must be from 1 to 65536"),
        ({"text": {"length": 65_537}}, "text.length is 65537; ... 65536"),
        ({"text": {"alphabet": ""}}, "text.alphabet has 0 code points; it must have 2 to 65536"),
        ({"text": {"alphabet": "🎲"}}, "text.alphabet has 1 code point"),
        ({"text": {"alphabet": "a" * 65_537}}, "text.alphabet has 65537 code points"),
        ({"text": {"alphabet": "aba"}}, 'text.alphabet has a duplicate, "a", at position 2'),
        ({"text": {"alphabet": "é\né\n"}}, 'text.alphabet has a duplicate, "é", at position 2'),
        ({"text": {"alphabet": "\n\n"}}, r'text.alphabet has a duplicate, "\n", at position 1'),
        ({"session": S, "offset": 2**59, "text": {}}, f"offset {2**59} ... {2**59 - 1}"),
        ({"session": S, "offset": 2**60, "uuid": {}}, f"offset {2**60} ... {2**60 - 1}"),
    ],
    "Permute": [
        ({"size": 5}, "session is required"),
        ({"session": S}, "size is required"),
        ({"session": S | {"draw": 1}, "size": 5}, "session.draw is 1; the limit is 0"),
        ({"session": S, "size": LAST}, f"size is {LAST}; the limit is 1000000: use StreamDraw"),
        ({"session": S, "size": 5, "offset": 3, "count": 3}, "offset 3 plus count 3 ... size, 5"),
    ],
    "Assign": [
        ({"arms": [ARM]}, "session is required"),
        ({"session": S | {"draw": 1}, "arms": [ARM]}, "session.draw is 1; the limit is 0"),
        ({"session": S, "units": ["u"]}, "arms is empty"),
        ({"session": S, "arms": [ARM], "units": ["u", ""]}, "units[1] is empty"),
        ({"session": S, "arms": [ARM] * 1025}, "arms is 1025; the limit is 1024"),
        ({"session": S, "arms": [ARM, ARM]}, "arms[1].name is a duplicate of arms[0].name"),
        ({"session": S, "arms": [ARM, {"weight": 1}]}, "arms[1].name is empty"),
        ({"session": S, "arms": [ARM, {"name": "b"}]}, "arms[1].weight or .range is required"),
        ({"session": S, "arms": [ARM, {"name": "b", "weight": -1}]}, "arms[1].weight is -1"),
        ({"session": S, "arms": [ARM | {"weight": NAN}]}, "arms[0].weight is nan"),
        ({"session": S, "arms": [ARM | {"weight": 0}]}, "arms[0].weight ... all zero"),
    ],
}

SMALLEST = {
    "GetBytes": {"size": 0},
    "StreamBytes": {"size": 0},
    "Shuffle": {},
    "Sample": {"count": 0},
    "GetNumbers": {"count": 0, "normal": {}},
    "GetTokens": {"count": 0, "uuid": {}},
    "Permute": {"size": 0},
    "Assign": {"arms": [ARM]},
}


def assert_says(message, expected):
    assert all(part in message for part in expected.split(" ... ")), message


@pytest.mark.parametrize(
    "rpc, fields, expected",
    [
        pytest.param(rpc, fields, expected, id=f"{rpc}: {expected[:40]}")
        for rpc, cases in BAD_REQUESTS.items()
        for fields, expected in cases
    ],
)
def test_bad_request(refusal, rpc, fields, expected):
    assert_says(refusal(rpc, **fields), expected)


@pytest.mark.parametrize("rpc", SMALLEST)
def test_a_bad_session_is_refused_even_when_nothing_is_drawn(ask, refusal, rpc):
    ask(rpc, session=S, **SMALLEST[rpc])
    for session, expected in BAD_SESSIONS:
        assert_says(refusal(rpc, session=session, **SMALLEST[rpc]), expected)


@pytest.mark.parametrize("rpc", [rpc for rpc in SMALLEST if rpc not in ("Permute", "Assign")])
def test_an_offset_needs_a_session(refusal, rpc):
    assert_says(refusal(rpc, offset=7, **SMALLEST[rpc]), "offset is 7 ... needs a session")


def test_no_message_quotes_a_seed_a_path_or_a_pasted_key(refusal):
    secret = "c0ffee" * 200
    for session in {"seed": secret}, S | {"path": [secret]}, S | {"key_id": secret[:64]}:
        assert "c0ffee" not in refusal("GetBytes", session=session, size=1)
