"""Takes the vectors through a relay: a program that makes the calls on a language's stock gRPC.

A relay reads lines of `RPC REQUEST`, and for each writes a line with the list of replies, all in
the JSON mapping of Protocol Buffers, with the proto's names. It never sees the expected replies.
"""

import json
import re
import subprocess

from google.protobuf import json_format
from randen.v1 import random_pb2

from tests.support.programs import ROOT
from tests.support.rpcs import VECTORS

CASES = VECTORS["cases"]


def run(*command, cwd=ROOT, **options):
    """Returns the output of a command that must succeed."""
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=1800, **options
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def _proto_names(value):
    if isinstance(value, list):
        return [_proto_names(each) for each in value]
    if isinstance(value, dict):
        return {re.sub("(?=[A-Z])", "_", key).lower(): _proto_names(value[key]) for key in value}
    return value


def relay(command, cases):
    """Returns each case's list of replies."""
    lines = "".join(f"{c['rpc']} {json.dumps(_proto_names(c['request']))}\n" for c in cases)
    return [json.loads(line) for line in run(*command, input=lines).split("\n")[:-1]]


def grpcurl(daemon, case):
    printed = run(
        *("grpcurl", "-plaintext", "-import-path", "proto", "-proto", "randen/v1/random.proto"),
        *("-d", "@", daemon.address, f"randen.v1.RandomService/{case['rpc']}"),
        input=json.dumps(case["request"]),
    )
    # A stream's replies follow one another, and only their own braces start a line.
    return json.loads("[" + printed.replace("}\n{", "},{") + "]")


def _joined(rpc, replies):
    """One encoded reply, so that every bit of a real counts."""
    kind = getattr(random_pb2, f"{rpc}Response")
    first, *chunks = [json_format.ParseDict(reply, kind()) for reply in replies]
    for chunk in chunks:
        assert chunk.mode == first.mode
        first.data += chunk.data
    return first.SerializeToString()


def mismatches(cases, replies):
    """The names of the cases whose replies are not the vectors'."""
    assert cases
    return [
        case["name"]
        for case, got in zip(cases, replies, strict=True)
        if _joined(case["rpc"], got) != _joined(case["rpc"], [case["response"]])
    ]
