import pytest
import randen


@pytest.fixture
def client(daemon):
    return randen.Client(daemon.address, retry_for=120)


@pytest.fixture
def session(client):
    return client.session(seed="p").child("q")
