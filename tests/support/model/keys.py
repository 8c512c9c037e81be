"""The key tree. A session is a dict in the proto's JSON form."""

from base64 import b64decode, b64encode
from functools import cache

from tests.support.model.primitives import H, chacha20, field, u64


def key_id(key):
    return H(key, field("randen.v1 key id"))[:8].hex()


def node_key(session, keys=()):
    if "exported" in session:
        node = b64decode(session["exported"])
    else:
        key = {key_id(key): key for key in keys}[session["keyId"]] if "keyId" in session else b""
        node = H(key, field("randen.v1 seed") + field(session["seed"]))
    for part in session.get("path", []):
        node = H(node, field("child") + field(part))
    return node


@cache
def round_keys(node):
    return chacha20(H(node, field("round keys")), 2176)


def draw_key(node, purpose, draw):
    return H(node, field("draw") + field(purpose) + u64(draw))


def export(session, keys=()):
    exported = {"exported": b64encode(node_key(session, keys)).decode()}
    return exported | ({"draw": session["draw"]} if "draw" in session else {})
