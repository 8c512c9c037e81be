import grpc
import pytest
from randen.v1 import random_pb2

from tests.support.connect import BINARY, JSON, ConnectStub
from tests.support.daemon import KEY, Daemon
from tests.support.rpcs import send


@pytest.fixture(scope="session", params=["grpc", JSON, BINARY])
def daemon(request):
    """The shared daemon, whose stub makes unary calls by each protocol in turn."""
    with Daemon(keys={"current": KEY}, connect=True) as running:
        if request.param != "grpc":
            running.stub = ConnectStub(running.connect_address, request.param, streams=running.stub)
        yield running


@pytest.fixture(scope="session")
def ask(daemon):
    """Calls an RPC of the shared daemon with the fields given, and returns the response."""

    def ask(rpc, **fields):
        return send(daemon, rpc, getattr(random_pb2, f"{rpc}Request")(**fields))

    return ask


@pytest.fixture(scope="session")
def refusal(ask):
    """Like `ask`, but the call must fail with `code`. Returns the message."""

    def refusal(rpc, code=grpc.StatusCode.INVALID_ARGUMENT, **fields):
        with pytest.raises(grpc.RpcError) as refused:
            ask(rpc, **fields)
        assert refused.value.code() == code, refused.value.details()
        return refused.value.details()

    return refusal
