"""The base classes of clients and sessions, which the blocking and the asyncio ones share."""

import copy
import os
from collections import abc
from typing import Any, Generic, TypeVar, cast

from randen._calls import Link
from randen._channels import channels
from randen._checks import UINT64_MAX, Name, span, text_of, whole
from randen._endpoint import Endpoint, Tls, check_address, default_address
from randen._errors import InvalidArgumentError
from randen._flavours import AnyCall, Blocking, Source, drawing
from randen._identity import Generator, Identity, Kind
from randen._in_process import InProcess, open_engine
from randen._local import Local
from randen._orders import NamedByPath, Orders
from randen._remote import RemoteCall
from randen._request import Request, Result
from randen._rng import Rng
from randen._rng_backend import KEY_CHILD, backend
from randen._token import format_token, parse_token
from randen._uses import Uses
from randen._values import Values
from randen.v1 import random_pb2 as pb

CHUNK_BYTES = 2 << 20

Chunks = abc.Generator[Any, None, None]
S = TypeVar("S", bound="BaseSession")
Linked = TypeVar("Linked", bound="_Immutable")


def _seconds(name: str, value: float) -> float:
    if not value > 0:
        raise InvalidArgumentError(f"{name} is {value}; it must be above 0 seconds")
    return value


class Streams(Source):
    def _chunks(self, size: int | None, offset: int, chunk_size: int) -> Chunks:
        """Each chunk is a call of its own, so a reader that pauses costs the daemon nothing."""
        offset, size = span(offset, UINT64_MAX - offset if size is None else size, "size")
        step, session = whole("chunk_size", chunk_size, 1), self._session(self._take(), offset)
        end, message = offset + size, pb.GetBytesRequest()
        chunks = (Request(message, at, min(step, end - at), 1) for at in range(offset, end, step))
        return self._one_ahead(Result(chunk, session) for chunk in chunks)

    def _one_ahead(self, results: abc.Iterator[Result]) -> Chunks:
        """The daemon draws and sends each chunk while the one before it is copied and used."""
        result, following = next(results, None), None
        try:
            while result is not None:
                following = next(results, None)
                if following is not None and isinstance(self._link, Link):
                    RemoteCall(self._link, blocks=True).ask_early(following)
                yield self._run(result)
                result = following
        finally:
            for unwanted in result, following:
                if unwanted is not None and unwanted.early_call:
                    unwanted.early_call.cancel()


class _Immutable(Values, Orders, Local):
    """A client or a session. Unlike a cursor, it can be copied and pickled."""

    def with_timeout(self: Linked, seconds: float | None) -> Linked:
        """The same, but each call must end within `seconds`, retries included."""
        timeout = None if seconds is None else _seconds("timeout", seconds)
        other = copy.copy(self)
        other._attach(self._link._replace(timeout=timeout), self._identity)
        if self._identity is not None:
            other._uses = self._uses
        return other

    def _attach(self, link: Link | InProcess, identity: Identity | None) -> None:
        self._link, self._identity = link, identity
        self._node = link.node(identity) if isinstance(self, Blocking) else None
        if identity is not None:
            self._own_draw, self._uses = identity.draw, Uses()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_node", "_uses")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._attach(self._link, self._identity)


