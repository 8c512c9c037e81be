import subprocess

from tests.support.programs import RANDEND


def refused_start(*flags, **options):
    """The one line with which the daemon refuses to start."""
    command = [RANDEND, "--listen=127.0.0.1:0", "--metrics=", *flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert done.returncode == 1, done.stderr
    (line,) = done.stderr.splitlines()
    return line
