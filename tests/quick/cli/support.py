import base64
import subprocess
from contextlib import contextmanager

from tests.support.daemon import KEY
from tests.support.model import rpcs
from tests.support.programs import RANDEN, randen


def text(*args, **options):
    return randen(*args, **options).stdout.decode()


def integers(*args, **options):
    return [int(word) for word in randen(*args, **options).stdout.split()]


def fails(status, *args, **options):
    """Checks that the command fails with no output, and returns its message."""
    done = randen(*args, check=False, **options)
    assert (done.returncode, done.stdout) == (status, b""), done.stderr
    assert done.stderr.startswith(b"randen: ")
    return done.stderr.decode()


def numbered(count):
    """Lines that hold their own index."""
    return "".join(f"{i}\n" for i in range(count)).encode()


def model(rpc, session, **request):
    """What the Python model replies."""
    return rpcs.call(rpc, {"session": session, **request}, [KEY])


def model_bytes(session, size, offset=0):
    return base64.b64decode(model("GetBytes", session, size=size, offset=offset)["data"])


def model_indices(rpc, session, **request):
    return [int(index) for index in model(rpc, session, **request)["indices"]]


@contextmanager
def running(*args, **options):
    """Starts the CLI with pipes for its output, and never leaves it behind."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([RANDEN, *map(str, args)], **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()
