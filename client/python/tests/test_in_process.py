"""What is particular to the client with no daemon. The other files run on it too."""

import asyncio
import pickle
import subprocess
import sys
import threading
from itertools import product

import numpy as np
import pytest
import randen

from client.python.tests.programs import environment
from tests.support.daemon import KEY, KEY_ID

pytest.importorskip("randen_engine")

# It would take minutes, in an array that is never touched.
SLOW = {"count": 10**9, "sigma": 3}


@pytest.fixture
def place():
    return "engine"


def python(code):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=120)


def test_it_imports_no_grpc():
    done = python("""
import asyncio, sys, randen
session = randen.Client.in_process().open_session()
session.normal(3), session.uuids(3), session.numpy(), randen.Random(session).random()
asyncio.run(randen.AsyncClient.in_process().bytes(10**6))
print([name for name in sys.modules if name.startswith("grpc")])
""")
    assert done.stdout == "[]\n", done.stderr


@pytest.mark.parametrize(
    ("engine", "error"),
    [("None", "needs the engine"), ("types.SimpleNamespace(__version__='0.9')", "engine is 0.9")],
)
def test_a_missing_or_other_engine(engine, error):
    done = python(f"""
import sys, types, randen
sys.modules["randen_engine"] = {engine}
randen.Client.in_process()
""")
    assert error in done.stderr
    assert f"install randend-engine {randen.__version__}" in done.stderr


@pytest.mark.parametrize(
    "call",
    [
        lambda s: s.normal(3, stddev=-1),
        lambda s: s.gamma(shape=[1.0, float("nan")]),
        lambda s: s.poisson(mean=[1.0] * 1_000_005 + [-1.0]),
        lambda s: s.sample("abc", 2, weights=[0, 0, 1]),
        lambda s: s.bytes(1, key_grade=True),
        lambda s: s.arm("", {"a": 1}),
        lambda s: s.assign(["u"], {"a": (0, 101)}),
        lambda s: s.at(1).permute(5),
        lambda s: s.strings(1, alphabet="aa"),
    ],
)
def test_errors_are_the_daemons(session, daemon, call):
    def error(source):
        with pytest.raises(randen.RandenError) as raised:
            call(source)
        return repr(raised.value)

    assert error(session) == error(
        randen.Client(daemon.address, retry_for=120).session(session.token)
    )


ODD = [
    *(None, True, 0, 3, -1, 2.5, 2**63, float("nan"), "3", (), (2, 3), [1, 2, 3]),
    *(np.int32(3), np.float32(0.5), np.array(3), np.arange(3), np.arange(1, 7)[::2]),
    *(np.full(1, 0.5), np.full(3, 1 / 3), np.ones((3, 1)), np.eye(3), np.ones(3, ">f8")),
]
CALLS = [
    lambda s, a, b: s.normal(a, mean=b),
    lambda s, a, b: s.normal(3, stddev=a, offset=b),
    lambda s, a, b: s.binomial(n=a, p=b),
    lambda s, a, b: s.bernoulli(a, p=b),
    lambda s, a, b: s.integers(a, max=b),
    lambda s, a, b: s.multinomial(n=a, p=b),
    lambda s, a, b: s.multivariate_normal(mean=a, covariance=b),
    lambda s, a, b: s.bytes(a, offset=b),
    lambda s, a, b: s.uuids(a, offset=b),
    lambda s, a, b: s.strings(2, length=a, alphabet=b),
    lambda s, a, b: s.shuffle_indices(a, offset=b),
    lambda s, a, b: s.sample_indices(a, b),
    lambda s, a, b: s.sample_indices(3, 2, weights=a, offset=b),
    lambda s, a, b: s.sample("abc", a, weights=b, replace=True),
    lambda s, a, b: s.position.at(0).permute(a, count=b),
    lambda s, a, b: s.position.at(0).arm(a, {"x": b, "y": 1}),
    lambda s, a, b: s.position.at(0).assign([a], {"x": b}),
]


@pytest.mark.parametrize("call", CALLS, ids=range(len(CALLS)))
def test_the_fast_path_takes_arguments_as_the_general_one_does(session, call):
    def outcome(cursor, *arguments):
        try:
            return repr(call(cursor, *arguments)), cursor.position
        except (TypeError, randen.InvalidArgumentError) as error:
            return repr(error), cursor.position

    general = session.at(0)
    general._node = None
    for pair in product(ODD, ODD):
        assert outcome(session.cursor(), *pair) == outcome(general.cursor(), *pair), pair


def test_keys(tmp_path, monkeypatch):
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys/current").write_text(KEY.hex())
    monkeypatch.chdir(tmp_path)
    session = randen.Client.in_process("keys").open_session()
    assert session.key_id == KEY_ID
    with pytest.raises(randen.UnknownKeyError, match=KEY_ID):
        randen.Client.in_process().session(session.token).normal(1)

    stored = pickle.dumps(session)
    assert KEY not in stored and KEY.hex().encode() not in stored
    monkeypatch.chdir("/")
    assert pickle.loads(stored).bytes(8) == session.bytes(8)
    with pytest.raises(randen.InvalidArgumentError, match="absent"):
        randen.Client.in_process(tmp_path / "absent")


def test_a_timeout_ends_a_long_draw(session):
    with pytest.raises(randen.DeadlineExceededError, match="timeout of 0.01 s"):
        session.with_timeout(0.01).discrete_gaussian(**SLOW)
    assert session.with_timeout(120).bytes(10**6) == session.bytes(10**6)


def test_ctrl_c_ends_a_long_draw():
    done = python(f"""
import signal, randen
session = randen.Client.in_process().session(seed=1)
signal.signal(signal.SIGPROF, signal.default_int_handler)
signal.setitimer(signal.ITIMER_PROF, 0.05)
session.discrete_gaussian(**{SLOW})
""")
    assert "in _numbers" in done.stderr and done.stderr.endswith("KeyboardInterrupt\n")


def test_cancelling_a_task_ends_its_draw(awaited, monkeypatch):
    started, outcomes, to_thread = threading.Event(), [], asyncio.to_thread

    def watched(function, *arguments):
        started.set()
        try:
            function(*arguments)
        except randen.RandenError as error:
            outcomes.append(error)

    async def main():
        task = asyncio.create_task(awaited.discrete_gaussian(**SLOW))
        assert await to_thread(started.wait, 120)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    monkeypatch.setattr(asyncio, "to_thread", lambda *call: to_thread(watched, *call))
    asyncio.run(main())
    assert len(outcomes) == 1
