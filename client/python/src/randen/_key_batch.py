"""Fetches the seeds and keys of many Rngs at once.

Encoding and parsing each draw would cost a fifth of a request. The draws differ only in 32 bytes,
so a message is handled as a table with a row for each. NumPy won't do for that: each of its steps
gives up the GIL, and beside a busy thread waits 5 ms to get it back.
"""

import time
from dataclasses import dataclass
from functools import partial

from randen import _errors as errors
from randen._calls import Call
from randen._rng_backend import KEY_BYTES, KEY_CHILD, SEED_BYTES, backend
from randen._token import parse_token
from randen._wire import parse
from randen.v1 import random_pb2 as pb

ENTRY_BYTES = SEED_BYTES + KEY_BYTES
# A clock that runs on while the machine sleeps, which time.monotonic does only on Windows.
_CLOCK = getattr(time, "CLOCK_BOOTTIME", getattr(time, "CLOCK_MONOTONIC", None))
uptime = time.monotonic if _CLOCK is None else partial(time.clock_gettime, _CLOCK)


@dataclass(slots=True, repr=False)
class KeyBatch:
    asked_at: float
    key_id: str
    # A seed and a key for each Rng. Those from `end` on are used, and wiped.
    entries: bytearray
    end: int

    def wipe(self) -> None:
        self.entries[:] = bytes(len(self.entries))


def _request(key_id: str, seeds: bytearray) -> bytes:
    blank = b"#" * SEED_BYTES
    session = pb.Session(seed=blank.decode(), key_id=key_id, path=[KEY_CHILD])
    draw = pb.BatchRequest.Draw(get_bytes=pb.GetBytesRequest(session=session, size=KEY_BYTES))
    row = pb.BatchRequest(draws=[draw]).SerializeToString()
    rows = bytearray(row) * (len(seeds) // SEED_BYTES)
    for i in range(SEED_BYTES):
        rows[row.index(blank) + i :: len(row)] = seeds[i::SEED_BYTES]
    return bytes(rows)


def _has_only_keys(reply: bytes, row: bytes, count: int) -> bool:
    return len(reply) == count * len(row) and all(
        reply[i :: len(row)].count(byte) == count for i, byte in enumerate(row[:-KEY_BYTES])
    )


def _in_usual_form(reply: bytes) -> bytes:
    """Raises a result's error. A proxy may reorder fields, and a later daemon may add some."""
    parsed = parse(pb.BatchResponse, reply)
    for result in parsed.results:
        if result.HasField("error"):
            raise errors.from_status(result.error.code, result.error.message)
    parsed.DiscardUnknownFields()
    return bytes(parsed.SerializeToString())


async def fetch_keys(call: Call, count: int, needs_key: bool) -> KeyBatch:
    """Each batch opens a session, and so takes up the daemon's current key."""
    asked_at = uptime()
    opened = parse_token((await call.ask("OpenSession", b"")).token)
    if needs_key and opened.key_id is None:
        raise errors.UnknownKeyError(
            "the daemon had a key and now has none, so new records would not be safe to log"
        )
    key_id, seeds = opened.key_id or "", backend().rng_seeds(str(opened.root), count)
    reply = await call.exchange("Batch", _request(key_id, seeds))

    blank = pb.GetBytesResponse(mode=opened.mode, data=bytes(KEY_BYTES))
    row = pb.BatchResponse(results=[pb.BatchResponse.Result(get_bytes=blank)]).SerializeToString()
    if not _has_only_keys(reply, row, count):
        reply = _in_usual_form(reply)
        if not _has_only_keys(reply, row, count):
            raise errors.ProtocolError(f"the reply doesn't have {count} keys of the right mode")
    entries = bytearray(count * ENTRY_BYTES)
    for i in range(SEED_BYTES):
        entries[i::ENTRY_BYTES] = seeds[i::SEED_BYTES]
    seeds[:] = bytes(len(seeds))
    for i in range(KEY_BYTES):
        entries[SEED_BYTES + i :: ENTRY_BYTES] = reply[len(row) - KEY_BYTES + i :: len(row)]
    return KeyBatch(asked_at, key_id, entries, len(entries))
