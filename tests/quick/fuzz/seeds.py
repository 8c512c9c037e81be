"""Makes the fuzzers' first inputs, and their key, from the vectors: seeds.py DIRECTORY."""

import json
import random
import sys
from base64 import b64encode, urlsafe_b64encode
from pathlib import Path

from randen.v1 import random_pb2

from tests.long.soak.abuses import http_request
from tests.support.model.rng import Rng, blob, var
from tests.support.model.session_token import fields_of, join_fields
from tests.support.rpcs import VECTORS, request_of
from tests.tools.vectors.rng_cases import CASES, rng_vectors

KEY = bytes.fromhex(VECTORS["key"])


def requests():
    methods = random_pb2.DESCRIPTOR.services_by_name["RandomService"].methods_by_name
    for number, case in enumerate(VECTORS["cases"]):
        request = request_of(case["rpc"], case["request"])
        yield bytes([methods[case["rpc"]].index]) + request.SerializeToString()
        if case["rpc"] not in ("StreamBytes", "Batch") and number % 5 == 0:
            name = case["rpc"][0].lower() + case["rpc"][1:]
            streamed = request_of("StreamDraw", {"draw": {name: case["request"]}})
            yield bytes([methods["StreamDraw"].index]) + streamed.SerializeToString()


def tokens():
    for each in VECTORS["tokens"]:
        yield each["token"].encode()
        yield join_fields(fields_of(each["session"]))
    yield from map(str.encode, VECTORS["bad_tokens"])


def records():
    """Records, their contents, and calls for the fuzzer to make."""
    vectors = rng_vectors()
    yield from (each["record"].encode() for each in vectors["bad_records"])
    for session, steps in CASES.values():
        rng = Rng(session, [KEY])
        for each in steps:
            rng.draw(*map(each.get, ("name", "kind", "count", "arguments", "single")))
        yield from (rng.exported().encode(), rng.contents())
        for path, name in list(rng.names.items())[:3]:
            yield from (blob(path) + blob(call) + var(511) for call in name.calls[:30])


def key_files():
    yield from (KEY, KEY.hex().encode(), b64encode(KEY), urlsafe_b64encode(KEY[::-1]))
    yield from (f"{KEY.hex()}\r\n".encode(encoding) for encoding in ("utf-8-sig", "utf-16"))


def callers_files():
    """Each seed puts a further caller beside the first, so that a small change can collide."""
    first = {"name": "a", "identities": ["spiffe://a/a", "dns:a.a", "socket:/run/a"], "keys": "a"}
    for more in (
        {"identities": ["spiffe://a/b", "urn:b"], "keys": "b", "sessions": "keyed"},
        {"identities": ["dns:B.a"], "sessions": "off", "max_connections": 5},
        {"identities": ["socket:/run/./b"], "sessions": "all", "work_per_second": "9"},
    ):
        text = json.dumps({"callers": [first, {"name": "b"} | more]})
        yield from (text.encode(), f"{text}\r\n".encode("utf-8-sig"))


def frames():
    """The gate's fuzzer reads its input as choices, so any bytes make frames."""
    choices = random.Random(1)
    return (choices.randbytes(200) for _ in range(100))


def http_requests():
    for case in VECTORS["cases"][::20]:
        yield http_request(case["rpc"], json.dumps(case["request"]).encode())
    info = http_request("GetInfo", b"{}")
    yield info * 2
    yield info.replace(b"json", b"proto\r\nExpect: 100-continue\r\nConnect-Timeout-Ms: 5")
    yield (
        info.replace(b"Content-Length: 2", b"Transfer-Encoding: chunked")[:-2]
        + b"2\r\n{}\r\n0\r\n\r\n"
    )


if __name__ == "__main__":
    root = Path(sys.argv[1])
    seeds = {
        "request": requests,
        "token": tokens,
        "record": records,
        "key_file": key_files,
        "callers": callers_files,
        "gate": frames,
        "http": http_requests,
    }
    for target, inputs in seeds.items():
        (root / target).mkdir()
        for number, data in enumerate(inputs()):
            (root / target / f"seed-{number}").write_bytes(data)
    (root / "keys").mkdir()
    (root / "keys/current").write_text(KEY.hex())
