"""Throw-away TLS material: an authority, and the certificates that it signs."""

import datetime
import ipaddress
import ssl
from dataclasses import dataclass
from pathlib import Path

import grpc
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM
LOOPBACK = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]


@dataclass
class Identity:
    """The paths of a certificate and its key."""

    cert: Path
    key: Path
    expiry: datetime.datetime

    def server_flags(self):
        return [f"--tls_cert={self.cert}", f"--tls_key={self.key}"]


class Authority:
    """Keeps its files in `directory`. `cert` is the path of its own certificate.

    `days` are the first and the last of a certificate's life, counted from now.
    """

    def __init__(self, directory, name="ca", days=(-1, 365), parent=None, key=None, subject=None):
        self._directory = Path(directory)
        self._name = x509.Name.from_rfc4514_string(f"CN={subject or name}")
        self._key = key or ec.generate_private_key(ec.SECP256R1())
        self.cert = self._directory / f"{name}.crt"
        is_ca = x509.BasicConstraints(ca=True, path_length=None)
        own = (parent or self)._sign(self._name, self._key, [is_ca], days)
        self.cert.write_bytes(own.public_bytes(PEM))

    def issue(self, name, days=(-1, 30), names=LOOPBACK, extensions=()):
        """Writes NAME.crt and NAME.key, good for a client, or for a server on loopback."""
        key = ec.generate_private_key(ec.SECP256R1())
        subject = x509.Name.from_rfc4514_string(f"CN={name}")
        cert = self._sign(subject, key, [x509.SubjectAlternativeName(names), *extensions], days)
        identity = Identity(
            self._directory / f"{name}.crt",
            self._directory / f"{name}.key",
            cert.not_valid_after_utc,
        )
        identity.cert.write_bytes(cert.public_bytes(PEM))
        identity.key.write_bytes(
            key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )
        return identity

    def channel(self, address, client=None):
        """A connection of its own that trusts this authority, and shows the `client` identity."""
        pair = (client.key.read_bytes(), client.cert.read_bytes()) if client else ()
        credentials = grpc.ssl_channel_credentials(self.cert.read_bytes(), *pair)
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        return grpc.secure_channel(address, credentials, options)

    def context(self, client, protocol="h2"):
        """The same for a bare socket."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.cert)
        context.load_cert_chain(client.cert, client.key)
        context.set_alpn_protocols([protocol])
        return context

    def _sign(self, subject, key, extensions, days):
        now = datetime.datetime.now(datetime.timezone.utc)
        first, last = (now + datetime.timedelta(days=day) for day in days)
        builder = x509.CertificateBuilder(
            self._name, subject, key.public_key(), x509.random_serial_number(), first, last
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        return builder.sign(self._key, hashes.SHA256())
