"""The counting of draws, which blocking and awaited cursors share."""

import os
import threading
from typing import Generic, NoReturn

from randen._checks import whole
from randen._errors import ForkError, InvalidArgumentError
from randen._in_process import engine_module
from randen._local import Local
from randen._orders import Orders
from randen._sources import S
from randen._values import Values


class BaseCursor(Values, Orders, Local, Generic[S]):
    def __init__(self, session: S) -> None:
        if session._is_one_draw:
            raise InvalidArgumentError(
                "this session is one draw of a cursor, so a cursor on it would repeat that "
                "cursor's later draws; use cursor.next_child().cursor(), or to resume, "
                "cursor.position.cursor()"
            )
        self._link, self._identity, self._start = session._link, session._identity, session
        self._own_draw, self._uses = session._own_draw, session._uses
        self._node, self._next = session._node, session.draw
        self._lock = threading.Lock()
        self._this_thread = threading.local()
        # Python's own fork hooks won't do, since uWSGI and others fork without running them. The
        # engine counts forks, which spares each small draw a system call.
        self._which_process = engine_module().forks if self._node else os.getpid
        self._process = self._which_process()

    def next(self) -> S:
        """Takes the next draw, and returns the session that stands for it."""
        session = self._start.at(self._take())
        session._is_one_draw = True
        return session

    def next_child(self) -> S:
        """Takes the next draw, and returns an independent session at draw 0 that stands for it."""
        return self._start.at(0).child(f"randen.draw.{whole('draw', self._take())}")

    @property
    def position(self) -> S:
        """The session at the next draw. A cursor on it goes on from here."""
        return self._start.at(self._next)

    @property
    def last_token(self) -> str | None:
        """The token of the latest draw: this thread's or task's own, if it has taken one."""
        latest = min(self._latest(), self._next - 1)
        return self._start.at(latest).token if latest >= self._start.draw else None

    def _take(self) -> int:
        if self._which_process() != self._process:
            raise ForkError(
                "this cursor was made before a fork, so both processes would take the same draws; "
                "give each worker a child of the session"
            )
        with self._lock:
            self._this_thread.draw = draw = self._next
            self._next += 1
        return draw

    def _give_back(self, draw: int) -> None:
        with self._lock:
            if self._next == draw + 1:
                self._next = draw

    def _latest(self) -> int:
        return getattr(self._this_thread, "draw", self._next - 1)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a copy of a cursor would take the same draws; pass on a child of the session, or "
            "save cursor.position"
        )

    def __repr__(self) -> str:
        return f"<randen.{type(self).__name__} at draw {self._next} of {self._start!r}>"
