"""Running the tools and servers that the deployment checks use."""

import subprocess
import time
import urllib.request
from contextlib import contextmanager

from tests.support.programs import ROOT

VERSION = (ROOT / "VERSION").read_text().strip()
PATIENCE_SECONDS = 180


def attempt(*command, **options):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, **options
    )


def run(*command, **options):
    done = attempt(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wait_for(condition, explain=lambda: ""):
    """Returns the condition's first true value. A failed connection counts as false."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            if value := condition():
                return value
        except OSError:
            pass
        time.sleep(0.2)
    raise AssertionError(f"gave up waiting\n{explain()}")


def http_get(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, timeout=30) as reply:
        return reply.read().decode()


@contextmanager
def server(log, ready, *command):
    """Runs the command for the length of the block, which starts once `ready()` is true."""
    with (
        open(log, "wb") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as child,
    ):
        try:
            wait_for(lambda: child.poll() is not None or ready(), log.read_text)
            assert child.poll() is None, log.read_text()
            yield
        finally:
            child.kill()
