"""A session on one line, as docs/stream-format.md specifies it."""

import base64
import hashlib
import re
import string

from randen._errors import InvalidArgumentError
from randen._identity import Identity

_PREFIX = "randen1"
_CHECKSUM_BYTES = 4
# Above the longest session: 65 texts of 1,024 bytes, in base64.
_MAX_LENGTH = 90_000
_SHAPE = re.compile(rf"{_PREFIX}\.(seed|keyed|secret)\.([A-Za-z0-9_-]+)")
_DRAW = re.compile(rb"[0-9]{1,20}")


def _checksum(kind: str, body: bytes) -> bytes:
    return hashlib.sha256(f"{_PREFIX}.{kind}.".encode() + body).digest()[:_CHECKSUM_BYTES]


def format_token(identity: Identity) -> str:
    fields = [
        b"trivium" if identity.generator == "trivium" else b"",
        bytes.fromhex(identity.key_id or ""),
        identity.root if isinstance(identity.root, bytes) else identity.root.encode(),
        b"%d" % identity.draw,
        *(part.encode() for part in identity.path),
    ]
    body = b"".join(len(field).to_bytes(2, "little") + field for field in fields)
    text = base64.urlsafe_b64encode(body + _checksum(identity.kind, body)).decode()
    return f"{_PREFIX}.{identity.kind}.{text.rstrip('=')}"


def _bad(cause: str) -> InvalidArgumentError:
    return InvalidArgumentError(f"bad session token: {cause}")


def _decode_body(kind: str, body: bytes) -> Identity:
    """Lenient: parse_token refuses whatever doesn't format back to the same token."""
    fields, at = [], 0
    while at < len(body):
        size = int.from_bytes(body[at : at + 2], "little")
        fields.append(body[at + 2 : at + 2 + size])
        at += 2 + size
    if len(fields) < 4 or not _DRAW.fullmatch(fields[3]):
        raise _bad("its fields are malformed")
    generator, key_id, root, draw, *path = fields
    if generator not in (b"", b"trivium"):
        raise _bad("its generator is unknown to this release")
    try:
        identity = Identity.checked(
            root if kind == "secret" else root.decode(errors="replace"),
            key_id.hex() or None,
            "trivium" if generator else "randen",
        )
        for part in path:
            identity = identity.child(part.decode(errors="replace"))
        return identity.at(int(draw))
    except InvalidArgumentError as error:
        raise _bad(str(error)) from None


def parse_token(token: str) -> Identity:
    if not isinstance(token, str):
        raise TypeError(f"token must be a str, not {type(token).__name__}")
    token = token.strip(string.whitespace)
    if len(token) > _MAX_LENGTH:
        raise _bad("it is longer than any session")
    if not token.startswith(f"{_PREFIX}."):
        if re.match(r"randen\d+\.", token):
            raise _bad("its version is unknown to this release")
        raise _bad(f'it doesn\'t start with "{_PREFIX}."; for a seed, use session(seed=...)')
    shape = _SHAPE.fullmatch(token)
    if shape is None or len(shape[2]) % 4 == 1:
        raise _bad("it is cut short or mistyped")
    kind, data = shape[1], base64.urlsafe_b64decode(shape[2] + "==")
    body, checksum = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
    if checksum != _checksum(kind, body):
        raise _bad("its checksum is wrong, so it is cut short or mistyped")
    identity = _decode_body(kind, body)
    if format_token(identity) != token:
        raise _bad("it is mistyped, or not in its canonical form")
    return identity
