import re
import socket
import stat
import subprocess

import grpc
import pytest
from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.quick.server.starting import refused_start
from tests.support.daemon import KEY, KEY_ID, Daemon, free_port
from tests.support.observe import failure
from tests.support.programs import RANDEND, ROOT

INFO = pb.GetInfoRequest()
OPEN = "--allow_unauthenticated"


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--listen=", "give unix:PATH or HOST:PORT"),
        ("--listen=7310", "HOST:PORT"),
        ("--listen=127.0.0.1:70000", "65535"),
        ("--listen=:7310", "name a host"),
        ("--listen=unix:", "the path is empty"),
        ("--listen=unix:/a%20b", "as a URL"),
        ("--listen=unix:/" + "x" * 107, "108 bytes; the limit is 107"),
        ("--listen=unix:/no/such/directory/socket", "No such file"),
        ("--listen=0.0.0.0:0", "--allow_unauthenticated"),
        ("--metrics=nonsense", "--metrics=nonsense"),
        ("--socket_mode=rw", "octal"),
        ("--socket_mode=1777", "octal"),
        ("--sessions=some\nthing", "all, keyed or off"),
        ("--sessions=keyed", "it takes --keys"),
        ("--kernel=fast", "fast"),
        ("--keys=", "leave the flag out"),
        ("--tls_client_ca=", "leave the flag out"),
        ("--tls_client_ca=ca.crt", "both --tls_cert and --tls_key"),
        ("--memory=256", "at least 160M"),
        ("--memory=lots", "such as 512M"),
        ("--memory=-1G", "such as 512M"),
        ("--max_connections=0", "from 1 to"),
        ("--max_connections=10000", "more takes more --memory"),
        ("--stall_timeout=1s", "from 3s"),
        ("--callers=", "leave the flag out"),
        ("--workers=0", "1 to 64"),
        ("--loops=65", "1 to 64"),
        ("--listen_http=0.0.0.0:0", "--allow_unauthenticated"),
        ("--shutdown_timeout=-1s", "--shutdown_timeout=-1s"),
        ("--max_connection_age=1ms", "from 1s"),
        ("--no_such_flag", "no_such_flag"),
        ("serve", "unexpected argument serve"),
    ],
)
def test_a_bad_flag_stops_the_start_with_one_line(flag, cause):
    assert cause in refused_start(flag)


def test_a_bad_key_stops_the_start_and_is_not_quoted(tmp_path):
    assert "No such file" in refused_start("--keys=/no/such/directory", OPEN)
    assert "no file named `current`" in refused_start(f"--keys={tmp_path}", OPEN)
    (tmp_path / "current").write_text("hunter2")
    line = refused_start(f"--keys={tmp_path}", OPEN)
    assert "randen keygen" in line and "hunter2" not in line


@pytest.mark.parametrize("listen", ["127.0.0.1:0", "localhost:0", "unix:socket,127.0.0.1:0"])
def test_keys_are_not_served_on_a_plain_port_unasked(tmp_path, listen):
    (tmp_path / "current").write_text(KEY.hex())
    line = refused_start(f"--keys={tmp_path}", f"--listen={listen}")
    assert "--listen=unix:randend.sock" in line and OPEN in line


def test_an_open_port_is_served_when_asked_for_and_is_logged():
    with Daemon(keys={"current": KEY}, tcp=True) as daemon:
        with grpc.insecure_channel(daemon.tcp) as channel:
            assert RandomServiceStub(channel).GetInfo(INFO).current_key_id == KEY_ID
        assert "whoever reaches the port" in daemon.log()


def test_a_wrong_known_answer_stops_the_start(faulty_env, tmp_path):
    (tmp_path / "flipped-bit").touch()
    assert "self-test" in refused_start(env=faulty_env)


@pytest.mark.parametrize("size", ["2G", "2Gi", "2gib", "2048M", "2147483648"])
def test_ways_to_write_the_memory(size):
    with Daemon(f"--memory={size}") as daemon:
        assert daemon.metrics()["randen_memory_limit_bytes"] == 2 << 30


def test_version():
    printed = subprocess.check_output([RANDEND, "--version"], text=True)
    assert printed == f"randend {(ROOT / 'VERSION').read_text()}"


def test_the_manual_lists_every_flag():
    usage = subprocess.run([RANDEND, "--help"], capture_output=True, text=True).stdout
    manual = (ROOT / "docs/reference/daemon.md").read_text()
    flags = set(re.findall(r"^    --(\w+) \(", usage, re.MULTILINE)) | {"version"}
    assert flags == set(re.findall(r"^\| `--(\w+)", manual, re.MULTILINE))


def test_without_keys_it_serves_and_says_so():
    with Daemon("--kernel=portable") as daemon:
        info = daemon.stub.GetInfo(INFO)
        assert (info.kernel, info.current_key_id) == ("portable", "")
        assert daemon.stub.OpenSession(pb.OpenSessionRequest()).session.key_id == ""
        assert "no --keys" in daemon.log()


