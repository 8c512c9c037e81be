"""Gives each test a session or an Rng of its own, and tells how to replay a test that fails.

Every pytest run beside the client loads this module. So it stands outside the package, imports
that only for a test that asks, and uses nothing that an old pytest or pluggy lacks until then.
"""

from __future__ import annotations

import hashlib
import os
import secrets
import shlex
from collections.abc import Generator, Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from randen import Client, Rng, Session

_REPLAY, _RNG, _MAY_LACK_A_DAEMON = "_randen_replay", "_randen_rng", "_randen_may_lack_a_daemon"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("randen")
    group.addoption(
        "--randen-server",
        metavar="ADDRESS",
        help="the randend to draw from; default: $RANDEN_SERVER, or else randend-engine in this "
        "process if it is installed, or else 127.0.0.1:7310",
    )
    group.addoption(
        "--randen-session",
        metavar="TOKEN",
        help="replay the run that printed this token; default: a new session for each run",
    )


@pytest.fixture(scope="session")
def randen_client(pytestconfig: pytest.Config) -> Iterator[Client]:
    """The client behind `randen_session`. Override it to use TLS, or to start a daemon."""
    import randen

    address = pytestconfig.getoption("--randen-server")
    needs_a_key = ".keyed." in (pytestconfig.getoption("--randen-session") or "")
    is_named = address or os.environ.get("RANDEN_SERVER") or needs_a_key
    setattr(pytestconfig, _MAY_LACK_A_DAEMON, not is_named)
    if is_named or not find_spec("randen_engine"):
        with randen.Client(address) as client:
            yield client
    else:
        yield randen.Client.in_process()


@pytest.fixture(scope="session")
def randen_root(randen_client: Client, pytestconfig: pytest.Config) -> Session:
    """The session of the whole run."""
    token = pytestconfig.getoption("--randen-session")
    if token is not None:
        return randen_client.session(token)
    # An Rng needs neither a daemon nor the engine, so its fixture must not call either.
    if getattr(pytestconfig, _MAY_LACK_A_DAEMON, False):
        return randen_client.session(seed=secrets.token_hex(32))
    try:
        # With no key in it, a failure in CI replays anywhere.
        return randen_client.open_session(seed_only=True)
    except PermissionError:
        return randen_client.open_session()


@pytest.fixture
def randen_session(randen_root: Session, request: pytest.FixtureRequest) -> Session:
    """A child of the run's session, named by the test, so other tests can't change its results."""
    from randen._identity import MAX_TEXT_BYTES

    node, config = request.node, request.config
    # The node's own id won't do: pytest-xdist adds the name of a group to it.
    within_file = f"{node.parent.nodeid}::{node.name}".partition("::")[2]
    file = next(step.path for step in node.listchain() if isinstance(step, pytest.File))
    here = config.invocation_params.dir
    command = [
        "pytest",
        f"--randen-session={'TOKEN' if randen_root.kind == 'secret' else randen_root.token}",
        # Names start from the root directory, which other arguments might move.
        f"--rootdir={os.path.relpath(config.rootpath, here)}",
        f"{os.path.relpath(file, here)}::{within_file}",
    ]
    if randen_root.kind == "keyed" and (server := config.getoption("--randen-server")):
        command.insert(1, f"--randen-server={server}")
    setattr(node, _REPLAY, shlex.join(command))

    name = f"{os.path.relpath(file, config.rootpath)}::{within_file}".encode(
        errors="backslashreplace"
    )
    if len(name) > MAX_TEXT_BYTES:
        return randen_root.child(hashlib.sha256(name).hexdigest())
    return randen_root.child(name.decode())


@pytest.fixture
def randen_rng(randen_session: Session, request: pytest.FixtureRequest) -> Rng:
    """The Rng of the test's session. A failure prints its record."""
    from randen import Rng
    from randen._rng_backend import backend

    is_keyed = randen_session.kind == "keyed"
    rng = randen_session.rng() if is_keyed else Rng(backend().open_rng(randen_session.token, None))
    # The record holds the token, and a secret one stays out of the report.
    if randen_session.kind != "secret":
        setattr(request.node, _RNG, rng)
    return rng


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if report.failed and hasattr(item, _REPLAY):
        report.sections.append(("Replay with randen", getattr(item, _REPLAY)))
    if report.failed and hasattr(item, _RNG):
        report.sections.append(("Record of randen_rng", getattr(item, _RNG).record))
