import base64
import json
import os
import re
import resource
import signal
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToJson
from randen.v1 import random_pb2 as pb

from tests.long.soak.abuses import raw_call, unread
from tests.support.connect import BINARY, JSON, SERVICE, ConnectStub
from tests.support.daemon import Daemon
from tests.support.model.keys import key_id
from tests.support.observe import eventually, failure, sanitized, total
from tests.support.secret_volume import publish


def writable_memory(daemon):
    """The contents of the daemon's heaps, stacks and data."""
    if sanitized():
        pytest.skip("a sanitizer replaces the allocator, and maps terabytes")
    process = Path(f"/proc/{daemon.process.pid}")
    try:
        regions = re.findall(r"^(\w+)-(\w+) rw", (process / "maps").read_text(), re.MULTILINE)
        with open(process / "mem", "rb", buffering=0) as memory:
            return b"".join(read_region(memory, *(int(n, 16) for n in ends)) for ends in regions)
    except PermissionError:
        pytest.skip("the daemon lets only root read its memory")


def read_region(memory, start, end):
    try:
        return os.pread(memory.fileno(), end - start, start).strip(b"\0")
    except OSError:  # Unmapped since the list was read.
        return b""


def traces(daemon, secrets):
    """The names of the secrets of which a piece is in memory."""
    memory = writable_memory(daemon)
    return [
        name
        for name, secret in secrets.items()
        # Both ends are tried, because free() overwrites the start of a block.
        if any(piece and piece in memory for piece in (secret[:16], secret[16:32], secret[-16:]))
    ]


def assert_gone(daemon, secrets):
    # A client has its reply a moment before the daemon lets go of it.
    try:
        eventually(lambda: not traces(daemon, secrets), seconds=20)
    except AssertionError:
        assert not traces(daemon, secrets)


def test_served_fresh_output_leaves_memory():
    with Daemon() as daemon:
        stub = daemon.stub
        served = {
            f"{size} bytes, key_grade={grade}": stub.GetBytes(
                pb.GetBytesRequest(size=size, key_grade=grade)
            ).data
            for size in (32, 5000, 100_000, 3_000_000)
            for grade in (False, True)
        }
        for i, chunk in enumerate(stub.StreamBytes(pb.StreamBytesRequest(size=1_500_000))):
            served[f"chunk {i}"] = chunk.data
        for count in (4, 300_000):
            request = pb.GetNumbersRequest(uniform={}, count=count).SerializeToString()
            served[f"{count} reals"] = raw_call(daemon.channel, "GetNumbers")(request)
        served["uuid"] = stub.GetTokens(pb.GetTokensRequest(uuid={})).tokens[0].encode()
        tokens = stub.GetTokens(pb.GetTokensRequest(text={}, count=10_000)).tokens
        served["text"] = tokens[-1].encode()
        opened = stub.OpenSession(pb.OpenSessionRequest())
        served["seed"], served["token"] = opened.session.seed.encode(), opened.token[16:].encode()
        served["seed's bytes"] = bytes.fromhex(opened.session.seed)
        batch = stub.Batch(pb.BatchRequest(draws=[{"get_bytes": {"size": 32}}] * 1000))
        served["batch"] = batch.results[-1].get_bytes.data
        served["last call"] = stub.GetBytes(pb.GetBytesRequest(size=32)).data
        assert_gone(daemon, served)


@pytest.mark.parametrize("size", [8, 16])
def test_a_reply_of_a_few_bytes_leaves_memory(size):
    with Daemon() as daemon:
        served = daemon.stub.GetBytes(pb.GetBytesRequest(size=size)).data
        eventually(lambda: served not in writable_memory(daemon), seconds=20)


