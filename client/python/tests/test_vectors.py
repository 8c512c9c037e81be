"""The checked-in vectors, through the public interface."""

import asyncio

import numpy as np
import pytest
import randen
from google.protobuf.json_format import MessageToDict, ParseDict
from randen.v1 import random_pb2 as pb

from tests.support.model import session_token
from tests.support.rpcs import VECTORS

BATCH_FIELDS = {
    field.name: field.message_type.name.removesuffix("Request")
    for field in pb.BatchRequest.Draw.DESCRIPTOR.fields
}


def cases(*rpcs):
    chosen = [case for case in VECTORS["cases"] if case["rpc"] in rpcs]
    assert chosen
    return pytest.mark.parametrize("case", chosen, ids=[case["name"] for case in chosen])


def parse(case):
    return (
        ParseDict(case["request"], getattr(pb, case["rpc"] + "Request")()),
        ParseDict(case["response"], getattr(pb, case["rpc"] + "Response")()),
    )


def session_of(client, message):
    if message.token:
        session = client.session(message.token)
        for part in message.path:
            session = session.child(part)
        return session.at(message.draw or session.draw)
    if message.exported:
        # A token is the only way in for an exported key.
        return client.session(session_token.token(MessageToDict(message)))
    generator = "trivium" if message.generator == pb.GENERATOR_TRIVIUM else "randen"
    session = client.session(seed=message.seed, key_id=message.key_id or None, generator=generator)
    for part in message.path:
        session = session.child(part)
    return session.at(message.draw)


def given(message, *names):
    return {field.name: value for field, value in message.ListFields() if field.name in names}


def arms_of(request):
    arms = {arm.name: [] if arm.HasField("range") else arm.weight for arm in request.arms}
    for arm in request.arms:
        if arm.HasField("range"):
            arms[arm.name].append((getattr(arm.range, "from"), arm.range.to))
    return arms


def parameters_of(request, kind):
    parameters = {field.name: value for field, value in getattr(request, kind).ListFields()}
    for column in getattr(request, "each", ()):
        parameters[column.parameter] = column.reals or column.integers
    if "covariance" in parameters:
        parameters["covariance"] = np.reshape(
            parameters["covariance"], (len(parameters["mean"]), -1)
        )
    return parameters | ({"dtype": np.float32} if getattr(request, "single", False) else {})


def ask(source, rpc, request):
    """Makes the call that a user would for that request."""
    if rpc == "GetBytes":
        return source.bytes(request.size, offset=request.offset)
    if rpc == "Assign":
        return source.assign(request.units, arms_of(request))
    place = given(request, "offset", "count")
    if rpc == "Permute":
        return source.permute(request.size, **place)
    if rpc == "Shuffle":
        if request.items and not place:
            return source.shuffled(list(request.items))
        return source.shuffle_indices(request.size or len(request.items), **place)
    if rpc == "Sample":
        how = {"weights": list(request.weights) or None, "replace": request.with_replacement}
        if request.items and not request.offset:
            return source.sample(list(request.items), request.count, **how)
        population = request.population or len(request.items) or len(request.weights)
        return source.sample_indices(population, **place, **how)
    kind = request.WhichOneof("kind" if rpc == "GetTokens" else "distribution")
    method = {"integer": "integers", "text": "strings", "uuid": "uuids"}.get(kind, kind)
    if rpc == "GetNumbers" and (request.units or request.integer_units):
        ids = request.units or np.array(request.integer_units)
        return getattr(source.per(ids), method)(**parameters_of(request, kind))
    return getattr(source, method)(**{"count": 1} | place | parameters_of(request, kind))


def check(result, rpc, request, response):
    if rpc in ("GetBytes", "StreamBytes"):
        assert result == response.data
    elif rpc == "GetTokens":
        assert result == response.tokens
    elif rpc == "GetNumbers" and response.reals:
        assert (
            result.tobytes() == np.array(response.reals, "f4" if request.single else "f8").tobytes()
        )
    elif rpc == "GetNumbers":
        assert result.ravel().tolist() == list(response.integers)
    elif rpc == "Assign":
        names = [*(arm.name for arm in request.arms), None]
        assert result == [names[index] for index in response.indices]
    elif isinstance(result, list):
        assert result == response.items
    elif getattr(request, "items", None):
        assert [request.items[index] for index in result] == response.items
    else:
        assert result.tolist() == response.indices


@cases(*BATCH_FIELDS.values())
def test_call(client, awaited, case):
    request, response = parse(case)
    result = ask(session_of(client, request.session), case["rpc"], request)
    check(result, case["rpc"], request, response)

    # In this process, an awaited call takes the engine's general path, and a blocking one may not.
    later = ask(session_of(awaited, request.session), case["rpc"], request)
    check(asyncio.run(later), case["rpc"], request, response)


@cases("StreamBytes")
def test_stream(client, case):
    request, response = parse(case)
    session = session_of(client, request.session)
    chunks = session.stream(request.size, **given(request, "offset", "chunk_size"))
    check(b"".join(chunks), "StreamBytes", request, response)


@cases("Batch")
def test_batch(client, case):
    request, response = parse(case)
    checks = []
    with client.batch() as batch:
        for draw, result in zip(request.draws, response.results, strict=True):
            field = draw.WhichOneof("request")
            rpc, one = BATCH_FIELDS[field], getattr(draw, field)
            pending = ask(batch.of(session_of(client, one.session)), rpc, one)
            checks.append((pending, rpc, one, getattr(result, field)))
    for pending, *expected in checks:
        check(pending.result(), *expected)


def test_tokens(client):
    assert VECTORS["tokens"]
    for case in VECTORS["tokens"]:
        session = session_of(client, ParseDict(case["session"], pb.Session()))
        assert session.token == case["token"]
        assert client.session(f" {case['token']}\r\n") == session


def test_bad_tokens(client):
    assert VECTORS["bad_tokens"]
    for token in VECTORS["bad_tokens"]:
        with pytest.raises(randen.InvalidArgumentError, match="bad session token"):
            client.session(token)
