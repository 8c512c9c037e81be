"""A session on one line."""

import hashlib
from base64 import b64decode, b64encode, urlsafe_b64decode, urlsafe_b64encode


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


def split_fields(body):
    while body:
        end = 2 + int.from_bytes(body[:2], "little")
        yield body[2:end]
        body = body[end:]


def parse(text):
    _, kind, data = text.strip().split(".")
    generator, key, root, draw, *path = split_fields(urlsafe_b64decode(data + "==")[:-4])
    session = (
        {"exported": b64encode(root).decode()} if kind == "secret" else {"seed": root.decode()}
    )
    if key:
        session["keyId"] = key.hex()
    if generator:
        session["generator"] = "GENERATOR_TRIVIUM"
    return session | {"draw": draw.decode(), "path": [part.decode() for part in path]}


def spelled_out(session):
    """Returns the same session with a seed or an exported key as its root, in place of a token."""
    if "token" not in session:
        return session
    root = parse(session["token"])
    path = root["path"] + session.get("path", [])
    return root | {"path": path, "draw": session.get("draw", root["draw"])}
