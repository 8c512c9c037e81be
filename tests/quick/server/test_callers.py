"""Who may call, with which keys, and how much."""

import json
import os
import re
import signal
import time
from contextlib import ExitStack, contextmanager

import grpc
import pytest
from cryptography import x509
from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.soak import abuses
from tests.long.soak.fairness import assign
from tests.quick.server.starting import refused_start
from tests.support.certificates import Authority
from tests.support.connect import JSON, ConnectStub
from tests.support.daemon import KEY, KEY_ID, Daemon
from tests.support.model.keys import key_id
from tests.support.model.session_token import token
from tests.support.observe import MIB, eventually, failure, pushback_seconds, total
from tests.support.programs import randen

Code = grpc.StatusCode
INFO, SMALL = pb.GetInfoRequest(), pb.GetBytesRequest(size=32)
OTHER_KEY = bytes(range(1, 33))
METHODS = [method.name for method in pb.DESCRIPTOR.services_by_name["RandomService"].methods]


def entry(name, **fields):
    return {"name": name, "identities": [f"spiffe://corp/{name}"], **fields}


class Teams:
    """A daemon on mutual TLS, with its callers file."""

    def __init__(self, directory, stack):
        self.directory, self._stack = directory, stack
        self.ca = Authority(directory)
        self.file = directory / "callers.json"

    def start(self, callers, keys, *flags):
        for name, key in keys.items():
            (self.directory / "keys" / name).mkdir(parents=True)
            (self.directory / "keys" / name / "current").write_text(key.hex())
        self.write(callers)
        flags = [*flags, f"--callers={self.file}", f"--tls_client_ca={self.ca.cert}"]
        flags += [f"--keys={self.directory}/keys"] if keys else []
        flags += self.ca.issue("server").server_flags()
        self.daemon = self._stack.enter_context(Daemon(*flags, tcp=True, connect=True))
        return self.daemon

    def write(self, callers):
        (self.directory / "next").write_text(json.dumps({"callers": callers}))
        (self.directory / "next").rename(self.file)

    def channel(self, name, *names):
        names = names or [x509.UniformResourceIdentifier(f"spiffe://corp/{name}")]
        channel = self.ca.channel(self.daemon.tcp, self.ca.issue(name, names=names))
        return self._stack.enter_context(channel)

    def stub(self, name, *names):
        return RandomServiceStub(self.channel(name, *names))

    def http_stub(self, name):
        uri = x509.UniformResourceIdentifier(f"spiffe://corp/{name}")
        tls = self.ca.context(self.ca.issue(name, names=[uri]), "http/1.1")
        return ConnectStub(self.daemon.connect_address, tls=tls, streams=self.stub(name))


@contextmanager
def teams_in(directory):
    with ExitStack() as stack:
        yield Teams(directory, stack)


@pytest.fixture
def teams(tmp_path):
    with teams_in(tmp_path) as made:
        yield made


@pytest.fixture(scope="module", params=["stub", "http_stub"])
def clients(request, tmp_path_factory):
    """A stub for each kind of client. The revoked one has drawn with the owner's key before."""
    with teams_in(tmp_path_factory.mktemp("teams")) as teams:
        callers = [entry(name, keys=name) for name in ("owner", "other", "revoked")]
        teams.start(callers, {"owner": KEY, "other": OTHER_KEY, "revoked": KEY})
        stub_of = getattr(teams, request.param)
        stubs = {name: stub_of(name) for name in ("owner", "other", "unnamed", "revoked")}
        assert attempt(stubs["revoked"], "GetBytes", {"seed": "s", "key_id": KEY_ID})[0] == Code.OK
        teams.write(callers[:2])
        eventually(lambda: attempt(stubs["revoked"], "GetInfo", None)[0] == Code.UNAUTHENTICATED)
        yield stubs


def attempt(stub, method, session):
    """The code of the call, or of a batch's draw, and its message or else its reply as text."""
    draw = {"get_bytes": {"session": session, "size": 8}}
    fields = {
        "GetBytes": {"session": session, "size": 8},
        "StreamBytes": {"session": session, "size": 8},
        "Shuffle": {"session": session, "size": 8},
        "Sample": {"session": session, "population": 8, "count": 1},
        "GetNumbers": {"session": session, "uniform": {}},
        "GetTokens": {"session": session, "uuid": {}},
        "Permute": {"session": session, "size": 8, "count": 1},
        "Assign": {"session": session, "units": ["u"], "arms": [{"name": "a", "weight": 1}]},
        "Batch": {"draws": [draw]},
        "StreamDraw": {"draw": draw},
        "OpenSession": {},
        "GetInfo": {},
    }[method]
    try:
        reply = getattr(stub, method)(getattr(pb, f"{method}Request")(**fields), timeout=60)
        reply = list(reply) if method.startswith("Stream") else reply
    except grpc.RpcError as error:
        # The daemon closes a refused client's connection, which may cut a call off.
        if error.code() != Code.UNAVAILABLE:
            return error.code(), error.details()
        reply = None
    if reply is None:
        time.sleep(0.1)
        return attempt(stub, method, session)
    if method == "Batch" and (error := reply.results[0].error).code:
        return next(code for code in Code if code.value[0] == error.code), error.message
    return Code.OK, str(reply)


