import pytest

from tests.support.daemon import KEY, Daemon


@pytest.fixture(scope="session")
def daemon():
    """A daemon that holds the vectors' key, shared by tests that leave it as they found it."""
    with Daemon(keys={"current": KEY}) as running:
        yield running
