"""The API over HTTP/1.1. The tests of tests/quick/api and of callers run over it too."""

import base64
import gzip
import http.client
import json
import signal
import subprocess
import time

import grpc
import pytest
from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.soak.abuses import http_head, http_request
from tests.long.soak.raw_client import connect
from tests.support.connect import BINARY, ConnectError, ConnectStub
from tests.support.daemon import Daemon
from tests.support.observe import MIB, eventually, failure, held_by_calls, total

SEEDED = b'{"session": {"seed": "s"}, "size": 8}'


@pytest.fixture(scope="module")
def daemon():
    with Daemon("--stall_timeout=3s", connect=True) as running:
        yield running


@pytest.fixture
def stub(daemon):
    return ConnectStub(daemon.connect_address)


def read_reply(client):
    reply = http.client.HTTPResponse(client)
    reply.begin()
    return reply, reply.read()


def read_all(client):
    return b"".join(iter(lambda: client.recv(1 << 16), b""))


def test_curl_gets_what_grpc_gets_and_no_cache_may_keep_it(daemon):
    url = f"http://{daemon.connect_address}/randen.v1.RandomService/GetBytes"
    json_post = ["-H", "Content-Type: application/json", "-d", SEEDED]
    text = subprocess.check_output(["curl", "-si", "--noproxy", "*", *json_post, url], text=True)
    head, body = text.split("\n\n")
    expected = daemon.stub.GetBytes(pb.GetBytesRequest(session={"seed": "s"}, size=8)).data
    assert base64.b64decode(json.loads(body)["data"]) == expected
    assert "Cache-Control: no-store" in head and "Access-Control" not in head


