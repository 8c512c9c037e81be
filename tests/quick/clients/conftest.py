import pytest

from tests.quick.clients.drivers import LANGUAGES, Driver
from tests.quick.clients.stand_in import StandIn


@pytest.fixture(scope="session")
def clients(tmp_path_factory):
    drivers = {name: Driver(name, tmp_path_factory.mktemp(name)) for name in LANGUAGES}
    yield drivers
    for driver in drivers.values():
        driver.close()


@pytest.fixture(params=LANGUAGES)
def client(request, clients):
    return clients[request.param]


@pytest.fixture
def stand_in(daemon):
    with StandIn(daemon) as running:
        yield running
