"""The process's gRPC channels, one for each endpoint, and what a fork does to them.

gRPC's threads don't survive a fork. Some builds restart them in the child, unless a call is under
way; others, such as conda-forge's, never do, and the child's first call hangs. But every build
stops its threads once its last channel is closed. So all channels are closed before a fork, and
both processes open new ones when they next need them. Calls that this breaks are retried.
"""

import contextlib
import os
import sys
import threading
import time
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING

from randen._endpoint import Endpoint
from randen._errors import ForkError, InvalidArgumentError

if TYPE_CHECKING:
    from randen._grpc import Channel

# The threads take about 10 ms to stop, and never do if other code holds a channel. The wait is
# counted in looks, so that it is longer on a machine that is too busy to run them.
_SECONDS_BETWEEN_LOOKS = 0.002
_LOOKS, _LOOKS_BEFORE_EXEC = 1000, 40
# While threads come and go, one look can miss the last of them, which holds a lock of gRPC's.
_CALM_LOOKS = 3
_THREAD_NAMES = ("event_engine", "lifeguard", "grpc")


def _grpc_has_threads() -> bool:
    for name in Path("/proc/self/task").glob("*/comm"):
        with contextlib.suppress(OSError):
            if name.read_text(errors="replace").startswith(_THREAD_NAMES):
                return True
    return False


def _grpc_keeps_threads(looks: int) -> bool:
    """Waits for them to stop, and says if they have not."""
    calm = 0
    for _ in range(looks):
        calm = 0 if _grpc_has_threads() else calm + 1
        if calm == _CALM_LOOKS:
            return False
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return _grpc_has_threads()


def _is_about_to_exec(caller: FrameType | None) -> bool:
    """`subprocess` runs the fork hooks for a `preexec_fn`, but its child never calls a daemon."""
    return caller is not None and caller.f_globals.get("__name__", "").endswith("subprocess")


class Channels:
    def __init__(self) -> None:
        self._open: dict[Endpoint, Channel] = {}
        # Held while a channel opens or closes, and across a fork.
        self._lock = threading.Lock()
        self._opened_since_fork = False
        self._forked_with_threads = False
        self._grpc_is_dead = False

    def get(self, endpoint: Endpoint) -> "Channel":
        return self._open.get(endpoint) or self._connect(endpoint)

    def close_if_idle(self, endpoint: Endpoint) -> None:
        with self._lock:
            if endpoint in self._open and not self._open[endpoint].calls_under_way:
                self._open.pop(endpoint).close()

    def close_if_certificates_changed(self, endpoint: Endpoint) -> None:
        # A file may be missing or empty in the middle of a rotation.
        with self._lock, contextlib.suppress(OSError, InvalidArgumentError):
            if endpoint in self._open and self._open[endpoint].pems != endpoint.read_pems():
                self._open.pop(endpoint).close()

    def _connect(self, endpoint: Endpoint) -> "Channel":
        if self._grpc_is_dead:
            raise ForkError(
                "this process was forked while other code held a gRPC channel or server, and this "
                "build of grpcio can't recover from that: close it before the fork, use the "
                "'spawn' or 'forkserver' start method, or install grpcio from PyPI"
            )
        with self._lock:
            # A program that never calls a daemon never loads gRPC.
            from randen._grpc import Channel

            if endpoint not in self._open:
                self._opened_since_fork = True
                self._open[endpoint] = Channel(endpoint)
            return self._open[endpoint]

    def before_fork(self) -> None:
        self._lock.acquire()
        while self._open:
            self._open.popitem()[1].close()
        looks = _LOOKS_BEFORE_EXEC if _is_about_to_exec(sys._getframe().f_back) else _LOOKS
        looks, self._opened_since_fork = looks * self._opened_since_fork, False
        self._forked_with_threads = "grpc" in sys.modules and _grpc_keeps_threads(looks)

    def after_fork_in_parent(self) -> None:
        self._lock.release()

    def after_fork_in_child(self) -> None:
        self._lock = threading.Lock()
        self._grpc_is_dead |= self._forked_with_threads and not _has_other_threads()


def _has_other_threads() -> bool:
    """In a new child, only a fork handler can have started one. It may have no name yet."""
    return len(os.listdir("/proc/self/task")) > 1


channels = Channels()

# Windows has no fork.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=channels.before_fork,
        after_in_parent=channels.after_fork_in_parent,
        after_in_child=channels.after_fork_in_child,
    )
