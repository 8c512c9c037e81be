import shutil
import ssl
import time
from contextlib import ExitStack, suppress

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.soak.abuses import ENDLESS, http_request
from tests.long.soak.raw_client import RawClient, connect
from tests.quick.server.starting import refused_start
from tests.support.certificates import Authority
from tests.support.daemon import Daemon
from tests.support.observe import MIB, eventually, failure, total

EXPIRY = "randen_tls_certificate_expiry_timestamp_seconds"
# In days. Long enough to start and connect on a busy machine.
SOON = (-1, 6 / 86_400)


@pytest.fixture
def ca(tmp_path):
    return Authority(tmp_path)


def gets_in(channel):
    with channel:
        call = RandomServiceStub(channel).GetInfo.future(pb.GetInfoRequest(), timeout=60)
        assert call.code() in (grpc.StatusCode.OK, grpc.StatusCode.UNAVAILABLE)
        return call.code() == grpc.StatusCode.OK


def test_tls_covers_tcp_and_leaves_the_socket_plain(ca):
    server = ca.issue("server")
    with Daemon(*server.server_flags(), tcp=True) as daemon:
        assert gets_in(ca.channel(daemon.tcp))
        assert not gets_in(grpc.insecure_channel(daemon.tcp))
        assert gets_in(grpc.insecure_channel(daemon.address))
        assert total(daemon, EXPIRY) == server.expiry.timestamp()


def test_mutual_tls_admits_only_the_authoritys_clients(ca, tmp_path):
    stranger = Authority(tmp_path, "other").issue("stranger")
    with Daemon(*ca.issue("server").server_flags(), f"--tls_client_ca={ca.cert}", tcp=True) as d:
        assert gets_in(ca.channel(d.tcp, ca.issue("client")))
        for client in (None, stranger, ca.issue("expired", days=(-2, -1))):
            assert not gets_in(ca.channel(d.tcp, client))
        assert total(d, "randen_connections_refused_total", reason="handshake") >= 3
        assert "address=127.0.0.1" in d.log() and "certificate has expired" in d.log()


def test_an_intermediate_can_be_trusted_without_its_siblings(ca, tmp_path):
    ours, sibling = (Authority(tmp_path, name, parent=ca) for name in ("ours", "sibling"))
    clients = [ours.issue("friend"), sibling.issue("stranger")]
    for client, issuer in zip(clients, (ours, sibling), strict=True):
        client.cert.write_bytes(client.cert.read_bytes() + issuer.cert.read_bytes())
    for trusted, admitted in [(ours, [True, False]), (ca, [True, True])]:
        flags = [*ca.issue("server").server_flags(), f"--tls_client_ca={trusted.cert}"]
        with Daemon(*flags, tcp=True) as daemon:
            assert [gets_in(ca.channel(daemon.tcp, client)) for client in clients] == admitted


def test_strangers_cannot_push_idle_clients_out(ca):
    flags = [*ca.issue("server").server_flags(), f"--tls_client_ca={ca.cert}"]
    with Daemon(*flags, "--max_connections=8", tcp=True) as daemon, ExitStack() as stack:
        tls = ca.context(ca.issue("client"))
        clients = [stack.enter_context(RawClient(daemon.tcp, tls)) for _ in range(4)]
        while total(daemon, "randen_connections_closed_total", reason="idle") < 4:
            stack.enter_context(connect(daemon.tcp)).sendall(b"\x16")
            time.sleep(0.05)
        assert all(client.draw() for client in clients)


def test_large_messages_cross_tls_unchanged(ca):
    items = [bytes([i]) * 30_000 for i in range(100)]
    shuffle = pb.ShuffleRequest(session={"seed": "s"}, items=items)
    stream = pb.StreamBytesRequest(session={"seed": "s"}, size=20 * MIB)
    with Daemon(*ca.issue("server").server_flags(), tcp=True) as d, ca.channel(d.tcp) as channel:
        secure = RandomServiceStub(channel)
        assert secure.Shuffle(shuffle) == d.stub.Shuffle(shuffle)
        assert list(secure.StreamBytes(stream)) == list(d.stub.StreamBytes(stream))


def test_tls_1_2_is_served_only_with_forward_secrecy_and_aead(ca):
    context = ca.context(ca.issue("client"))
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    with Daemon(*ca.issue("server").server_flags(), tcp=True) as daemon:
        with RawClient(daemon.tcp, context) as client:
            assert client.draw()
        context.set_ciphers("ECDHE-ECDSA-AES128-SHA256")
        with pytest.raises(ssl.SSLError):
            RawClient(daemon.tcp, context)


