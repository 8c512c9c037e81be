"""Long draws beside other threads, signals, forks and the end of the program."""

import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
import randen_engine
from randen.v1 import random_pb2 as pb

PRELUDE = """
import itertools, os, signal, threading
import numpy as np, randen_engine
from randen.v1 import random_pb2 as pb
engine = randen_engine.Engine(None)
node, fresh = (engine.node(root, None, False, (), True) for root in ("seed", None))
noise = pb.GetNumbersRequest(count=2**28, discrete_gaussian={"sigma": 9}, packed=True)
"""


def run(program):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(program)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_ctrl_c_stops_each_kind_of_draw():
    """The signal comes from a thread, which can send it only while the draw has released the GIL.

    Python would raise after a draw that ignored it too, so the draws' results are appended by C
    code, which never looks for signals.
    """
    assert run("""
        import sys
        sys.setswitchinterval(0.05)
        tokens = pb.GetTokensRequest(count=10**7, uuid={}).SerializeToString()
        draws = [
            (engine.draw, "GetNumbers", noise.SerializeToString(), np.empty(2**28, int), None),
            (engine.draw, "GetTokens", tokens, None, None),
            (node.numbers, 0, "discrete_gaussian", 2**28, 0, None, (9,)),
            (node.numbers, 0, "dirichlet", 2**13, 0, np.float64, (np.ones(2**15),)),
            (node.shuffle, 0, 2**28),
            (node.assign, 0, ["ann"] * 10**7, {str(i): 1 for i in range(100)}),
            (randen_engine.reservoir, bytes(32), False, range(10**11), 1),
            (randen_engine.reservoir, bytes(32), False, itertools.repeat(0, 10**10), 1),
        ]
        def interrupt(started):
            started.acquire()
            os.kill(os.getpid(), signal.SIGINT)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        finished = []
        for function, *arguments in draws:
            (started := threading.Lock()).acquire()
            threading.Thread(target=interrupt, args=[started]).start()
            try:
                started.release()
                finished.extend(itertools.starmap(function, [arguments]))
            except KeyboardInterrupt:
                pass
        print(len(finished))
    """) == "0"  # fmt: skip


def test_cancelled_stops_a_draw_within_a_piece(engine):
    arms = [{"name": str(i), "weight": 1} for i in range(1024)]
    request = pb.AssignRequest(session={"seed": "s"}, arms=arms, packed=True)
    request.units.extend(["u" * 2000] * 1000)
    out = np.full(1000, -1)
    with pytest.raises(randen_engine.Error) as raised:
        engine.draw("Assign", request.SerializeToString(), out, lambda: True)
    assert raised.value.args == (1, "the call was cancelled")
    assert out[-1] == -1
    with pytest.raises(ZeroDivisionError):
        engine.draw("Assign", request.SerializeToString(), out, lambda: 1 / 0)


def test_forks_beside_drawing_threads_neither_hang_nor_repeat():
    lines = run("""
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        def draw():
            fresh.bytes(0, 10**6, 0)
            engine.draw("GetTokens", pb.GetTokensRequest(count=999, uuid={}).SerializeToString(),
                        None, None)
        def churn():
            while True:
                (thread := threading.Thread(target=draw, daemon=True)).start()
                thread.join()
        draw()
        threading.Thread(target=churn, daemon=True).start()
        for _ in range(20):
            if (child := os.fork()) == 0:
                assert randen_engine.forks() == 1
                draw()
                os.write(1, f"{fresh.bytes(0, 16, 0).hex()}\\n".encode())
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0
        assert randen_engine.forks() == 0
    """).split()
    assert len(set(lines)) == 20


def test_a_program_may_end_while_daemon_threads_draw():
    assert not run("""
        import time
        def forever(function, *arguments):
            def loop():
                while True:
                    function(*arguments)
            threading.Thread(target=loop, daemon=True).start()
        forever(node.shuffle, 0, 30_000)
        forever(randen_engine.reservoir, bytes(32), False, (time.sleep(0) for _ in iter(int, 1)), 9)
        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)
        kept_until_the_end = Slow()
        time.sleep(0.05)
    """)


def test_a_draw_survives_an_array_that_another_thread_spoils():
    """A sampler that met NaN or a negative weight could read out of bounds, or never end."""
    program = """
        import sys
        sys.setswitchinterval(1e-4)
        array, stop = np.ones(200_000), threading.Event()

        def spoil():
            for bad in itertools.cycle((np.nan, -1e300)):
                array[-100:] = bad
                array[-100:] = 1
                if stop.is_set():
                    return

        (thread := threading.Thread(target=spoil, daemon=True)).start()
        drawn = 0
        while drawn < 40:
            counts = fresh.numbers(0, "poisson", None, 0, np.int64, (array,))
            indices = fresh.sample(0, len(array), len(array), drawn % 2 == 0, array)
            assert counts is None or 0 <= counts.min() <= counts.max() < 30
            assert indices is None or indices.max() < len(array)
            drawn += counts is not None
        stop.set()
        thread.join()
    """
    run(program)