@pytest.mark.parametrize("form", ["key_id", "token"])
@pytest.mark.parametrize("method", METHODS)
def test_every_rpc_as_every_kind_of_client(clients, method, form):
    def answer(client, key=KEY_ID):
        by_id = {"seed": "s", "key_id": key}
        by_token = {"token": token({"seed": "s", "keyId": key})}
        code, text = attempt(clients[client], method, by_id if form == "key_id" else by_token)
        return code, text.replace(key, "KEY")

    assert answer("owner")[0] == Code.OK
    assert answer("unnamed")[0] == answer("revoked")[0] == Code.UNAUTHENTICATED
    assert "KEY" not in answer("unnamed")[1] + answer("revoked")[1]
    code, text = answer("other")
    if method in ("OpenSession", "GetInfo"):
        assert "KEY" in answer("owner")[1] and "KEY" not in text and key_id(OTHER_KEY) in text
    else:
        assert code == Code.FAILED_PRECONDITION
        assert (code, text) == answer("other", key="0123456789abcdef")


def test_a_stranger_may_check_health_and_nothing_else(teams):
    daemon = teams.start([entry("a")], {})
    stranger = teams.channel("stranger", x509.DNSName("b\nforged line"))
    assert stranger.unary_unary("/grpc.health.v1.Health/Check")(b"") == b"\x08\x01"
    for call in [
        lambda: list(stranger.stream_stream(abuses.REFLECTION)(iter([b"\x3a\x00"]))),
        lambda: abuses.raw_call(stranger, "Shuffle")(bytes(MIB)),
        lambda: daemon.stub.GetInfo(INFO),
    ]:
        eventually(lambda call=call: failure(call)[0] == Code.UNAUTHENTICATED)
    assert total(daemon, "randen_access_refusals_total") >= 3
    assert re.search(r"access refused identity=.dns:b\\nforged line", daemon.log())
    assert f"identity=socket:{daemon.socket}" in daemon.log()
    assert "forged" not in daemon.get("/metrics")


def test_what_names_a_caller(teams):
    teams.start([entry("a"), {"name": "b", "identities": ["dns:b.corp"]}], {})
    a, b = x509.UniformResourceIdentifier("spiffe://corp/a"), x509.DNSName("B.corp")
    assert teams.stub("x", x509.DNSName("unlisted"), a).GetInfo(INFO).caller == "a"
    assert teams.stub("y", b).GetInfo(INFO).caller == "b"
    for names in [
        (a, b),
        (x509.DNSName("b.corp\0.evil"),),
        (x509.DNSName("*.corp"),),
        # An authority that is forbidden to sign b.corp can still sign this.
        (x509.DNSName("b.corp."),),
        (x509.UniformResourceIdentifier("dns:b.corp"),),
        (x509.RFC822Name("b.corp"),),
    ]:
        assert failure(teams.stub("b.corp", *names).GetInfo, INFO)[0] == Code.UNAUTHENTICATED


def test_each_socket_is_a_caller_with_its_own_policy(teams):
    with Daemon() as home:
        paths = {name: home.directory / name for name in ("all", "off")}
        teams.write(
            [{"name": n, "identities": [f"socket:{p}"], "sessions": n} for n, p in paths.items()]
        )
        listen = ",".join(f"unix:{path}" for path in paths.values())
        with Daemon(f"--callers={teams.file}", f"--listen={listen}") as daemon:
            for name, code in [("all", Code.OK), ("off", Code.PERMISSION_DENIED)]:
                with daemon.connect(f"unix:{paths[name]}") as channel:
                    stub = RandomServiceStub(channel)
                    assert stub.GetInfo(INFO).caller == name
                    assert attempt(stub, "GetBytes", {"seed": "s"})[0] == code
    assert "only a client certificate" in refused_start(f"--callers={teams.file}")


