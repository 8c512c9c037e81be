"""Client of randend: fresh or replayable randomness over gRPC.

client = randen.Client("unix:/run/randen/socket")
client.bytes(32)                                # fresh
client.session(seed="p").child("q").bytes(32)   # the same, anywhere and always
"""

from randen._asyncio import AsyncBatch, AsyncClient, AsyncCursor, AsyncSession
from randen._batch import Pending
from randen._blocking import Batch, Client, Cursor, Session
from randen._endpoint import Tls
from randen._errors import (
    DeadlineExceededError,
    ForkError,
    InvalidArgumentError,
    OverloadedError,
    PermissionDeniedError,
    ProtocolError,
    RandenError,
    UnavailableError,
    UnknownKeyError,
)
from randen._random import Random

__version__ = "1.0.0"

__all__ = [
    "AsyncBatch",
    "AsyncClient",
    "AsyncCursor",
    "AsyncSession",
    "Batch",
    "Client",
    "Cursor",
    "DeadlineExceededError",
    "ForkError",
    "InvalidArgumentError",
    "OverloadedError",
    "Pending",
    "PermissionDeniedError",
    "ProtocolError",
    "RandenError",
    "Random",
    "Session",
    "Tls",
    "UnavailableError",
    "UnknownKeyError",
]
