"""The keys of future Rngs, which a thread fetches ahead. docs/reference/rng.md has the rules."""

import os
import threading
import time
import weakref
from collections import deque
from concurrent.futures import Future

from randen import _errors as errors
from randen._calls import Call, Link
from randen._flavours import run_now
from randen._key_batch import ENTRY_BYTES, KeyBatch, fetch_keys, uptime
from randen._rng_backend import State, backend

# The stock lasts this long at the recent rate of requests, within these bounds.
_SECONDS_IN_STOCK, _LEAST_IN_STOCK, _MOST_IN_STOCK = 10, 256, 65_536
# Beside a busy thread, each call waits many times for the GIL. So at a high rate a batch is large.
_USUAL_BATCH, _LARGEST_BATCH = 1024, 8192
LONGEST_WAIT, _PAUSE_AFTER_A_REFUSAL = 5.0, 0.5

_stocks: "weakref.WeakSet[KeyStock]" = weakref.WeakSet()


class KeyStock:
    """It belongs to one process, and its thread starts when a key is first wanted."""

    def __init__(self, link: Link, max_age: float, needs_key: bool) -> None:
        self._which_process, self.needs_key = backend().forks, needs_key
        self._process = self._which_process()
        self._link = link._replace(timeout=None, retry_for=min(link.retry_for, LONGEST_WAIT))
        self._max_age, self._open = max_age, backend().take_rng
        self._lock, self._wanted = threading.Lock(), threading.Event()
        # The oldest is first, and none is empty.
        self._batches: deque[KeyBatch] = deque()
        self._second_start, self._taken_this_second, self._taken_last_second = 0.0, 0, 0
        self._call = Call(self._link, blocks=True)
        self._error: BaseException | None = None
        self._attempt: Future[None] | None = None
        self._is_closed = False
        _stocks.add(self)

    def take(self) -> State | None:
        """None if no key is in hand, as in a forked child."""
        if self._which_process() != self._process:
            return None
        with self._lock:
            batches = self._batches
            if not batches or uptime() - batches[0].asked_at >= self._max_age:
                self._drop_expired()
                if not batches:
                    return None
            batch = batches[0]
            batch.end = start = batch.end - ENTRY_BYTES
            if start == 0:
                batches.popleft()
            self._taken_this_second += 1
            # The thread also looks once a second, which is enough at a low rate.
            if self._taken_this_second % (_LEAST_IN_STOCK // 4) == 0:
                self._wanted.set()
            return self._open(batch.entries, start, batch.key_id)

    def next_attempt(self, is_late: bool) -> Future[None] | None:
        """What to wait for, or None if a key has come. It raises if waiting would not help."""
        with self._lock:
            if self._batches:
                return None
            if self._is_closed:
                raise errors.InvalidArgumentError("this source of Rngs is closed")
            if is_late or (self._error is not None and not _is_outage(self._error)):
                cause = self._error or self._call.out_of_time()
                kind = type(cause) if isinstance(cause, errors.RandenError) else errors.RandenError
                raise kind(f"no key for an Rng is in hand, and none could be fetched: {cause}")
            if self._attempt is None:
                threading.Thread(target=self._keep_full, name="randen-rngs", daemon=True).start()
                self._attempt = _under_way()
            self._wanted.set()
            return self._attempt

    def is_forked(self) -> bool:
        return self._which_process() != self._process

    def successor(self) -> "KeyStock":
        """The stock of a forked child."""
        stock = KeyStock(self._link, self._max_age, self.needs_key)
        stock._is_closed = self._is_closed
        self.close()
        return stock

    def close(self) -> None:
        # In a forked child nothing takes from it, and a thread that is gone may hold the lock.
        if self.is_forked():
            for batch in list(self._batches):
                batch.wipe()
            return
        with self._lock:
            self.abandon()
            self._drop_expired()

    def abandon(self) -> None:
        """Leaves the wiping to the thread. It takes no lock, so a finalizer may call it."""
        self._max_age, self._is_closed = 0, True

    def _drop_expired(self) -> None:
        oldest = uptime() - self._max_age
        while self._batches and self._batches[0].asked_at <= oldest:
            self._batches.popleft().wipe()

    def _shortfall(self) -> int:
        """Keys past half of their life don't count, lest the stock expire in a later outage."""
        now = uptime()
        if now - self._second_start >= 1:
            self._second_start, self._taken_last_second = now, self._taken_this_second
            self._taken_this_second = 0
        rate = max(self._taken_last_second, self._taken_this_second)
        target = min(max(_SECONDS_IN_STOCK * rate, _LEAST_IN_STOCK), _MOST_IN_STOCK)
        young = sum(one.end for one in self._batches if now - one.asked_at < self._max_age / 2)
        missing = target - young // ENTRY_BYTES
        most = min(max(rate // 8, _USUAL_BATCH), _LARGEST_BATCH)
        return min(missing, most) if missing >= min(target // 4, most) else 0

    def _keep_full(self) -> None:
        while True:
            with self._lock:
                self._wanted.clear()
                is_closed = self._is_closed
                self._drop_expired()
                count = self._shortfall()
            if is_closed:
                return self._end_attempt(None, None)
            if count == 0:
                self._wanted.wait(min(self._max_age / 8, 1))
                continue
            try:
                self._call = Call(self._link, blocks=True)
                self._end_attempt(run_now(fetch_keys(self._call, count, self.needs_key)), None)
            # Whatever went wrong is told to those who wait, and may be mended by the next attempt.
            except Exception as error:
                self._end_attempt(None, error.with_traceback(None))
                time.sleep(0 if _is_outage(error) else _PAUSE_AFTER_A_REFUSAL)

    def _end_attempt(self, batch: KeyBatch | None, error: Exception | None) -> None:
        with self._lock:
            if batch is not None:
                self._batches.append(batch)
                self.needs_key = bool(batch.key_id)
            attempt, self._attempt, self._error = self._attempt, _under_way(), error
        if attempt is not None:
            attempt.set_result(None)


def _is_outage(error: BaseException) -> bool:
    return isinstance(error, errors.UnavailableError | errors.DeadlineExceededError)


def _under_way() -> Future[None]:
    """A future that none of those who share it can cancel."""
    future: Future[None] = Future()
    future.set_running_or_notify_cancel()
    return future


def _wipe_the_parents_keys() -> None:
    for stock in _stocks:
        stock.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_wipe_the_parents_keys)