def test_port_0_is_logged_as_chosen():
    with Daemon("--listen=localhost:0") as daemon:
        address = re.search(r"serving on (127.0.0.1:\d+)", daemon.log())[1]
        listing = subprocess.check_output(["grpcurl", "-plaintext", address, "list"], text=True)
    assert "randen.v1.RandomService" in listing.split()


def test_reflection_describes_the_api_and_nothing_else(daemon):
    def grpcurl(*words):
        command = ["grpcurl", "-plaintext", "-d", "{}", f"unix://{daemon.socket}", *words]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        return done.stdout + done.stderr

    assert KEY_ID in grpcurl("randen.v1.RandomService/GetInfo")
    assert "key_id" in grpcurl("describe", "randen.v1.Session")
    assert "not found" in grpcurl("describe", "google.protobuf.FileOptions")
    assert failure(daemon.channel.unary_unary("/no/such"), b"")[0] == grpc.StatusCode.UNIMPLEMENTED


@pytest.mark.parametrize(("flags", "mode"), [([], 0o660), (["--socket_mode=600"], 0o600)])
def test_socket_mode(flags, mode):
    with Daemon(*flags) as daemon:
        assert stat.S_IMODE(daemon.socket.stat().st_mode) == mode


def test_a_second_daemon_takes_neither_socket_nor_port():
    with Daemon(tcp=True) as first:
        by_name = first.tcp.replace("127.0.0.1", "localhost")
        assert "another randend" in refused_start(f"--listen={first.address}")
        for flag in (f"--listen={first.tcp}", f"--listen={by_name}", f"--metrics={first.http}"):
            assert "already in use" in refused_start(flag)
        assert first.stub.GetInfo(INFO).version


def test_a_path_that_is_not_ours_is_left_alone():
    with Daemon() as daemon, socket.socket(socket.AF_UNIX) as other:
        file, foreign = daemon.directory / "file", daemon.directory / "foreign"
        file.write_text("precious")
        other.bind(str(foreign))
        other.listen()
        assert "not a socket" in refused_start(f"--listen=unix:{file}")
        assert "another program" in refused_start(f"--listen=unix:{foreign}")
        assert file.read_text() == "precious" and foreign.is_socket()


def test_replicas_and_restarts_agree_on_sessions_and_share_no_fresh_output():
    fresh, keyed = [], set()

    def draw(daemon):
        for request in [{}, {"key_grade": True}] * 20:
            request = pb.GetBytesRequest(size=16, **request)
            fresh.append(daemon.stub.GetBytes(request, wait_for_ready=True).data)
        request = pb.GetBytesRequest(size=16, session={"seed": "s", "key_id": KEY_ID})
        keyed.add(daemon.stub.GetBytes(request).data)

    with Daemon(keys={"current": KEY}) as one, Daemon(keys={"current": KEY}) as two:
        draw(one)
        draw(two)
        two.kill()
        two.start()
        two.stub.GetInfo.future(INFO).exception()
        draw(two)
    assert len(set(fresh)) == len(fresh) and len(keyed) == 1


@pytest.mark.parametrize(("policy", "allowed"), [("keyed", {"fresh", "keyed"}), ("off", {"fresh"})])
def test_session_policy(policy, allowed):
    sessions = {
        "fresh": None,
        "seeded": pb.Session(seed="s"),
        "keyed": pb.Session(seed="s", key_id=KEY_ID),
        "exported": pb.Session(exported=bytes(32)),
    }
    denied = grpc.StatusCode.PERMISSION_DENIED
    with Daemon(f"--sessions={policy}", keys={"current": KEY}) as daemon:
        for kind, session in sessions.items():
            single = pb.GetBytesRequest(session=session, size=1)
            (result,) = daemon.stub.Batch(pb.BatchRequest(draws=[{"get_bytes": single}])).results
            stream = daemon.stub.StreamBytes(pb.StreamBytesRequest(session=session, size=1))
            if kind in allowed:
                assert result.get_bytes.data and daemon.stub.GetBytes(single).data and list(stream)
            else:
                assert result.error.code == denied.value[0]
                assert (
                    failure(daemon.stub.GetBytes, single)[0] == failure(list, stream)[0] == denied
                )
        assert failure(daemon.stub.OpenSession, pb.OpenSessionRequest(seed_only=True))[0] == denied


@pytest.mark.parametrize("slip", ["{}", "--keys={}", "--listen={}", "--sessions={}"])
def test_a_key_in_the_wrong_place_is_not_quoted(slip):
    message = refused_start(slip.format(KEY.hex()), OPEN)
    assert "not shown" in message and KEY.hex() not in message


def test_a_key_of_zeros_is_refused(tmp_path):
    (tmp_path / "current").write_bytes(bytes(32))
    assert "current is all zeros" in refused_start(f"--keys={tmp_path}", OPEN)


def test_it_serves_on_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with Daemon() as daemon:
        address = f"[::1]:{free_port()}"
        with Daemon(f"--listen={address}"), grpc.insecure_channel(address) as channel:
            assert RandomServiceStub(channel).GetInfo(INFO) == daemon.stub.GetInfo(INFO)
