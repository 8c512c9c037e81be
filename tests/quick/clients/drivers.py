"""Runs each client library through its driver, a small program that uses only the public interface.

A driver reads lines of `ADDRESS SECONDS SEED FILE JOB COUNT`. For each it makes a new client with
that timeout, does the job in the session of the seed (fresh if that is `-`), writes the values to
the file, and prints `ok`, or `error` and the message. Numbers are 64-bit and little-endian.

  bytes, normal, order  COUNT bytes; standard normal values; the shuffled indices below COUNT
  skipped               COUNT standard normal values after the first 7
  subset                COUNT indices below 2^40, without replacement
  weighted              one index, by COUNT weights of 1
  choices               COUNT indices, with replacement, by the weights 2, 3 and 5
  uuids                 COUNT UUIDs, back to back
  each                  COUNT normal values, of which value i has the mean i
  assign                the position of the arm of COUNT units (see `units`) among "a" and "b"
  long_assign           the same, with each unit repeated 1,000 times
  two_assigns           a batch that does so twice
  small_batch           a batch of COUNT draws of 8 bytes, at the draws from 0 on
  large_batch           a batch of COUNT bytes, COUNT normal values and COUNT bytes, at draws 0 to 2
  repeating_batch       small_batch, and draw 0 again at its end
  next_child            8 bytes from each of the next two children of a cursor at the draw COUNT
  child                 8 bytes from the child "c" of the draw COUNT
  spread                COUNT calls for a byte, round-robin over the sockets of `unix:PATH,PATH`
"""

import functools
import os
import select
import subprocess
import sys

from tests.support.programs import BIN, ROOT

HERE = ROOT / "tests/quick/clients"
LANGUAGES = "cpp", "python", "go"
# Long enough for a loaded machine.
PATIENCE = 120


@functools.cache
def units(count):
    """Three printable bytes each, and all different up to 729,000."""
    letters = [chr(33 + i) for i in range(90)]
    return [letters[i % 90] + letters[i // 90 % 90] + letters[i // 8100 % 90] for i in range(count)]


def command_of(language, directory):
    if language == "python":
        return [sys.executable, HERE / "python_driver.py"]
    if language == "cpp":
        return [BIN / "tests/quick/clients/cpp_driver"]
    # With -race, the build shares its packages with the Go client's own tests.
    build = ["go", "-C", HERE / "go", "build", "-race", "-buildvcs=false", "-o", directory / "go"]
    subprocess.run(build, env=os.environ | {"CGO_ENABLED": "1"}, check=True)
    return [directory / "go"]


class Refused(Exception):
    """The client returned an error."""


class Driver:
    def __init__(self, language, directory):
        self._command = functools.cache(lambda: command_of(language, directory))
        self._file = directory / "values"
        self._process = None

    def draw(self, server, job, count, seed="demo", timeout=PATIENCE):
        """Returns the job's values as bytes."""
        self._process = self._process or subprocess.Popen(
            self._command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ
            | {"PYTHONPATH": f"{ROOT}:{ROOT}/client/python/src", "GORACE": "halt_on_error=1"},
        )
        line = server.address, timeout, seed or "-", self._file, job, count
        print(*line, file=self._process.stdin, flush=True)
        answered, _, _ = select.select([self._process.stdout], [], [], 2 * PATIENCE)
        answer = self._process.stdout.readline() if answered else ""
        if answer.startswith("error "):
            raise Refused(answer)
        if answer != "ok\n":
            self.close()
            raise AssertionError(f"the driver hung or crashed: {answer!r}")
        return self._file.read_bytes()

    def close(self):
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None
