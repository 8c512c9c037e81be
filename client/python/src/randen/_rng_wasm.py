"""The Rng's backend where there is no engine: the same code as WebAssembly, run by Wasmtime."""

import ctypes
import os
import struct
import threading
from collections import deque
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import numpy as np
import wasmtime  # type: ignore[import-not-found, unused-ignore]

from randen._errors import RandenError
from randen._numbers import Shape
from randen._rng_backend import FORKED, KEY_BYTES, SEED_BYTES, draw_numbers, error_of

# The layouts of RandenResult and RandenArgument, and the types of an argument.
_RESULT, _RESULT_BYTES, _ARGUMENT_BYTES = struct.Struct("<iII"), 16, 16
_DEFAULT, _INTEGER, _REAL, _INTEGERS, _REALS, _TEXT = range(6)
# Inputs up to this size need no allocation.
_SCRATCH_BYTES = 8192

# Lays a call's inputs out for an address, and gives them with the function's arguments.
Layout = Callable[[int], tuple[bytes | bytearray, tuple[int, ...]]]


class _Instance:
    """The module's memory, which holds Rngs. It serves one process, and one call at a time."""

    def __init__(self, engine: wasmtime.Engine, module: wasmtime.Module) -> None:
        self.process, self.has_trapped = os.getpid(), False
        self._lock, self._store = threading.Lock(), wasmtime.Store(engine)
        self._exports: Any = wasmtime.Instance(self._store, module, []).exports(self._store)
        self._memory, self._bytes = self._exports["memory"], memoryview(b"")
        self._unwanted: deque[int] = deque()
        self._run("_initialize")
        self._result = self._run("randen_alloc", _RESULT_BYTES)
        self._scratch = self._run("randen_alloc", _SCRATCH_BYTES)

    def call(self, function: str, layout: Layout, size: int = 0) -> tuple[int, bytearray]:
        """What the function returns, and its result. `size` is that of the inputs."""
        # In a forked child, a thread that is gone may have been in the middle of a call.
        if not self._lock.acquire(blocking=self.process == os.getpid()):
            raise error_of(FORKED, "")
        try:
            is_large = size > _SCRATCH_BYTES
            at = self._run("randen_alloc", size) if is_large else self._scratch
            inputs, arguments = layout(at)
            self._view()[at : at + size] = inputs
            returned = self._run(function, *arguments, self._result)
            memory = self._view()
            memory[at : at + size] = bytes(size)
            code, length, data = _RESULT.unpack_from(memory, self._result)
            result = bytearray(memory[data : data + length])
            if is_large:
                self._run("randen_free", at, size)
        finally:
            self._lock.release()
            self._free_unwanted()
        if code != 0:
            raise error_of(code, result.decode(errors="backslashreplace"))
        return returned, result

    def free(self, rng: int) -> None:
        """The collector may call this in the middle of a call, which then does it at its end."""
        self._unwanted.append(rng)
        self._free_unwanted()

    def _free_unwanted(self) -> None:
        while self._unwanted and not self.has_trapped and self._lock.acquire(blocking=False):
            try:
                if self._unwanted:
                    self._run("randen_rng_free", self._unwanted.popleft(), self._result)
            finally:
                self._lock.release()

    def _run(self, function: str, *arguments: int) -> int:
        if not self.has_trapped:
            try:
                return int(self._exports[function](self._store, *arguments) or 0)
            except wasmtime.Trap:
                self.has_trapped = True
        raise RandenError("the WebAssembly module ran out of memory, and this Rng is lost")

    def _view(self) -> memoryview:
        """The memory, which may move when it grows. Wasmtime's `read` and `write` are slow."""
        if (size := self._memory.data_len(self._store)) != len(self._bytes):
            start = ctypes.addressof(self._memory.data_ptr(self._store).contents)
            self._bytes = memoryview((ctypes.c_ubyte * size).from_address(start)).cast("B")
        return self._bytes


class _Handle:
    """An Rng in an instance, which is wiped after the last of its names."""

    def __init__(self, instance: _Instance, pointer: int) -> None:
        self.instance, self.pointer = instance, pointer

    def __del__(self) -> None:
        self.instance.free(self.pointer)


