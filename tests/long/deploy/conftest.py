import os
import tempfile
from pathlib import Path

import grpc
import pytest

from tests.long.deploy.image import Image
from tests.support.certificates import Authority


@pytest.fixture(scope="session", autouse=True)
def isolated():
    if any(line.strip() for line in Path("/proc/net/route").read_text().splitlines()[1:]):
        pytest.exit("run ./dev check-deploy: these tests need a network with only loopback")
    # Containers run as other users, who must be able to read what the tests lay out.
    os.umask(0o022)


@pytest.fixture(scope="session")
def image():
    with tempfile.TemporaryDirectory(prefix="randend-") as directory:
        os.chmod(directory, 0o755)
        yield Image(Path(directory))


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="session")
def other_authority(tmp_path_factory):
    """It is the ca.crt of the server's own Secret, and must admit nobody."""
    return Authority(tmp_path_factory.mktemp("other"), "other")


@pytest.fixture(scope="session")
def caller(authority):
    return authority.issue("caller")


@pytest.fixture(scope="session")
def tls_secret(authority, other_authority):
    """The chart's Secrets. The server's certificate has ten days of ninety left."""
    identity = authority.issue("server", days=(-80, 10))
    files = {"tls.crt": identity.cert, "tls.key": identity.key, "ca.crt": other_authority.cert}
    return {
        "randend-tls": {name: file.read_bytes() for name, file in files.items()},
        "randend-clients": {"ca.crt": authority.cert.read_bytes()},
    }


@pytest.fixture(scope="session")
def connect(authority, caller):
    """Makes a channel with mutual TLS. Every pod's certificate names localhost."""

    def channel(target, *options, client=caller):
        pair = (client.key.read_bytes(), client.cert.read_bytes()) if client else ()
        credentials = grpc.ssl_channel_credentials(authority.cert.read_bytes(), *pair)
        usual = [("grpc.ssl_target_name_override", "localhost"), ("grpc.enable_http_proxy", 0)]
        usual += [("grpc.use_local_subchannel_pool", 1)]
        return grpc.secure_channel(target, credentials, [*usual, *options])

    return channel
