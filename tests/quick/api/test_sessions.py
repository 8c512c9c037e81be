"""Modes, keys, OpenSession and export."""

import re
import subprocess
import sys
from base64 import b64decode

import grpc
import pytest
from google.protobuf.json_format import MessageToDict
from randen.v1 import random_pb2

from tests.support.daemon import KEY, KEY_ID, Daemon
from tests.support.model.keys import export
from tests.support.model.session_token import token
from tests.support.programs import ROOT
from tests.support.rpcs import VECTORS, call_json

KEYED = {"seed": "raffle", "keyId": KEY_ID, "path": ["request-81"]}

FRESH_CALLS = [
    ("GetBytes", {"size": 32}),
    ("GetBytes", {"size": 32, "keyGrade": True}),
    ("StreamBytes", {"size": 32}),
    ("Shuffle", {"size": 52}),
    ("Sample", {"population": 2**63, "count": 4}),
    ("GetNumbers", {"count": 4, "normal": {}}),
    ("GetTokens", {"text": {}}),
    ("GetTokens", {"uuid": {}}),
]

# It forks before it connects, since a channel does not survive a fork.
EIGHT_WORKERS = """
import multiprocessing, sys, grpc
from randen.v1 import random_pb2, random_pb2_grpc
def work():
    stub = random_pb2_grpc.RandomServiceStub(grpc.insecure_channel(sys.argv[1]))
    sys.stdout.write(stub.GetBytes(random_pb2.GetBytesRequest(size=16)).data.hex() + "\\n")
for _ in range(8):
    multiprocessing.get_context("fork").Process(target=work).start()
"""


@pytest.fixture(scope="module")
def keyless():
    with Daemon() as daemon:
        yield daemon


def test_replicas_and_restarts_agree_on_sessions_and_share_no_fresh_result():
    fresh, keyed = [], []

    def draw(daemon):
        daemon.stub.GetInfo(random_pb2.GetInfoRequest(), wait_for_ready=True, timeout=60)
        fresh.extend(call_json(daemon, rpc, fields) for rpc, fields in FRESH_CALLS * 2)
        keyed.append(call_json(daemon, "Shuffle", {"session": KEYED, "size": 52}))

    with Daemon(keys={"current": KEY}) as first, Daemon(keys={"current": KEY}) as second:
        draw(first)
        draw(second)
        assert first.stop() == 0
        first.start()
        draw(first)
    assert {reply["mode"] for reply in fresh} == {"MODE_FRESH"}
    assert len(set(map(str, fresh))) == len(fresh)
    assert keyed[0] == keyed[1] == keyed[2]


def test_forked_workers_share_no_fresh_result(daemon):
    command = [sys.executable, "-c", EIGHT_WORKERS, daemon.address]
    printed = subprocess.check_output(command, cwd=ROOT / "client/python/src", timeout=120)
    assert len(set(printed.split())) == 8


def test_a_fresh_stream_repeats_no_chunk(ask):
    data = ask("StreamBytes", size=3200, chunk_size=16).data
    assert len({data[i : i + 16] for i in range(0, 3200, 16)}) == 200


def test_an_unknown_key_is_never_another_stream(refusal):
    session = {"seed": "raffle", "key_id": "0123456789abcdef"}
    for rpc in "GetBytes", "StreamBytes", "Shuffle", "Permute":
        message = refusal(rpc, grpc.StatusCode.FAILED_PRECONDITION, session=session, size=1)
        assert "session.key_id 0123456789abcdef" in message


def test_the_names_of_randen_and_of_version_1_agree(ask):
    spellings = {}, {"version": 1}, {"generator": "GENERATOR_RANDEN"}
    assert len({ask("GetBytes", session={"seed": "s"} | s, size=16).data for s in spellings}) == 1


def test_an_export_replays_every_rpc_without_the_key(keyless):
    cases = [case for case in VECTORS["cases"] if "keyId" in case["request"].get("session", {})]
    assert len({case["rpc"] for case in cases}) == 8
    for case in cases:
        request = case["request"] | {"session": export(case["request"]["session"], [KEY])}
        assert call_json(keyless, case["rpc"], request) == case["response"], case["name"]


def test_an_export_replays_its_children_and_nothing_above_or_beside(daemon, keyless):
    def data(daemon, session):
        return b64decode(call_json(daemon, "GetBytes", {"session": session, "size": 16})["data"])

    exported = export(KEYED, [KEY])
    child = KEYED | {"path": ["request-81", "deck"], "draw": 3}
    assert data(keyless, exported | {"path": ["deck"], "draw": 3}) == data(daemon, child)
    for path in [], ["request-82"]:
        assert data(keyless, exported | {"path": path}) != data(daemon, KEYED | {"path": path})
    with pytest.raises(grpc.RpcError) as refused:
        data(keyless, KEYED)
    assert refused.value.code() == grpc.StatusCode.FAILED_PRECONDITION


@pytest.mark.parametrize("seed_only", [False, True])
def test_open_session_pins_the_key_and_gives_the_token(ask, seed_only):
    first, second = (ask("OpenSession", seed_only=seed_only) for _ in range(2))
    assert re.fullmatch("[0-9a-f]{64}", first.session.seed)
    assert first.session.seed != second.session.seed
    assert first.session.key_id == ("" if seed_only else KEY_ID)
    assert first.token == token(MessageToDict(first.session))
    mode = ask("GetBytes", session=first.session, size=1).mode
    assert mode == (random_pb2.MODE_SEEDED if seed_only else random_pb2.MODE_KEYED)


def test_a_daemon_with_no_key_opens_seed_only_sessions(daemon, keyless):
    assert call_json(keyless, "OpenSession", {})["token"].startswith("randen1.seed.")
    assert "keyIds" not in call_json(keyless, "GetInfo", {})
    info = call_json(daemon, "GetInfo", {})
    assert (info["currentKeyId"], info["keyIds"]) == (KEY_ID, [KEY_ID])