def _encode(arguments: tuple[Any, ...], at: int) -> bytearray:
    """A table of RandenArgument for that address, and after it the arrays and texts."""
    table, rest = bytearray(), bytearray()
    for value in arguments:
        if value is None or isinstance(value, int):
            table += struct.pack("<IIq", _DEFAULT if value is None else _INTEGER, 0, value or 0)
        elif isinstance(value, float):
            table += struct.pack("<IId", _REAL, 0, value)
        else:
            kind = _TEXT
            if isinstance(value, np.ndarray):
                kind = _REALS if value.dtype.kind == "f" else _INTEGERS
            place = at + _ARGUMENT_BYTES * len(arguments) + len(rest)
            table += struct.pack("<IIQ", kind, len(value), place)
            # A text comes last, so every array is aligned.
            rest += value if kind == _TEXT else value.tobytes()
    return table + rest


class _Name:
    def __init__(self, handle: _Handle, name: int = 0) -> None:
        self._handle, self._name = handle, name

    def child(self, name: str, /) -> "_Name":
        text, start = name.encode(), (self._handle.pointer, self._name)
        child, _ = self._to_change().call(
            "randen_rng_child", lambda at: (text, (*start, at, len(text))), len(text)
        )
        return _Name(self._handle, child)

    def draw(self, kind: int, count: int, arguments: tuple[Any, ...], /) -> bytearray:
        start = self._handle.pointer, self._name, kind, count
        return self._to_change().call(
            "randen_rng_draw",
            lambda at: (_encode(arguments, at), (*start, at, len(arguments))),
            len(_encode(arguments, 0)),
        )[1]

    def numbers(self, name: str, count: Shape, offset: int, dtype: Any, /, *given: Any) -> Any:
        return draw_numbers(self, name, count, offset, dtype, given)

    def token(self) -> str:
        return self._text("randen_rng_token")

    def commitment(self) -> str:
        return self._text("randen_rng_commitment")

    def record(self, exported: bool, /) -> str:
        return self._text("randen_rng_record", int(exported))

    def finish(self) -> None:
        self._text("randen_rng_finish")

    def _to_change(self) -> _Instance:
        if self._handle.instance.process != os.getpid():
            raise error_of(FORKED, "")
        return self._handle.instance

    def _text(self, function: str, *more: int) -> str:
        arguments = self._handle.pointer, *more
        return self._handle.instance.call(function, lambda _: (b"", arguments))[1].decode()


class WasmBackend:
    forks = staticmethod(os.getpid)

    def __init__(self) -> None:
        config = wasmtime.Config()
        # Its threads would stay, and make every later fork one of a process with threads.
        config.parallel_compilation = False
        self._engine = wasmtime.Engine(config)
        self._module = wasmtime.Module(self._engine, (files("randen") / "randen.wasm").read_bytes())
        self._latest = _Instance(self._engine, self._module)

    def rng_kinds(self) -> str:
        return self._instance().call("randen_rng_kinds", lambda _: (b"", ()))[1].decode()

    def rng_seeds(self, opened_seed: str, count: int, /) -> bytearray:
        seed = opened_seed.encode()
        return self._instance().call(
            "randen_rng_seeds", lambda at: (seed, (at, len(seed), count)), len(seed)
        )[1]

    def open_rng(self, token: str, key: bytes | None, /) -> _Name:
        inputs, size = token.encode() + (key or b""), len(token)
        return self._open("randen_rng_open", inputs, lambda at: (at, size, at + size if key else 0))

    def replay_rng(self, record: bytes, go_on: bool, /) -> _Name:
        return self._open("randen_rng_replay", record, lambda at: (at, len(record), int(go_on)))

    def take_rng(self, entries: bytearray, start: int, key_id: str, /) -> _Name:
        size = SEED_BYTES + KEY_BYTES
        inputs = bytearray(size) + key_id.encode()
        inputs[:size] = memoryview(entries)[start : start + size]
        entries[start : start + size] = bytes(size)
        try:
            return self._open(
                "randen_rng_open_seed",
                inputs,
                lambda at: (at, SEED_BYTES, at + size, len(key_id), at + SEED_BYTES),
            )
        finally:
            inputs[:size] = bytes(size)

    def _instance(self) -> _Instance:
        if self._latest.has_trapped or self._latest.process != os.getpid():
            self._latest = _Instance(self._engine, self._module)
        return self._latest

    def _open(
        self, function: str, inputs: bytes | bytearray, arguments: Callable[[int], tuple[int, ...]]
    ) -> _Name:
        instance = self._instance()
        pointer, _ = instance.call(function, lambda at: (inputs, arguments(at)), len(inputs))
        return _Name(_Handle(instance, pointer))