def test_open_streams_end_with_their_certificate_or_its_authority(ca, tmp_path):
    leaving, trusted = Authority(tmp_path, "leaving"), tmp_path / "clients.crt"
    trusted.write_bytes(ca.cert.read_bytes() + leaving.cert.read_bytes())
    with Daemon(*ca.issue("server").server_flags(), f"--tls_client_ca={trusted}", tcp=True) as d:
        clients = [ca.issue("stays"), leaving.issue("orphan"), ca.issue("expires", days=SOON)]
        channels = [ca.channel(d.tcp, client) for client in clients]
        stays, *ending = streams = [RandomServiceStub(c).StreamBytes(ENDLESS) for c in channels]
        assert all(next(stream).data for stream in streams)
        (tmp_path / "server.key").write_text("a fault here must not hold up the change")
        shutil.copy(ca.cert, trusted)
        eventually(lambda: total(d, "randen_connections_closed_total", reason="revoked") == 2)
        for stream in ending:
            assert failure(all, stream)[0] == grpc.StatusCode.UNAVAILABLE
        assert all(next(stays).data for _ in range(200))
        assert [gets_in(channel) for channel in channels] == [True, False, False]
        assert "authority was removed" in d.log() and "certificate has expired" in d.log()


def test_a_handshake_that_outlasts_its_authority_gets_no_call(ca, tmp_path):
    leaving = Authority(tmp_path, "leaving")
    trusted = shutil.copy(leaving.cert, tmp_path / "clients.crt")
    tls = ca.context(leaving.issue("orphan"), "http/1.1")
    flags = [*ca.issue("server").server_flags(), f"--tls_client_ca={trusted}"]
    with Daemon(*flags, connect=True) as daemon, connect(daemon.connect_address) as early:
        eventually(lambda: total(daemon, "randen_connections") == 1)
        shutil.copy(ca.cert, trusted)
        eventually(lambda: "get the changed TLS files" in daemon.log())
        with tls.wrap_socket(early, server_hostname="localhost") as late, suppress(ConnectionError):
            late.sendall(http_request("GetBytes", b'{"size": 8}'))
            # The daemon may close the connection before it has refused the call.
            assert late.recv(12) in (b"HTTP/1.1 401", b"")


def test_it_is_unready_while_its_certificate_or_every_authority_has_expired(ca, tmp_path):
    server = ca.issue("server", days=SOON)
    clients = Authority(tmp_path, "clients", days=SOON)
    with Daemon(*server.server_flags(), f"--tls_client_ca={clients.cert}", tcp=True) as daemon:
        eventually(lambda: "server.crt: it expired" in daemon.page("/readyz")[1])
        ca.issue("server")
        Authority(tmp_path, "clients")
        eventually(lambda: daemon.page("/readyz")[0] == 200)
        Authority(tmp_path, "clients", days=SOON)
        eventually(lambda: "its last authority expired" in daemon.page("/readyz")[1])
        assert daemon.page("/readyz")[0] == 503 and daemon.page("/healthz")[0] == 200
        assert "no TLS client can connect" in daemon.log()
        check = daemon.channel.unary_unary("/grpc.health.v1.Health/Check")
        eventually(lambda: check(b"") == b"\x08\x02")


def test_files_are_reloaded_and_bad_ones_are_not(ca, tmp_path):
    old_client, server = ca.issue("client"), ca.issue("server")
    client_ca = shutil.copy(ca.cert, tmp_path / "clients.crt")
    with Daemon(*server.server_flags(), f"--tls_client_ca={client_ca}", tcp=True) as daemon:
        server.key.write_bytes(old_client.key.read_bytes())
        eventually(lambda: total(daemon, "randen_tls_reload_failing") == 1)
        assert gets_in(ca.channel(daemon.tcp, old_client))
        assert "it is not the key" in daemon.log()

        new_ca = Authority(tmp_path, "new")
        shutil.copy(new_ca.cert, client_ca)
        renewed = new_ca.issue("server", days=(-1, 90))
        eventually(lambda: total(daemon, EXPIRY) == renewed.expiry.timestamp())
        eventually(lambda: total(daemon, "randen_tls_reload_failing") == 0)
        new_client = new_ca.issue("new-client")
        eventually(lambda: gets_in(new_ca.channel(daemon.tcp, new_client)))
        assert not gets_in(new_ca.channel(daemon.tcp, old_client))


def test_files_as_windows_saves_them(ca):
    server = ca.issue("server")
    for file in (server.cert, server.key):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().rstrip().replace(b"\n", b"\r\n"))
    with Daemon(*server.server_flags(), tcp=True) as daemon:
        assert gets_in(ca.channel(daemon.tcp))


def test_only_what_was_checked_is_served(ca):
    server, stale = ca.issue("server"), ca.issue("stale")
    server.cert.write_bytes(stale.key.read_bytes() + server.cert.read_bytes())
    server.key.write_bytes(stale.cert.read_bytes() + server.key.read_bytes())
    with Daemon(*server.server_flags(), tcp=True) as daemon:
        assert gets_in(ca.channel(daemon.tcp))