@pytest.mark.parametrize("change", ["removed", "renamed identity", "policy"])
def test_an_open_stream_loses_access_and_others_keep_it(teams, change):
    daemon = teams.start([entry("stays"), entry("goes")], {})
    request = pb.StreamBytesRequest(session={"seed": "s"}, unbounded=True)
    stubs = [teams.stub("stays"), teams.stub("goes")]
    stays, goes = streams = [stub.StreamBytes(request) for stub in stubs]
    assert all(next(stream).data for stream in streams)
    changed = {
        "removed": [],
        "renamed identity": [entry("goes") | {"identities": ["dns:elsewhere"]}],
        "policy": [entry("goes", sessions="off")],
    }
    teams.write([entry("stays"), *changed[change]])
    eventually(lambda: total(daemon, "randen_connections_closed_total", reason="revoked") == 1)
    assert failure(all, goes)[0] in (Code.UNAVAILABLE, Code.INTERNAL)
    refusal = Code.PERMISSION_DENIED if change == "policy" else Code.UNAUTHENTICATED
    assert attempt(stubs[1], "GetBytes", {"seed": "s"})[0] == refusal
    assert "access ended caller=goes identity=spiffe://corp/goes" in daemon.log()
    assert all(next(stays).data for _ in range(200))


def test_a_name_that_passes_to_another_team_gives_the_old_one_no_new_keys(teams):
    teams.start([entry("a", keys="old")], {"old": KEY, "new": OTHER_KEY})
    old, seen = teams.stub("a"), set()
    assert old.GetInfo(INFO).key_ids == [KEY_ID]
    teams.write([{"name": "a", "identities": ["dns:new"], "keys": "new"}])

    def is_turned_out():
        call = old.GetInfo.future(INFO)
        seen.update([] if call.exception() else call.result().key_ids)
        return call.code() == Code.UNAUTHENTICATED

    eventually(is_turned_out)
    assert seen <= {KEY_ID}
    assert teams.stub("new", x509.DNSName("new")).GetInfo(INFO).key_ids == [key_id(OTHER_KEY)]


def test_bad_files_hold_up_nobody_else(teams):
    daemon = teams.start([entry("a", keys="a"), entry("b", keys="b")], {"a": KEY, "b": OTHER_KEY})
    a, b, new = teams.stub("a"), teams.stub("b"), os.urandom(32)
    teams.file.write_text('{"callers": [{"nmae": "a"}]}')
    (teams.directory / "keys/a/stray").write_text("not a key")
    (teams.directory / "keys/b/current").write_text(new.hex())
    eventually(lambda: b.GetInfo(INFO).current_key_id == key_id(new))
    eventually(lambda: total(daemon, "randen_caller_keys_failing", caller="a") == 1)
    assert a.GetInfo(INFO).key_ids == [KEY_ID]
    assert total(daemon, "randen_callers_reload_failing") == 1
    assert total(daemon, "randen_caller_keys_failing", caller="b") == 0
    assert "nmae" in refused_start(f"--callers={teams.file}", f"--listen={daemon.address}2")


def test_use_is_counted_and_logged_by_caller(teams):
    daemon = teams.start([entry("a", keys="a"), entry("b")], {"a": KEY})
    session = pb.Session(seed="private-seed", key_id=KEY_ID, path=["private-path"])
    a = teams.stub("a")
    for _ in range(3):
        a.Shuffle(pb.ShuffleRequest(session=session, size=10_000))
    assert total(daemon, "randen_caller_calls_total", caller="a") == 3
    assert total(daemon, "randen_caller_work_total", caller="a") >= 30_000
    assert total(daemon, "randen_caller_connections", caller="a") == 1
    assert total(daemon, "randen_key_last_used_timestamp_seconds", caller="a", key_id=KEY_ID) > 0
    for name in ("calls_total", "work_total", "connections"):
        assert total(daemon, f"randen_caller_{name}", caller="b") == 0
    assert daemon.log().count(f"first use of a key caller=a key_id={KEY_ID}") == 1
    assert "private-" not in daemon.log() + daemon.get("/metrics")


def test_the_quota_on_connections(teams):
    daemon = teams.start([entry("a", max_connections=1), entry("b")], {})
    first, second = teams.channel("a"), teams.stub("a")
    assert RandomServiceStub(first).GetInfo(INFO)
    error = second.GetInfo.future(INFO).exception()
    assert error.code() == Code.RESOURCE_EXHAUSTED and error.details().endswith("(max_connections)")
    assert pushback_seconds(error) > 0 and teams.stub("b").GetInfo(INFO)
    assert total(daemon, "randen_caller_refusals_total", caller="a", reason="max_connections") == 1
    first.close()
    eventually(lambda: not second.GetInfo.future(INFO).exception())


def test_the_quota_on_work_covers_all_of_a_callers_connections(teams):
    daemon = teams.start([entry("a", work_per_second=1000), entry("b")], {})
    assert teams.stub("a").Shuffle(pb.ShuffleRequest(size=1_000_000)).indices
    other_connection = teams.stub("a")
    error = other_connection.GetBytes.future(SMALL).exception()
    assert error.code() == Code.RESOURCE_EXHAUSTED and error.details().endswith("(work_per_second)")
    assert 900 < pushback_seconds(error) < 1010
    assert failure(list, other_connection.StreamBytes(abuses.ENDLESS))[0] == error.code()
    assert total(daemon, "randen_caller_refusals_total", caller="a", reason="work_per_second") == 2
    assert teams.stub("b").GetBytes(SMALL).data

    teams.write([entry("a"), entry("b")])
    eventually(lambda: not other_connection.GetBytes.future(SMALL).exception())


