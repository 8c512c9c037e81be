"""A session on one line."""

import hashlib
from base64 import b64decode, urlsafe_b64encode


def kind_of(session):
    return "secret" if "exported" in session else "keyed" if "keyId" in session else "seed"


def fields_of(session):
    return [
        b"trivium" if session.get("generator") == "GENERATOR_TRIVIUM" else b"",
        bytes.fromhex(session.get("keyId", "")),
        b64decode(session["exported"]) if "exported" in session else session["seed"].encode(),
        str(session.get("draw", 0)).encode(),
        *(part.encode() for part in session.get("path", [])),
    ]


def join_fields(fields):
    return b"".join(len(field).to_bytes(2, "little") + field for field in fields)


def seal(prefix, body):
    checksum = hashlib.sha256(prefix.encode() + body).digest()[:4]
    return prefix + urlsafe_b64encode(body + checksum).decode().rstrip("=")


def token(session):
    return seal(f"randen1.{kind_of(session)}.", join_fields(fields_of(session)))
