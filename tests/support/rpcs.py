"""Calls any RPC by name, with messages in the JSON form that the vectors and the model use."""

import json

from google.protobuf import json_format
from randen.v1 import random_pb2

from tests.support.programs import ROOT


def read_vectors():
    """Returns every file of RPC vectors as one. They share a key."""
    paths = sorted(ROOT.glob("tests/vectors/rpc_*.json"))
    files = [json.loads(path.read_text(encoding="utf-8")) for path in paths]
    (key,) = {file["key"] for file in files}
    lists = "cases", "tokens", "bad_tokens"
    return {"key": key} | {name: [each for file in files for each in file[name]] for name in lists}


VECTORS = read_vectors()


def request_of(rpc, fields):
    return json_format.ParseDict(fields, getattr(random_pb2, f"{rpc}Request")())


def send(daemon, rpc, request):
    """Returns the response, with the chunks of StreamBytes joined."""
    reply = getattr(daemon.stub, rpc)(request, timeout=120)
    if rpc != "StreamBytes":
        return reply
    chunks = list(reply)
    (mode,) = {chunk.mode for chunk in chunks} or {random_pb2.MODE_UNSPECIFIED}
    return random_pb2.StreamBytesResponse(mode=mode, data=b"".join(c.data for c in chunks))


def call_json(daemon, rpc, fields):
    return json_format.MessageToDict(send(daemon, rpc, request_of(rpc, fields)))
