"""One draw of a session, read as bytes, words or a sequence of values."""

from functools import cache
from itertools import count, islice

from tests.support.model import randen_stream, trivium
from tests.support.model.keys import node_key

SEGMENTS_PER_PART = 1024
PART = SEGMENTS_PER_PART * randen_stream.SEGMENT
BLOCK = 16_384

# Each has a SEGMENT size, and chunks(node, purpose, draw, offset) yields its stream from there on.
GENERATORS = {"GENERATOR_RANDEN": randen_stream, "GENERATOR_TRIVIUM": trivium}


class Reader:
    def __init__(self, chunks):
        self.chunks = chunks
        self.buffer = b""
        self.used = 0

    def read(self, size):
        while len(self.buffer) < size:
            self.buffer += next(self.chunks)
        data, self.buffer = self.buffer[:size], self.buffer[size:]
        self.used += size
        return data

    def word(self):
        return int.from_bytes(self.read(8), "little")

    def half(self):
        return int.from_bytes(self.read(4), "little")


class ColumnReader:
    """One value's halves, where `integer` or `bernoulli` has a column."""

    def __init__(self, halves):
        self.halves = halves

    def half(self):
        return next(self.halves)

    def word(self):
        return self.half() | self.half() << 32


class Draw:
    def __init__(self, session, keys=()):
        self.node = node_key(session, keys)
        self.number = int(session.get("draw", 0))
        self.generator = GENERATORS[session.get("generator", "GENERATOR_RANDEN")]
        self.part = SEGMENTS_PER_PART * self.generator.SEGMENT

    def reader(self, purpose, offset=0):
        return Reader(self.generator.chunks(self.node, purpose, self.number, offset))

    def column_readers(self, purpose, offset, size):
        """Yields the reader of each of `size` values, starting with value `offset`."""

        @cache
        def segment(block, number):
            start = block * self.part + number * self.generator.SEGMENT
            return self.reader(purpose, start).read(4 * min(BLOCK, offset + size - block * BLOCK))

        def halves(block, place):
            for number in count():
                yield int.from_bytes(segment(block, number)[4 * place : 4 * place + 4], "little")

        for index in range(offset, offset + size):
            yield ColumnReader(halves(*divmod(index, BLOCK)))

    def sequence(self, purpose, sampler, offset, size):
        """Returns `size` values of `sampler(reader)`, starting with value `offset`."""
        first, skip = divmod(offset, BLOCK)
        readers = (self.reader(purpose, block * self.part) for block in count(first))
        values = (sampler(reader) for reader in readers for _ in range(BLOCK))
        return list(islice(values, skip, skip + size))
