"""The small value that decides a session's results."""

import re
from dataclasses import dataclass, field
from typing import Literal

from randen._checks import Name, text_of, whole
from randen._errors import InvalidArgumentError
from randen.v1 import random_pb2 as pb

Generator = Literal["randen", "trivium"]
Kind = Literal["seed", "keyed", "secret"]

MAX_TEXT_BYTES = 1024
_MAX_PATH_PARTS = 64
_NODE_KEY_BYTES = 32
_KEY_ID = re.compile("[0-9a-f]{16}")


def _short_text(name: str, value: Name) -> str:
    text = text_of(name, value)
    if (size := len(text.encode())) > MAX_TEXT_BYTES:
        raise InvalidArgumentError(f"{name} has {size} bytes; the limit is {MAX_TEXT_BYTES}")
    return text


@dataclass(frozen=True, slots=True)
class Identity:
    """Well formed if it comes from `checked`, `child` or `at`."""

    # A seed, or an exported node key.
    root: str | bytes = field(repr=False)
    key_id: str | None = None
    generator: Generator = "randen"
    path: tuple[str, ...] = ()
    draw: int = 0

    @staticmethod
    def checked(root: Name | bytes, key_id: str | None, generator: Generator) -> "Identity":
        if isinstance(root, bytes):
            if len(root) != _NODE_KEY_BYTES or key_id is not None:
                raise InvalidArgumentError("an exported key has 32 bytes, and no key_id")
        else:
            root = _short_text("seed", root)
            if not root:
                raise InvalidArgumentError("seed is empty; draw from the client for fresh results")
        # The value stays out of the message: it may be a key, pasted in by mistake.
        if key_id is not None and not _KEY_ID.fullmatch(key_id):
            raise InvalidArgumentError(
                f"key_id must be 16 lower-case hex digits; it has {len(key_id)} characters"
            )
        if generator not in ("randen", "trivium"):
            raise InvalidArgumentError('generator must be "randen" or "trivium"')
        identity = Identity(root, key_id, generator)
        if generator == "trivium" and identity.kind != "seed":
            raise InvalidArgumentError("Trivium's 80-bit key serves seed-only sessions alone")
        return identity

    def child(self, name: Name) -> "Identity":
        name = _short_text("a child's name", name)
        if self.draw != 0:
            raise InvalidArgumentError(
                f"this session is at draw {self.draw}, but its child would be that of every draw; "
                "use cursor.next_child() for a new session each time, or else at(0).child()"
            )
        if len(self.path) == _MAX_PATH_PARTS:
            raise InvalidArgumentError(f"a path has at most {_MAX_PATH_PARTS} parts")
        return Identity(self.root, self.key_id, self.generator, (*self.path, name))

    def at(self, draw: int) -> "Identity":
        return Identity(self.root, self.key_id, self.generator, self.path, whole("draw", draw))

    @property
    def kind(self) -> Kind:
        if isinstance(self.root, bytes):
            return "secret"
        return "seed" if self.key_id is None else "keyed"

    @property
    def mode(self) -> pb.Mode:
        """What a reply to this session must say."""
        return pb.MODE_SEEDED if self.kind == "seed" else pb.MODE_KEYED

    def message(self) -> pb.Session:
        message = pb.Session(key_id=self.key_id, path=self.path, draw=self.draw)
        if isinstance(self.root, bytes):
            message.exported = self.root
        else:
            message.seed = self.root
        if self.generator == "trivium":
            message.generator = pb.GENERATOR_TRIVIUM
        return message
