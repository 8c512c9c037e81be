import pytest


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    """Each test runs in an empty directory, with no daemon configured."""
    monkeypatch.delenv("RANDEN_SERVER", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["in-process", "daemon"])
def where(request, daemon):
    """The options for each place to draw in. Both hold the same key."""
    return ["--server", daemon.address] if request.param == "daemon" else ["--keys", daemon.keys]
