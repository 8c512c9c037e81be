"""Puts the vectors' requests to probe.cc, which may run under qemu-user."""

import json
import string
import struct
import subprocess
from base64 import b64decode

from tests.harness.programs import ROOT

VECTORS = json.loads((ROOT / "tests/vectors/rpc_v1.json").read_text())
ALPHABET = string.digits + string.ascii_uppercase + string.ascii_lowercase
PARAMETERS = {
    "integer": {"min": 0, "max": None},
    "uniform": {"min": 0, "max": 1},
    "normal": {"mean": 0, "stddev": 1},
    "exponential": {"rate": 1},
    "bernoulli": {"p": None},
}


def run(command, *args, input=""):
    """Returns the lines that a program prints."""
    done = subprocess.run(
        [*command, *args], input=input, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def spell(value):
    if isinstance(value, list):
        return " ".join([str(len(value)), *map(spell, value)])
    if isinstance(value, str):
        value = value.encode()
    if isinstance(value, bytes):
        return "x" + value.hex()
    if isinstance(value, float):
        return str(int.from_bytes(struct.pack("<d", value), "little"))
    return str(value % 2**64)


def plan(rpc, request):
    """Returns the sampler, the purpose, the count if the request has none, and the arguments."""
    weights = [float(weight) for weight in request.get("weights", [])]
    size = int(request.get("size", request.get("population", len(request.get("items", [])))))
    rest = size - int(request.get("offset", 0))
    match rpc:
        case "GetBytes" | "StreamBytes":
            return "bytes", "bytes", size, []
        case "Shuffle":
            return "shuffle", "shuffle", rest, [size]
        case "Permute":
            return "permute", f"permute {size}", rest, [size]
        case "Sample" if request.get("withReplacement"):
            return "weighted" if weights else "indices", "sample", None, [weights or size]
        case "Sample":
            return "race" if weights else "subset", "sample", None, [weights or size]
        case "GetNumbers":
            (name,) = PARAMETERS.keys() & request.keys()
            values = (PARAMETERS[name] | request[name]).values()
            return name, name, 1, list(map(int if name == "integer" else float, values))
        case "GetTokens" if "text" in request:
            text = {"alphabet": ALPHABET, "length": 32} | request["text"]
            return "text", "text", 1, list(text.values())
        case "GetTokens":
            return "uuid", "uuid", 1, []
        case "Assign":
            arms, units = request["arms"], request.get("units", [])
            names, weights = [arm["name"] for arm in arms], [float(arm["weight"]) for arm in arms]
            return "assign", "assign", len(units), [names, units, *weights]


def question(rpc, request):
    """Returns the line of input that asks for a request's result."""
    sampler, purpose, count, arguments = plan(rpc, request)
    session = request["session"]
    values = [
        bytes.fromhex(VECTORS["key"]) if "keyId" in session else b"",
        session.get("seed", ""),
        b64decode(session.get("exported", "")),
        session.get("path", []),
        int(session.get("generator") == "GENERATOR_TRIVIUM"),
        purpose,
        int(session.get("draw", 0)),
        int(request.get("offset", 0)),
        int(request.get("count", count)),
        *arguments,
    ]
    return " ".join([sampler, *map(spell, values)]) + "\n"


def ask(command, kernel, cases):
    """Returns the bytes of each case's result."""
    questions = "".join(question(case["rpc"], case["request"]) for case in cases)
    return [bytes.fromhex(line) for line in run(command, kernel, input=questions)]


def is_response(result, case):
    request, response = case["request"], case["response"]
    if "items" in response:
        indices = struct.unpack(f"<{len(result) // 8}Q", result)
        return [request["items"][index] for index in indices] == response["items"]
    width = 4 if case["rpc"] == "Assign" else 8
    numbers = response.get("indices", []) + response.get("integers", [])
    return result == b"".join(
        [
            b64decode(response.get("data", "")),
            *((int(number) % 2**64).to_bytes(width, "little") for number in numbers),
            *(struct.pack("<d", real) for real in response.get("reals", [])),
            *(token.encode() + b"\n" for token in response.get("tokens", [])),
        ]
    )
