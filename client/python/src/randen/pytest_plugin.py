"""Gives each test a session of its own, and tells how to replay a test that fails."""

import hashlib
import shlex
from collections.abc import Generator, Iterator

import pytest

import randen
from randen._identity import MAX_TEXT_BYTES

_REPLAY = pytest.StashKey[str]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("randen")
    group.addoption(
        "--randen-server",
        metavar="ADDRESS",
        help="the randend to draw from; default: $RANDEN_SERVER, or else 127.0.0.1:7310",
    )
    group.addoption(
        "--randen-session",
        metavar="TOKEN",
        help="replay the run that printed this token; default: a new session for each run",
    )


@pytest.fixture(scope="session")
def randen_client(pytestconfig: pytest.Config) -> Iterator[randen.Client]:
    """The client behind `randen_session`. Override it to use TLS, or to start a daemon."""
    with randen.Client(pytestconfig.getoption("--randen-server")) as client:
        yield client


@pytest.fixture(scope="session")
def randen_root(randen_client: randen.Client, pytestconfig: pytest.Config) -> randen.Session:
    """The session of the whole run."""
    token = pytestconfig.getoption("--randen-session")
    if token is not None:
        return randen_client.session(token)
    try:
        # With no key in it, a failure in CI replays against any daemon.
        return randen_client.open_session(seed_only=True)
    except randen.PermissionDeniedError:
        return randen_client.open_session()


@pytest.fixture
def randen_session(randen_root: randen.Session, request: pytest.FixtureRequest) -> randen.Session:
    """A child of the run's session, named by the test, so other tests can't change its results."""
    node: pytest.Item = request.node
    token = "TOKEN" if randen_root.kind == "secret" else randen_root.token
    node.stash[_REPLAY] = shlex.join(["pytest", f"--randen-session={token}", node.nodeid])
    name = node.nodeid.encode(errors="backslashreplace")
    if len(name) > MAX_TEXT_BYTES:
        return randen_root.child(hashlib.sha256(name).hexdigest())
    return randen_root.child(name.decode())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and _REPLAY in item.stash:
        report.sections.append(("Replay with randen", item.stash[_REPLAY]))
    return report
