"""Addresses and TLS."""

import codecs
import pickle
import subprocess

import pytest
import randen

from tests.support.certificates import Authority
from tests.support.daemon import Daemon


@pytest.fixture
def place():
    return "daemon"


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def mutual(authority):
    flags = authority.issue("server").server_flags()
    with Daemon(*flags, f"--tls_client_ca={authority.cert}", tcp=True) as daemon:
        yield daemon


def connect(daemon, retry_for=120, **tls):
    return randen.Client(daemon.tcp, tls=randen.Tls(**tls), retry_for=retry_for)


def test_the_address_comes_from_the_environment(daemon, monkeypatch):
    monkeypatch.setenv("RANDEN_SERVER", daemon.address)
    assert len(randen.Client(retry_for=120).bytes(4)) == 4
    monkeypatch.delenv("RANDEN_SERVER")
    assert repr(randen.Client()) == "<randen.Client 127.0.0.1:7310>"


@pytest.mark.parametrize("address", ["", "unix:", "/run/socket", "localhost", "http://localhost:1"])
def test_bad_addresses(address):
    with pytest.raises(randen.InvalidArgumentError, match="unix:PATH or HOST:PORT"):
        randen.Client(address)


@pytest.mark.parametrize("seconds", [0, -1, float("nan")])
def test_bad_timeouts(daemon, seconds):
    for option in ("timeout", "retry_for"):
        with pytest.raises(randen.InvalidArgumentError, match=option):
            randen.Client(daemon.address, **{option: seconds})


def test_tcp(session):
    with Daemon(tcp=True) as daemon:
        client = randen.Client(daemon.tcp, retry_for=120)
        assert client.session(session.token).bytes(16) == session.bytes(16)


def test_mutual_tls(mutual, authority, session):
    me = authority.issue("client")
    client = connect(mutual, ca=authority.cert, cert=me.cert, key=me.key, server_name="localhost")
    assert client.session(session.token).bytes(3_000_000) == session.bytes(3_000_000)
    assert b"PRIVATE KEY" not in pickle.dumps(client)
    assert len(pickle.loads(pickle.dumps(client)).bytes(4)) == 4


def test_tls_failures(mutual, authority, tmp_path):
    me, stranger = authority.issue("client"), Authority(tmp_path, "stranger")
    good = {"ca": authority.cert, "cert": me.cert, "key": me.key}
    for change in ({"ca": stranger.cert}, {"server_name": "other"}, {"cert": None, "key": None}):
        with pytest.raises((randen.UnavailableError, randen.DeadlineExceededError)) as raised:
            connect(mutual, retry_for=0.5, **good | change).bytes(1)
        assert "Start a daemon" not in str(raised.value)


def test_a_renewed_certificate_is_picked_up(mutual, authority):
    me = authority.issue("renewed", days=(-2, -1))
    client = connect(mutual, ca=authority.cert, cert=me.cert, key=me.key)
    with pytest.raises(randen.DeadlineExceededError):
        client.with_timeout(0.3).bytes(1)
    authority.issue("renewed")
    assert len(client.bytes(4)) == 4


def test_pem_files_saved_on_windows(mutual, authority, tmp_path):
    me, files = authority.issue("client"), {}
    for name, path in {"ca": authority.cert, "cert": me.cert, "key": me.key}.items():
        files[name] = tmp_path / name
        files[name].write_bytes(codecs.BOM_UTF8 + path.read_bytes().strip().replace(b"\n", b"\r\n"))
    assert len(connect(mutual, **files).bytes(4)) == 4


def test_bad_tls_settings(mutual, authority, tmp_path):
    (tmp_path / "empty").touch()
    me = authority.issue("client")
    with pytest.raises(FileNotFoundError):
        connect(mutual, ca=tmp_path / "absent").bytes(1)
    with pytest.raises(randen.InvalidArgumentError, match="empty is not in PEM"):
        connect(mutual, ca=tmp_path / "empty").bytes(1)
    (tmp_path / "wide").write_text(authority.cert.read_text(), "utf-16")
    with pytest.raises(randen.InvalidArgumentError, match="wide is UTF-16"):
        connect(mutual, ca=tmp_path / "wide").bytes(1)
    with pytest.raises(randen.InvalidArgumentError, match="both cert and key"):
        randen.Tls(cert=me.cert)
    with pytest.raises(randen.InvalidArgumentError, match="not its contents"):
        randen.Tls(cert=me.cert, key=me.key.read_text())


def test_only_a_missing_daemon_is_to_be_started(mutual, tmp_path):
    with pytest.raises(randen.UnavailableError, match="Start a daemon there"):
        randen.Client(f"unix:{tmp_path}/absent", retry_for=1).bytes(1)
    with pytest.raises(randen.UnavailableError, match="needs TLS") as raised:
        randen.Client(mutual.tcp, retry_for=1).bytes(1)
    assert "Start a daemon" not in str(raised.value)


@pytest.mark.parametrize(
    "key",
    [["ed25519"], ["ec", "-pkeyopt", "ec_paramgen_curve:P-521"], ["rsa-pss"]],
    ids=lambda key: key[-1],
)
def test_a_certificate_that_grpcio_may_not_support(tmp_path, key):
    """conda-forge's grpcio can use these, and PyPI's can't."""
    cert, key_file = tmp_path / "cert", tmp_path / "key"
    command = ["openssl", "req", "-x509", "-nodes", "-subj", "/CN=localhost", "-newkey", *key]
    subprocess.run([*command, "-out", cert, "-keyout", key_file], check=True, capture_output=True)
    with Daemon(f"--tls_cert={cert}", f"--tls_key={key_file}", tcp=True) as daemon:
        try:
            assert len(connect(daemon, retry_for=2, ca=cert, server_name="localhost").bytes(1)) == 1
        except randen.UnavailableError as error:
            assert "Ed25519, P-521 or RSA-PSS" in str(error) and "Start a daemon" not in str(error)