class BaseSession(_Immutable, NamedByPath):
    _identity: Identity
    # Whether a cursor gave it out, and so has the draws after it.
    _is_one_draw = False

    def __init__(self, link: Link | InProcess, identity: Identity) -> None:
        self._attach(link, identity)

    def child(self: S, name: Name) -> S:
        """An independent substream. Only a session at draw 0 has children."""
        return type(self)(self._link, self._identity.child(name))

    def at(self: S, draw: int) -> S:
        """The same substream at that draw, with no memory of this object's calls."""
        other = object.__new__(type(self))
        # The node holds the substream's round keys, which take longer to make than a small draw.
        other._link, other._node, other._identity = self._link, self._node, self._identity.at(draw)
        other._own_draw, other._uses = other._identity.draw, Uses()
        return other

    @drawing
    def rng(self) -> Rng:
        """The session's Rng, from its start. Only a session at draw 0 has one."""
        open_rng, token = backend().open_rng, self.token
        rng = self.child(KEY_CHILD)._with_key(lambda key, _: Rng(open_rng(token, key)), 0)
        return cast(Rng, rng)

    @property
    def token(self) -> str:
        """The session on one line, which replays its results. See `kind` before logging it."""
        return format_token(self._identity)

    @property
    def kind(self) -> Kind:
        """A "keyed" token is useless without the key. A "seed" or "secret" one needs nothing."""
        return self._identity.kind

    @property
    def key_id(self) -> str | None:
        return self._identity.key_id

    @property
    def path(self) -> tuple[str, ...]:
        return self._identity.path

    @property
    def draw(self) -> int:
        return self._identity.draw

    def _take(self) -> int:
        return self._identity.draw

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BaseSession) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        key = "" if self.key_id is None else f" key_id={self.key_id}"
        return f"<randen.{type(self).__name__} {self.kind}{key} path={self.path} draw={self.draw}>"


class BaseClient(_Immutable, Generic[S]):
    _session_type: type[S]

    def __init__(
        self,
        address: str | None = None,
        *,
        tls: Tls | None = None,
        timeout: float | None = None,
        retry_for: float = 10.0,
        channel_options: abc.Mapping[str, str | int] | None = None,
    ) -> None:
        """Connects at the first call.

        address: `unix:PATH` or `HOST:PORT`. Default: $RANDEN_SERVER, or else 127.0.0.1:7310.
        timeout: seconds for each whole call, or each chunk of a stream. Default: no limit.
        retry_for: seconds without a reply, retries included, after which a call fails.
        channel_options: gRPC's channel arguments.
        """
        is_default = address is None
        address = default_address() if address is None else check_address(address)
        if not isinstance(tls, Tls | None):
            raise TypeError(f"tls must be a randen.Tls, not {type(tls).__name__}")
        endpoint = Endpoint(address, tls, tuple((channel_options or {}).items()))
        timeout = None if timeout is None else _seconds("timeout", timeout)
        self._attach(Link(endpoint, timeout, _seconds("retry_for", retry_for), is_default), None)

    @classmethod
    def in_process(cls: type[Linked], keys: str | os.PathLike[str] | None = None) -> Linked:
        """A client with no daemon, and the same results. It needs the package randend-engine.

        keys: a directory of key files, as for the daemon's --keys. It is read once.
        """
        client = object.__new__(cls)
        client._attach(open_engine(None if keys is None else os.path.abspath(keys), None), None)
        return client

    def session(
        self,
        token: str | None = None,
        *,
        seed: Name | None = None,
        key_id: str | None = None,
        generator: Generator = "randen",
    ) -> S:
        """The session of a token, or of a seed and perhaps one of the daemon's keys. No RPC."""
        if token is not None:
            if (seed, key_id, generator) != (None, None, "randen"):
                raise TypeError("a token is the whole session: it takes no other argument")
            return self._session_type(self._link, parse_token(token))
        if seed is None:
            raise TypeError("session() needs a token or a seed")
        identity = Identity.checked(text_of("seed", seed), key_id, generator)
        return self._session_type(self._link, identity)

    @drawing
    def open_session(self, *, seed_only: bool = False) -> S:
        """A session with a fresh seed, and the daemon's current key unless `seed_only`."""
        request = pb.OpenSessionRequest(seed_only=seed_only).SerializeToString()

        async def ask(call: AnyCall) -> S:
            return self.session((await call.ask("OpenSession", request)).token)

        return cast(S, self._call(ask))

    def close(self) -> None:
        """Disconnects, unless a call is under way. A later call connects again."""
        if isinstance(self._link, Link):
            channels.close_if_idle(self._link.endpoint)

    @drawing
    def info(self) -> pb.GetInfoResponse:
        """The daemon's version, kernel, key ids and limits."""
        return cast(pb.GetInfoResponse, self._call(lambda call: call.ask("GetInfo", b"")))

    def __repr__(self) -> str:
        where = self._link.endpoint.address if isinstance(self._link, Link) else "in this process"
        return f"<randen.{type(self).__name__} {where}>"
