"""Starts the real daemon on a private Unix socket."""

import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

import grpc
from randen.v1 import random_pb2_grpc

from tests.support.programs import RANDEND

# The key of the checked-in vectors.
KEY = bytes(range(32))
KEY_ID = "5f2bdb8e06cda2dc"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Daemon:
    """A running randend. `keys` maps file names to keys; `flags` come last, and so override.

    With `tcp` it also listens on loopback, at the address in `self.tcp`, where it may hold keys
    without asking for certificates. With `connect` it serves the API over HTTP, on a second socket
    at `self.connect_socket` and on loopback at `self.connect_address`. Other options are Popen's.
    """

    def __init__(self, *flags, keys=None, tcp=False, connect=False, **options):
        # pytest's own directories can pass the 107 characters that a socket's path may have.
        self._scratch = tempfile.TemporaryDirectory(prefix="randend-")
        self.directory = Path(self._scratch.name)
        self.socket = self.directory / "socket"
        self.address = f"unix:{self.socket}"
        self.keys = self.directory / "keys"
        self.http = f"127.0.0.1:{free_port()}"
        self._options = options
        self.tcp = f"127.0.0.1:{free_port()}" if tcp else None
        listen = f"{self.address},{self.tcp}" if tcp else self.address
        self._command = [RANDEND, f"--listen={listen}", f"--metrics={self.http}"]
        if keys is not None:
            self.keys.mkdir()
            for name, key in keys.items():
                (self.keys / name).write_text(key.hex() + "\n")
            self._command.append(f"--keys={self.keys}")
        if connect:
            self.connect_address = f"127.0.0.1:{free_port()}"
            self.connect_socket = f"unix:{self.directory}/http"
            self._command.append(f"--listen_http={self.connect_socket},{self.connect_address}")
        if tcp or connect:
            self._command.append("--allow_unauthenticated")
        self._command += flags
        self.start()
        self.channel = grpc.insecure_channel(self.address)
        self.stub = random_pb2_grpc.RandomServiceStub(self.channel)

    def start(self):
        """Starts it, or starts it again on the same addresses, and waits until it is ready."""
        with open(self.directory / "log", "ab") as log:
            self.process = subprocess.Popen(self._command, stderr=log, **self._options)
        deadline = time.monotonic() + 60
        while True:
            try:
                self.get("/readyz")
                return
            except OSError:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    self.kill()
                    raise RuntimeError(f"randend did not start:\n{self.log()}") from None
                time.sleep(0.005)

    def connect(self, address=None):
        """A plain channel with a connection of its own, by default to the socket."""
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        return grpc.insecure_channel(address or self.address, options)

    def get(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.http}{path}", timeout=30) as reply:
            return reply.read().decode()

    def page(self, path):
        """The status and the text, also of an error."""
        try:
            return 200, self.get(path)
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read().decode()

    def metrics(self):
        """Maps each series, written as in the exposition format, to its value."""
        samples = (line.rsplit(" ", 1) for line in self.get("/metrics").splitlines())
        return {sample[0]: float(sample[1]) for sample in samples if sample[0][0] != "#"}

    def log(self):
        return (self.directory / "log").read_text(errors="replace")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Sends SIGTERM and returns the exit status."""
        self.process.terminate()
        return self.process.wait(timeout=60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.channel.close()
        try:
            # A sanitizer's report, or a crash, shows in the status.
            assert self.process.returncode is not None or self.stop() == 0, self.log()
        finally:
            self.kill()
            self._scratch.cleanup()
