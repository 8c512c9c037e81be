import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from randen.v1 import random_pb2

from tests.quick.cli.support import fails, integers, model_indices, numbered, running
from tests.support.daemon import Daemon
from tests.support.programs import randen

AWKWARD = b"\xff\xfe\n\n\0a\0\r\n" + b"x" * 31 + b"\n" + b"y" * 32 + b"\n" + b"z" * 300_000


@pytest.mark.skipif(not shutil.which("shuf"), reason="GNU shuf is not installed")
@pytest.mark.parametrize(
    "args, data",
    [
        ("", b""),
        ("", b"\n" * 200),
        pytest.param("", AWKWARD, id="awkward"),
        pytest.param("file -z", AWKWARD, id="awkward-z"),
        ("-", b"a\nb"),
        ("--head-count=9 file", b"a\nb\n"),
        ("-n 5 -n 2 -n 3", b"a\n" * 9),
        ("-n 99999999999999999999999", b"a\nb\n"),
        ("-n0 missing", b""),
        ("-rn0", b""),
        ("-rn3", b"a"),
        ("--rep --head 2 --zero", b"a"),
        ("-r", b""),
        ("-e", b"a\n"),
        ("-er", b""),
        ("a b -ze c", b""),
        ("-e -- -n a", b""),
        ("-i 3-9", b""),
        ("--input-range=5-4", b""),
        ("-zi 18446744073709551610-18446744073709551615", b""),
        ("-r -n 3 -i 7-7", b""),
        ("-r -i 5-4", b""),
        ("-i 5-3", b""),
        ("-i 0-18446744073709551615", b""),
        ("-i 1-x", b""),
        ("-i 7", b""),
        ("-i 1-2 -i 1-2", b""),
        ("-i 1-2 -e", b""),
        ("-i 1-2 file", b""),
        ("file file", b""),
        ("-n -1", b""),
        ("-n 1K", b""),
        ("-n", b""),
        ("missing", b""),
        (".", b""),
        ("-o missing/out", b"a\n"),
        ("-o /dev/full", b"a\n"),
        ("-o /dev/stdout", b"a\nb\n"),
    ],
)
def test_behaves_as_gnu_shuf(args, data):
    Path("file").write_bytes(data)
    theirs = subprocess.run(["shuf", *args.split()], input=data, capture_output=True)
    ours = randen("shuffle", *args.split(), input=data, check=False)
    end = b"\0" if "z" in args else b"\n"
    assert sorted(ours.stdout.split(end)) == sorted(theirs.stdout.split(end))
    assert bool(ours.returncode) == bool(ours.stderr) == bool(theirs.returncode)


def test_an_argument_with_a_newline_stays_one_line():
    assert randen("shuffle", "-e", "a\nb", "c").stdout in (b"a\nb\nc\n", b"c\na\nb\n")


def test_gives_the_order_of_the_rpcs(where):
    shuffle, session = [*where, "--seed", "s", "shuffle"], {"seed": "s"}
    order = model_indices("Shuffle", session, size=300)
    assert integers(*shuffle, input=numbered(300)) == order
    assert integers(*shuffle, "-n7", "-e", *range(300)) == order[:7]
    assert integers(*shuffle, "-i", "10-309") == [10 + index for index in order]
    repeats = model_indices("Sample", session, population=9, count=50, withReplacement=True)
    assert integers(*shuffle, "-rn50", input=numbered(9)) == repeats
    vast = model_indices("Shuffle", session, size=2**64 - 1, count=3)
    assert integers(*shuffle, "-n3", "-i", f"1-{2**64 - 1}") == [1 + index for index in vast]


def test_a_file_past_the_rpc_limit(where, daemon):
    size = 1_200_000
    order = integers(*where, "--seed", "s", "shuffle", input=numbered(size))
    assert np.array_equal(np.sort(order), np.arange(size))
    request = random_pb2.ShuffleRequest(session={"seed": "s"}, size=size, offset=999_990, count=20)
    assert order[999_990:1_000_010] == daemon.stub.Shuffle(request).indices


def test_a_big_fresh_shuffle_needs_no_sessions():
    with Daemon("--sessions=off") as strict:
        order = integers("--server", strict.address, "shuffle", "-i", "0-1000000")
    assert np.array_equal(np.sort(order), np.arange(1_000_001)) and order[:9] != list(range(9))


@pytest.mark.parametrize("command", ["shuffle -re a b", "shuffle -i 1-10000000000000", "bytes"])
def test_endless_output_ends_quietly_on_a_closed_pipe(where, command):
    # Python ignores SIGPIPE, as systemd does, and the child inherits that.
    with running(*where, *command.split(), restore_signals=False) as process:
        assert len(process.stdout.read(100_000)) == 100_000
        process.stdout.close()
        assert (process.wait(timeout=120), process.stderr.read()) == (-signal.SIGPIPE, b"")


def test_output_onto_the_input_keeps_its_link_and_mode():
    Path("list").write_bytes(numbered(100))
    Path("list").chmod(0o640)
    Path("link").symlink_to("list")
    randen("--seed", "s", "shuffle", "list", "-o", "link")
    shuffled = randen("--seed", "s", "shuffle", input=numbered(100)).stdout
    assert Path("list").read_bytes() == shuffled
    assert Path("link").is_symlink() and Path("list").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("command", ["shuffle list", "shuffle -", "sample -n 90000 list"])
def test_a_failed_write_onto_the_input_loses_nothing(command):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    lines = numbered(100_000)
    Path("list").write_bytes(lines)
    message = fails(1, *command.split(), "-o", "list", input=lines, preexec_fn=limit_file_size)
    assert 'writing "list": File too large' in message
    assert Path("list").read_bytes() == lines and os.listdir() == ["list"]


def test_an_interrupted_write_onto_the_input_loses_nothing():
    Path("list").write_bytes(b"a\nb\n")
    with running("shuffle", "-r", "list", "-o", "list") as process:
        while len(os.listdir()) < 2 and process.poll() is None:
            time.sleep(0.002)
        process.terminate()
        assert process.wait(timeout=120) == -signal.SIGTERM
    assert Path("list").read_bytes() == b"a\nb\n" and os.listdir() == ["list"]


def test_a_signal_does_not_cut_the_copy_of_the_draft_short():
    size = Path("list").write_bytes((b"x" * 999 + b"\n") * 50_000)
    with running("shuffle", "list", "-o", "list") as process:
        while os.path.getsize("list") == size and process.poll() is None:
            pass
        process.terminate()
        process.wait(timeout=120)
    assert os.path.getsize("list") == size and os.listdir() == ["list"]


def test_output_is_truncated_only_once_there_is_a_result():
    Path("out").write_bytes(b"old\n")
    fails(1, "--server", "unix:absent", "shuffle", "-e", "a", "-o", "out")
    assert Path("out").read_bytes() == b"old\n"
    randen("shuffle", "-e", "-o", "out")
    assert Path("out").read_bytes() == b""


@pytest.mark.parametrize("old", [b"", b"longer than the output\n"])
def test_whoever_holds_the_output_file_open_sees_the_output(old):
    Path("out").write_bytes(old)
    with open("out", "rb") as held:
        randen("shuffle", "-o", "out", input=b"a\nb\n")
        assert sorted(held.read().splitlines()) == [b"a", b"b"]
    assert os.listdir() == ["out"]