def test_bad_files_stop_the_start(ca, tmp_path):
    good, other = ca.issue("server"), ca.issue("other")
    (tmp_path / "empty").touch()
    (tmp_path / "cut").write_bytes(ca.cert.read_bytes() + ca.cert.read_bytes()[:200])
    (tmp_path / "locked").write_bytes(
        serialization.load_pem_private_key(good.key.read_bytes(), None).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.BestAvailableEncryption(b"password"),
        )
    )
    for flags, cause in [
        ([f"--tls_cert={tmp_path}/missing"], "No such file"),
        ([f"--tls_cert={good.key}"], "no PEM certificate"),
        ([f"--tls_key={good.key.read_text()}"], "PEM text, not shown"),
        ([f"--tls_key={other.key}"], "not the key of"),
        ([f"--tls_key={tmp_path}/locked"], "with a password"),
        ([f"--tls_client_ca={tmp_path}/empty"], "no PEM certificate"),
        ([f"--tls_client_ca={tmp_path}/cut"], "certificate 2 is damaged"),
        (ca.issue("expired", days=(-2, -1)).server_flags(), "it expired at"),
        (ca.issue("early", days=(1, 2)).server_flags(), "not valid before"),
        ([f"--tls_client_ca={Authority(tmp_path, 'old', (-2, -1)).cert}"], "authority expired"),
        (["--listen=unix:socket"], "TLS is for TCP"),
        (["--listen=0.0.0.0:0"], "require client certificates"),
        ([f"--keys={tmp_path}"], "every user of this machine could draw"),
    ]:
        assert cause in refused_start(*good.server_flags(), *flags)


def test_what_allows_an_address_beyond_loopback(ca):
    # The missing keys stop the start after the address is accepted, and before it is listened on.
    mutual = [*ca.issue("server").server_flags(), f"--tls_client_ca={ca.cert}"]
    for flags in (mutual, ["--allow_unauthenticated"]):
        assert "key directory" in refused_start("--listen=0.0.0.0:0", "--keys=/missing", *flags)


def test_authorities_of_one_name_and_two_key_types_drop_nobody(ca, tmp_path):
    keys = {"old": rsa.generate_private_key(65537, 2048), "new": None}
    pair = [Authority(tmp_path, name, key=key, subject="clients") for name, key in keys.items()]
    bundle = tmp_path / "bundle"
    bundle.write_bytes(b"".join(one.cert.read_bytes() for one in pair))
    flags = [*ca.issue("server").server_flags(), f"--tls_client_ca={bundle}", "--loops=1"]
    with Daemon(*flags, tcp=True) as daemon, ExitStack() as stack:
        contexts = [ca.context(one.issue(f"client{i}")) for i, one in enumerate(pair)]
        clients = [stack.enter_context(RawClient(daemon.tcp, tls)) for tls in contexts]
        # Each second the daemon compares the authorities' keys.
        for _ in range(30):
            assert all(client.draw() for client in clients)
            time.sleep(0.1)


@pytest.mark.parametrize("kept", [1, 10, 27, 28, 200, -10])
def test_authorities_that_are_cut_short_are_not_taken(ca, tmp_path, kept):
    bundle = tmp_path / "bundle"
    bundle.write_bytes(ca.cert.read_bytes() + Authority(tmp_path, "two").cert.read_bytes()[:kept])
    flags = [*ca.issue("server").server_flags(), f"--tls_client_ca={bundle}"]
    assert "certificate 2 is damaged" in refused_start("--listen=127.0.0.1:0", *flags)


def test_a_certificate_with_a_spiffe_id_must_be_a_valid_svid(ca):
    spiffe, other = map(x509.UniformResourceIdentifier, ["spiffe://corp/a", "https://corp/a"])
    is_ca = [x509.BasicConstraints(ca=True, path_length=None)]
    with Daemon(*ca.issue("server").server_flags(), f"--tls_client_ca={ca.cert}", tcp=True) as d:
        assert gets_in(ca.channel(d.tcp, ca.issue("good", names=[spiffe, x509.DNSName("a")])))
        assert gets_in(ca.channel(d.tcp, ca.issue("no-svid", names=[other], extensions=is_ca)))
        for names, extensions, cause in [
            ([spiffe, other], [], "no other URI"),
            ([spiffe], is_ca, "CA:TRUE"),
        ]:
            with ca.channel(d.tcp, ca.issue("bad", names=names, extensions=extensions)) as channel:
                code, message = failure(RandomServiceStub(channel).GetInfo, pb.GetInfoRequest())
            assert code == grpc.StatusCode.UNAUTHENTICATED and cause in message and cause in d.log()
