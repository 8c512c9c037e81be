"""Writes the vectors from the model. Run it with ./dev vectors."""

import json
from functools import partial
from pathlib import Path

from tests.support.model.rpcs import call
from tests.tools.vectors.distribution_cases import distribution_cases
from tests.tools.vectors.range_symbol_token_cases import range_symbol_and_token_cases
from tests.tools.vectors.rng_cases import rng_vectors
from tests.tools.vectors.rpc_cases import rpc_cases
from tests.tools.vectors.stream_cases import KEY, stream_vectors
from tests.tools.vectors.token_cases import bad_tokens, tokens
from tests.tools.vectors.unit_cases import unit_cases

DIRECTORY = Path(__file__).parents[2] / "vectors"


def rpc_vectors(requests, tokens=list, bad_tokens=list):
    cases = [each | {"response": call(each["rpc"], each["request"], [KEY])} for each in requests()]
    return {"key": KEY.hex(), "cases": cases, "tokens": tokens(), "bad_tokens": bad_tokens()}


def render(vectors):
    """JSON with one case a line, so that a diff names the cases that changed."""

    def line(value):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    def lines(value):
        if not isinstance(value, list):
            return line(value)
        return "[\n" + ",\n".join(map(line, value)) + "\n]"

    return "{\n" + ",\n".join(f'"{name}":{lines(each)}' for name, each in vectors.items()) + "\n}\n"


FILES = {
    "stream_v1.json": stream_vectors,
    "rpc_v1.json": partial(rpc_vectors, rpc_cases, tokens, bad_tokens),
    "rpc_ranges_symbols_tokens.json": partial(rpc_vectors, range_symbol_and_token_cases),
    "rpc_distributions.json": partial(rpc_vectors, distribution_cases),
    "rpc_units.json": partial(rpc_vectors, unit_cases),
    "rng_v1.json": rng_vectors,
}

if __name__ == "__main__":
    for name, make in FILES.items():
        (DIRECTORY / name).write_text(render(make()), encoding="utf-8")
