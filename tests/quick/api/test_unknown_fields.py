"""An old replica must not ignore a new field and answer."""

import grpc
import pytest

from tests.support.connect import JSON
from tests.support.rpcs import VECTORS, request_of, send

FIELD_99 = b"\x98\x06\x01"
# Field 1, a session or a flag in every request, with a wire type that it never has.
FIELD_1_AS_A_FLOAT = b"\x0d\0\0\0\0"


def messages_in(message):
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for each in value if field.is_repeated else [value]:
                yield from messages_in(each)


def requests_with_every_kind_of_message():
    """Of the vectors' requests that have no error, those that hold a new kind of message."""
    calls = [
        (case["rpc"], case["request"])
        for case in VECTORS["cases"]
        if "error" not in str(case["response"])
    ]
    calls += [
        ("OpenSession", {}),
        ("GetInfo", {}),
        ("StreamDraw", {"draw": {"getBytes": {"size": 1}}}),
    ]
    seen = set()
    for rpc, fields in calls:
        kinds = {(rpc, each.DESCRIPTOR) for each in messages_in(request_of(rpc, fields))}
        if kinds - seen:
            seen |= kinds
            yield rpc, fields


def errors_of(daemon, rpc, request):
    """The call's error, or those of a batch's draws."""
    try:
        reply = send(daemon, rpc, request)
        if rpc == "StreamDraw":
            list(reply)
    except grpc.RpcError as error:
        return [(error.code().value[0], error.details())]
    results = reply.results if rpc == "Batch" else []
    return [(each.error.code, each.error.message) for each in results if each.HasField("error")]


@pytest.mark.parametrize("extra, number", [(FIELD_99, 99), (FIELD_1_AS_A_FLOAT, 1)], ids=str)
def test_an_unknown_field_in_any_message_of_any_request_is_refused(daemon, extra, number):
    if getattr(daemon.stub, "content_type", None) == JSON:
        pytest.skip(
            "JSON has no field numbers; tests/quick/server/test_http.py tries unknown names"
        )
    covered = set()
    for rpc, fields in requests_with_every_kind_of_message():
        for place, _ in enumerate(messages_in(request_of(rpc, fields))):
            request = request_of(rpc, fields)
            message = list(messages_in(request))[place]
            message.MergeFromString(extra)
            covered.add(message.DESCRIPTOR.full_name)
            ((code, text),) = errors_of(daemon, rpc, request)
            assert code == grpc.StatusCode.INVALID_ARGUMENT.value[0], text
            assert f"field number {number}," in text

    # So that a new kind of message can't go untested.
    types = request.DESCRIPTOR.file.message_types_by_name
    requests = [each for name, each in types.items() if name.endswith("Request")]
    nested = [inner for each in requests for inner in each.nested_types]
    assert covered == {each.full_name for each in [types["Session"], *requests, *nested]}
