"""Every kernel gives the session results that the manual's text defines."""

import json
import sys

import pytest

from tests.quick.api.random_requests import RandomRequests
from tests.support.daemon import KEY, Daemon
from tests.support.model import rpcs as model
from tests.support.model.draw import BLOCK
from tests.support.programs import ROOT
from tests.support.rpcs import VECTORS, call_json, request_of, send

KERNELS = ["portable", "aesni", "vaes256", "vaes512", "armv8", "power8"]

# The vectors' replies are short. These run through whole vector loops, rare paths and all.
LONG = [
    *(
        ("GetNumbers", {"count": BLOCK + 99} | distribution)
        for distribution in [
            {"integer": {"min": -5, "max": 2**31}},
            {"integer": {"min": -(2**62), "max": 2**62 + 1}},
            {"uniform": {}},
            {"uniform": {"min": -0.1, "max": 7.3}},
            {"uniform": {"min": -sys.float_info.max, "max": sys.float_info.max}},
            {"normal": {"mean": 0.1, "stddev": 3.3}},
            {"exponential": {"rate": 0.7}},
            {"bernoulli": {"p": 0.3}},
        ]
    ),
    ("Shuffle", {"size": 40_000}),
    ("Permute", {"size": 2**17 + 1, "offset": 77, "count": 100}),
    ("Sample", {"population": 10**6, "count": 9000}),
    ("Sample", {"population": 2**63 + 1, "count": 5000}),
    ("Sample", {"weights": [n % 9 for n in range(BLOCK + 99)], "count": 5000}),
    ("Sample", {"weights": [0.99**n for n in range(3000)], "count": 9000, "withReplacement": True}),
    ("GetTokens", {"count": 3, "text": {"length": 7000, "alphabet": "aé€🎲"}}),
    ("GetTokens", {"count": 500, "uuid": {}}),
]


@pytest.fixture(scope="module", params=KERNELS)
def on_kernel(request):
    try:
        daemon = Daemon(f"--kernel={request.param}", keys={"current": KEY})
    except RuntimeError as error:
        if request.param == "portable" or "can't run" not in str(error):
            raise
        pytest.skip(f"this CPU has no {request.param} kernel")
    with daemon:
        assert call_json(daemon, "GetInfo", {})["kernel"] == request.param
        yield daemon


@pytest.fixture(scope="module")
def modelled():
    requests = RandomRequests(2027)
    calls = [(rpc, requests.request(rpc)) for rpc in model.RPCS for _ in range(25)]
    calls += [(rpc, fields | {"session": {"seed": "long"}}) for rpc, fields in LONG]
    return [
        {"name": f"{rpc} {request}"[:400], "rpc": rpc, "request": request}
        | {"response": model.call(rpc, request, [KEY])}
        for rpc, request in calls
    ]


def mismatches(daemon, cases):
    """Compares as text, which tells 0.0 from -0.0."""
    return [
        case["name"]
        for case in cases
        if json.dumps(call_json(daemon, case["rpc"], case["request"]), sort_keys=True)
        != json.dumps(case["response"], sort_keys=True)
    ]


def test_rpc_vectors(on_kernel):
    assert mismatches(on_kernel, VECTORS["cases"]) == []


def test_rpc_vectors_and_long_requests_by_each_protocol(daemon, modelled):
    assert mismatches(daemon, VECTORS["cases"] + modelled) == []


def test_random_and_long_requests(on_kernel, modelled):
    assert mismatches(on_kernel, modelled) == []


def test_stream_vectors(on_kernel):
    vectors = json.loads((ROOT / "tests/vectors/stream_v1.json").read_text(encoding="utf-8"))
    for case in vectors["cases"]:
        session = {name: case[name] for name in ("seed", "key_id", "path", "draw") if name in case}
        fields = {"session": session, "offset": case["offset"], "size": len(case["bytes"]) // 2}
        reply = send(on_kernel, "GetBytes", request_of("GetBytes", fields))
        assert reply.data.hex() == case["bytes"]
