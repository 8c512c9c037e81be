"""Puts the vectors' requests to probe.cc, which may run under an emulator."""

import struct
import subprocess
from base64 import b64decode

from tests.long.cross.questions import numbers_question, spell
from tests.support.daemon import KEY
from tests.support.model.get_numbers import distribution_of
from tests.support.model.rpcs import ALPHABET
from tests.support.model.session_token import spelled_out


def run(command, *args, input=""):
    """Returns the lines that a program prints."""
    done = subprocess.run(
        [*command, *args], input=input, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def share_of(arm):
    ends = [arm["range"].get("from", 0), arm["range"]["to"]] if "range" in arm else [arm["weight"]]
    return list(map(float, ends))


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
            name, once, columns = distribution_of(request)
            sampler = "singles" if request.get("single") else "numbers"
            texts, integers = request.get("units", []), request.get("integerUnits", [])
            arguments = [*numbers_question(name, once | columns), texts, list(map(int, integers))]
            if units := texts or integers:
                return sampler, f"per {name}", len(units), arguments
            return sampler, name, 1, arguments
        case "GetTokens" if "text" in request:
            text = {"alphabet": ALPHABET, "length": 32} | request["text"]
            letters = text.get("symbols", text["alphabet"])
            return "symbols" if "symbols" in text else "text", "text", 1, [letters, text["length"]]
        case "GetTokens":
            return "uuid", "uuid", 1, []
        case "Assign":
            arms, units = request["arms"], request.get("units", [])
            names = [arm["name"] for arm in arms]
            return "assign", "assign", len(units), [names, units, *map(share_of, arms)]


def question(rpc, request):
    """Returns the line of input that asks for a request's result."""
    sampler, purpose, count, arguments = plan(rpc, request)
    session = spelled_out(request["session"])
    values = [
        KEY if "keyId" in session else b"",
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
    form = "<f" if request.get("single") else "<d"
    numbers = response.get("indices", []) + response.get("integers", [])
    return result == b"".join(
        [
            b64decode(response.get("data", "")),
            *((int(number) % 2**64).to_bytes(width, "little") for number in numbers),
            *(struct.pack(form, real) for real in response.get("reals", [])),
            *(token.encode() + b"\n" for token in response.get("tokens", [])),
        ]
    )