@pytest.mark.parametrize(
    "method, fields, code",
    [
        ("Shuffle", {"items": [b"item"] * 100_000, "count": 1}, Code.OK),
        ("Shuffle", {"items": [b"item"] * 100_000, "size": 1}, Code.INVALID_ARGUMENT),
        ("Sample", {"items": [bytes(15_000)], "count": 250, "with_replacement": True}, Code.OK),
        ("Batch", {"draws": [{}] * 8000}, Code.OK),
    ],
    ids=["large request", "large bad request", "large items", "bad draws"],
)
def test_a_call_that_draws_little_still_pays_for_what_it_costs(teams, method, fields, code):
    teams.start([entry("a", work_per_second=1000)], {})
    stub = teams.stub("a")
    assert getattr(stub, method).future(getattr(pb, f"{method}Request")(**fields)).code() == code
    assert pushback_seconds(stub.GetInfo.future(INFO).exception()) > 100


def test_a_stream_is_slowed_to_the_quota_and_our_client_waits_its_time(teams):
    with Daemon() as home:
        path = home.directory / "slow"
        teams.write([{"name": "a", "identities": [f"socket:{path}"], "work_per_second": MIB // 16}])
        with Daemon(f"--callers={teams.file}", f"--listen=unix:{path}") as daemon:
            with daemon.connect(f"unix:{path}") as channel:
                stub, began = RandomServiceStub(channel), time.monotonic()
                assert list(stub.StreamBytes(pb.StreamBytesRequest(size=3 * MIB)))
                assert time.monotonic() - began > 1
                abuses.insist(lambda: stub.GetBytes(pb.GetBytesRequest(size=2 * MIB)))
            refused = total(daemon, "randen_caller_refusals_total")
            assert len(randen("--server", f"unix:{path}", "bytes", 16).stdout) == 16
            assert total(daemon, "randen_caller_refusals_total") <= refused + 1


@pytest.mark.parametrize("abuse", [abuses.stalled_streams, abuses.pipelined_calls])
def test_a_hung_client_leaves_room_for_the_rest_of_its_team(teams, abuse):
    daemon = teams.start([], {})
    teams.write([{"name": "a", "identities": [f"socket:{daemon.socket}", "spiffe://corp/a"]}])
    eventually(lambda: "a caller was added" in daemon.log())
    mate = teams.stub("a")
    with abuse(daemon):
        assert list(mate.StreamBytes(pb.StreamBytesRequest(size=MIB)))
        assert mate.GetBytes(pb.GetBytesRequest(size=MIB)).data


def test_more_connections_gain_a_caller_no_more_of_the_workers(teams):
    daemon = teams.start([entry("many"), entry("one")], {}, "--workers=1")
    stubs = {"many": [teams.stub("many") for _ in range(8)], "one": [teams.stub("one")] * 8}
    assert all(stub.GetInfo(INFO) for stub in stubs["many"] + stubs["one"])
    costly, calls = assign(2000, 256), []
    assert all(stubs[name][0].Assign(costly).indices for name in stubs)

    def drawn():
        """By the daemon's own count, since a busy client sees replies late and out of order."""
        metrics = daemon.metrics()
        return [metrics[f'randen_caller_work_total{{caller="{name}"}}'] for name in stubs]

    each = drawn()[0]
    # Both callers have all their calls under way before the daemon draws any.
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        for turn in range(200):
            calls += [stubs[name][turn % 8].Assign.future(costly) for name in stubs]
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    many, one = eventually(lambda: (work := drawn())[0] > 100 * each and work)
    # Shared by connection, it would be an eighth as much.
    assert one > many / 2
    assert not total(daemon, "randen_caller_refusals_total")


def test_an_open_http_connection_shares_the_quota_and_loses_access(teams):
    daemon = teams.start([entry("a", work_per_second=1000)], {})
    assert teams.stub("a").Shuffle(pb.ShuffleRequest(size=1_000_000)).indices
    connection = teams.http_stub("a").connect()
    connection.request("POST", "/randen.v1.RandomService/GetInfo", "{}", {"Content-Type": JSON})
    reply = connection.getresponse()
    assert reply.status == 429 and b"(work_per_second)" in reply.read()
    assert 900 < int(reply.headers["Retry-After"]) < 1010
    teams.write([])
    assert connection.sock.recv(1) == b""
    connection.close()
    eventually(lambda: total(daemon, "randen_connections_closed_total", reason="revoked") == 2)
    eventually(lambda: 'caller="a"' not in daemon.get("/metrics"))