@pytest.mark.parametrize(
    "rpc, body, headers, method, status, words",
    [
        ("GetBytes", '{"sise": 8}', {}, "POST", 400, "'sise'"),
        ("GetBytes", '{"size": 8, "session": {"sed": "s"}}', {}, "POST", 400, "'sed'"),
        ("GetBytes", '{"size": 8, "size": 9}', {}, "POST", 400, "size"),
        ("GetBytes", '{"size": 1.5}', {}, "POST", 400, "size"),
        ("GetBytes", '{"size": 8} {}', {}, "POST", 400, "JSON"),
        ("GetBytes", "{'size': 8}", {}, "POST", 400, "JSON"),
        ("GetBytes", "", {}, "POST", 400, "an empty request is {}"),
        ("GetBytes", b'{"\xff": 8}', {}, "POST", 400, "JSON"),
        ("GetBytes", ('{"' + "€" * 1000 + '": 8}').encode(), {}, "POST", 400, "€€"),
        ("GetBytes", '{"session":' * 100_000, {}, "POST", 400, "'session'"),
        ("Shuffle", '{"items":' + "[" * 100_000, {}, "POST", 400, "JSON"),
        ("GetBytes", '{"size": 5000000}', {}, "POST", 400, "(max_bytes)"),
        ("GetBytes", " " * (9 * MIB), {}, "POST", 429, "larger than max (9437184 vs. 8388608)"),
        ("GetBytes", None, {}, "GET", 405, "must be POST"),
        ("getbytes", "{}", {}, "POST", 404, "one of GetBytes, Shuffle"),
        ("StreamBytes", "{}", {}, "POST", 501, "streams take gRPC"),
        ("GetBytes", "size=8", {"Content-Type": "text/plain"}, "POST", 415, "application/json"),
        (
            "GetBytes",
            gzip.compress(SEEDED, mtime=0),
            {"Content-Encoding": "gzip"},
            "POST",
            501,
            "gzip",
        ),
        ("GetBytes", SEEDED, {"Connect-Timeout-Ms": "soon"}, "POST", 400, "Connect-Timeout-Ms"),
        ("GetBytes", SEEDED, {"Origin": "null"}, "POST", 403, "web page"),
        ("GetBytes", None, {"Origin": "http://localhost"}, "OPTIONS", 403, "web page"),
        ("GetBytes", SEEDED, {"Sec-Fetch-Site": "same-origin"}, "POST", 403, "web page"),
        ("GetBytes", SEEDED, {"Cookie": "a" * 9000}, "POST", 431, "8 KiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_says_what_is_wrong(stub, rpc, body, headers, method, status, words):
    with pytest.raises(ConnectError) as refused:
        stub.post(rpc, body, headers, method)
    assert refused.value.http_status == status and words in refused.value.details()


@pytest.mark.parametrize(
    "body, headers",
    [
        (b"\xef\xbb\xbf" + SEEDED.replace(b" ", b"\r\n") + b"\r\n", {}),
        (SEEDED, {"Content-Type": "Application/JSON; charset=UTF-8"}),
        (SEEDED, {"Sec-Fetch-Mode": "cors", "Connect-Timeout-Ms": "9999999999"}),
        ([SEEDED[:1], b" " * 100_000, SEEDED[1:]], {}),
    ],
    ids=["as Windows saves it", "a type with a charset", "Node's fetch", "in chunks"],
)
def test_ways_to_send_one_request(stub, body, headers):
    assert stub.post("GetBytes", body, headers) == stub.post("GetBytes", SEEDED)


def test_a_body_in_chunks_is_limited_too(stub):
    assert "larger than max" in failure(stub.post, "GetBytes", [b" " * MIB] * 9)[1]


@pytest.mark.parametrize(
    "headers",
    [
        b"Content-Length: 2\r\nContent-Length: 3",
        b"Content-Length: 2\r\nTransfer-Encoding: chunked",
        b"Transfer-Encoding: chunked, identity",
        b"Content-Length: -2",
    ],
)
def test_a_body_whose_end_is_unclear_ends_the_connection(daemon, headers):
    head = http_head("GetInfo", 2).replace(b"Content-Length: 2", headers)
    with connect(daemon.connect_address) as client:
        client.sendall(head + b"{}" + http_request("GetInfo", b"{}"))
        replies = read_all(client)
    assert replies.startswith(b"HTTP/1.1 400") and replies.count(b"HTTP/1.1 4") == 1
    assert b"200 OK" not in replies


@pytest.mark.parametrize("address", ["connect_socket", "connect_address"])
def test_pipelined_requests_are_answered_in_order_after_a_half_close(daemon, address):
    sizes = [3, 3 * MIB, 6, 30_000] * 5
    requests = b"".join(http_request("GetBytes", b'{"size":%d}' % size) for size in sizes)
    with connect(getattr(daemon, address)) as client:
        client.sendall(requests)
        client.shutdown(1)
        replies = read_all(client).split(b"HTTP/1.1 200 OK")[1:]
    bodies = [json.loads(reply.partition(b"\r\n\r\n")[2]) for reply in replies]
    assert [len(base64.b64decode(body["data"])) for body in bodies] == sizes


def test_a_client_that_expects_it_is_told_to_continue(daemon):
    with connect(daemon.connect_address) as client:
        client.sendall(http_head("GetBytes", len(SEEDED))[:-2] + b"Expect: 100-continue\r\n\r\n")
        assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(SEEDED)
        assert read_reply(client)[0].status == 200


@pytest.mark.parametrize(
    "start", [b"POST /", http_head("Shuffle", MIB) + b"{"], ids=["head", "body"]
)
def test_a_request_that_stalls_is_ended_and_an_idle_connection_is_not(daemon, start):
    with connect(daemon.connect_address) as idle, connect(daemon.connect_address) as slow:
        idle.sendall(http_request("GetBytes", SEEDED))
        first = read_reply(idle)[1]
        slow.sendall(start)
        assert read_all(slow).startswith(b"HTTP/1.1 408")
        idle.sendall(http_request("GetBytes", SEEDED))
        assert read_reply(idle)[1] == first
    eventually(lambda: held_by_calls(daemon) == 0)


def test_a_timeout_stops_a_batch_and_is_counted():
    slow = pb.BatchRequest(draws=[{"shuffle": {"size": 1_000_000, "count": 1000}}] * 1000)
    with Daemon("--kernel=portable", connect=True) as daemon:
        post = ConnectStub(daemon.connect_address, BINARY).post
        code, _ = failure(post, "Batch", slow.SerializeToString(), {"Connect-Timeout-Ms": "1"})
        assert code == grpc.StatusCode.DEADLINE_EXCEEDED
        eventually(lambda: total(daemon, "grpc_server_handled_total", grpc_code="DeadlineExceeded"))
        assert total(daemon, "randen_generated_items_total") < 1000 * 1000


@pytest.mark.parametrize("address", ["connect_socket", "connect_address"])
def test_a_client_that_hangs_up_cancels_its_call(address):
    slow = json.dumps({"draws": [{"shuffle": {"size": 1_000_000, "count": 1000}}] * 1000})
    with Daemon("--kernel=portable", connect=True) as daemon:
        with connect(getattr(daemon, address)) as client:
            # The client must be gone before its call can finish.
            daemon.process.send_signal(signal.SIGSTOP)
            client.sendall(http_request("Batch", slow.encode()))
        daemon.process.send_signal(signal.SIGCONT)
        eventually(lambda: total(daemon, "grpc_server_handled_total"))
        assert total(daemon, "grpc_server_handled_total", grpc_code="Canceled") == 1


def test_a_grpc_client_is_told_that_this_is_http_1(daemon):
    with daemon.connect(daemon.connect_address) as channel:
        assert "http1" in failure(RandomServiceStub(channel).GetInfo, pb.GetInfoRequest())[1]


def test_a_stop_lets_a_reply_finish_and_serves_a_late_call():
    with Daemon("--shutdown_timeout=1h", connect=True) as daemon:
        with connect(daemon.connect_address) as large, connect(daemon.connect_address) as late:
            late.sendall(http_request("GetBytes", SEEDED))
            assert read_reply(late)[0].headers["Connection"] == "keep-alive"
            large.sendall(http_request("GetBytes", b'{"size": 4000000}'))
            eventually(lambda: total(daemon, "randen_generated_bytes_total") > MIB)
            daemon.process.terminate()
            time.sleep(1)
            late.sendall(http_request("GetBytes", SEEDED))
            reply, _ = read_reply(late)
            assert reply.status == 200
            assert len(base64.b64decode(json.loads(read_reply(large)[1])["data"])) == 4_000_000
        assert daemon.process.wait(60) == 0