@pytest.mark.parametrize("content_type", [JSON, BINARY])
def test_a_reply_and_a_seed_leave_memory_while_their_http_connection_stays_open(content_type):
    seed = os.urandom(24).hex()
    served = {"seed": seed.encode()}
    with Daemon(connect=True) as daemon, ExitStack() as stack:
        for size in (8, 48, 6000, 3_000_000):
            request = pb.GetBytesRequest(session={"seed": seed}, size=size)
            body = MessageToJson(request) if content_type == JSON else request.SerializeToString()
            client = stack.enter_context(closing(ConnectStub(daemon.connect_socket).connect()))
            client.request("POST", SERVICE + "GetBytes", body, {"Content-Type": content_type})
            reply = client.getresponse().read()
            if content_type == JSON:
                served[f"{size} bytes as text"] = text = json.loads(reply)["data"].encode()
                served[f"{size} bytes"] = base64.b64decode(text)
            else:
                served[f"{size} bytes"] = pb.GetBytesResponse.FromString(reply).data
        assert_gone(daemon, served)


def test_the_search_finds_a_reply_that_is_not_yet_sent():
    request = pb.GetBytesRequest(session={"seed": "s"}, size=1_000_000)
    with Daemon() as daemon:
        reply = {"reply": daemon.stub.GetBytes(request).data}
        assert_gone(daemon, reply)
        with unread(daemon, "GetBytes", request, 1):
            eventually(lambda: traces(daemon, reply))
        assert_gone(daemon, reply)


def test_a_retired_key_leaves_memory(tmp_path):
    old, new = os.urandom(32), os.urandom(32)
    publish(tmp_path, {"current": old})
    with Daemon(f"--keys={tmp_path}") as daemon:
        session = pb.Session(seed="s", key_id=key_id(old))
        daemon.stub.GetBytes(pb.GetBytesRequest(size=32))
        daemon.stub.GetBytes(pb.GetBytesRequest(session=session, size=32))
        daemon.stub.Shuffle(pb.ShuffleRequest(session=session, size=500_000))
        stream = daemon.stub.StreamBytes(pb.StreamBytesRequest(session=session, unbounded=True))
        next(stream)
        # The search does find what is there.
        assert traces(daemon, {"key": old}) == ["key"]

        publish(tmp_path, {"current": new})
        eventually(lambda: total(daemon, "randen_key_reloads_total", result="ok") == 1)
        assert_gone(daemon, {"key": old, "its file": old.hex().encode()})
        stream.cancel()


def test_a_crash_dumps_no_core():
    if sanitized():
        pytest.skip("a sanitizer turns core dumps off by itself")
    with Daemon() as daemon:
        pid = daemon.process.pid
        assert resource.prlimit(pid, resource.RLIMIT_CORE) == (0, 0)
        daemon.process.send_signal(signal.SIGABRT)
        assert os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT).si_code == os.CLD_KILLED
        daemon.process.wait()


def test_the_process_is_not_dumpable():
    # /proc then gives its files to root. As root that tells nothing, so the daemon changes group.
    as_root = os.geteuid() == 0
    with Daemon(group=12345 if as_root else None) as daemon:
        assert os.stat(f"/proc/{daemon.process.pid}/mem").st_gid == 0


def test_logs_and_metrics_hold_no_secret_and_nothing_of_a_clients():
    key, chosen = os.urandom(32), "0123456789abcdef"
    with Daemon(keys={"current": key}) as daemon:
        opened = daemon.stub.OpenSession(pb.OpenSessionRequest())
        opened.session.path.append("private-path")
        data = daemon.stub.GetBytes(pb.GetBytesRequest(session=opened.session, size=32)).data
        unknown_key = pb.GetBytesRequest(session={"seed": "s", "key_id": chosen}, size=1)
        failure(daemon.stub.GetBytes, unknown_key)
        for _ in range(50):
            failure(raw_call(daemon.channel, "GetBytes"), b"\x0a\x0f\x0a\x0dprivate-seed\xff")
        (daemon.keys / "damaged").write_text(key.hex()[:-1])
        eventually(lambda: total(daemon, "randen_key_reload_failing") == 1)
        said = daemon.log() + daemon.get("/metrics")
        assert len(daemon.log().splitlines()) < 20
    assert key_id(key) in said
    for secret in (key.hex()[:16], opened.session.seed, data.hex(), "private-", chosen):
        assert secret not in said
