"""Lets one piece of logic serve both blocking and asyncio callers.

The logic is a generator that yields whatever it must wait for. `block` and `drive` run it.
"""

import asyncio
import time
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple, Protocol, TypeVar

T = TypeVar("T")


class Wait(Protocol):
    def block(self) -> None: ...

    async def wait(self) -> None: ...


Steps = Generator[Wait, None, T]


class Pause(NamedTuple):
    seconds: float

    def block(self) -> None:
        time.sleep(self.seconds)

    async def wait(self) -> None:
        await asyncio.sleep(self.seconds)


def block(steps: Steps[T]) -> T:
    with closing(steps):
        try:
            while True:
                next(steps).block()
        except StopIteration as done:
            result: T = done.value
            return result


async def drive(steps: Steps[T]) -> T:
    with closing(steps):
        try:
            while True:
                await next(steps).wait()
        except StopIteration as done:
            result: T = done.value
            return result
