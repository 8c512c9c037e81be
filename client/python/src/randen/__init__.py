"""Fresh or replayable randomness, from a daemon or in this process.

client = randen.Client("unix:/run/randen/socket")  # or randen.Client.in_process()
next(client.rngs()).integer(1, 6)               # one request's, which its record replays
client.bytes(32)                                # fresh
client.session(seed="p").child("q").bytes(32)   # the same, anywhere and always
"""

from randen._asyncio import AsyncBatch as AsyncBatch
from randen._asyncio import AsyncClient as AsyncClient
from randen._asyncio import AsyncCursor as AsyncCursor
from randen._asyncio import AsyncSession as AsyncSession
from randen._blocking import Batch as Batch
from randen._blocking import Client as Client
from randen._blocking import Cursor as Cursor
from randen._blocking import Session as Session
from randen._endpoint import Tls as Tls
from randen._epoch_loader import EpochLoader as EpochLoader
from randen._epochs import EpochSampler as EpochSampler
from randen._errors import DeadlineExceededError as DeadlineExceededError
from randen._errors import DivergedError as DivergedError
from randen._errors import ForkError as ForkError
from randen._errors import InvalidArgumentError as InvalidArgumentError
from randen._errors import OverloadedError as OverloadedError
from randen._errors import PermissionDeniedError as PermissionDeniedError
from randen._errors import ProtocolError as ProtocolError
from randen._errors import RandenError as RandenError
from randen._errors import UnavailableError as UnavailableError
from randen._errors import UnknownKeyError as UnknownKeyError
from randen._flavours import Pending as Pending
from randen._random import Random as Random
from randen._rng import Rng as Rng
from randen._rngs import AsyncRngs as AsyncRngs
from randen._rngs import Rngs as Rngs
from randen._version import __version__ as __version__
