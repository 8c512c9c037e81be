"""One binary runs on any x86-64, so newer instructions may stand only behind the dispatch."""

import re
import subprocess
from collections import defaultdict

import pytest

from tests.support.programs import BIN, RANDEN, RANDEND

# Names stay mangled, since objdump gives up on the longest.
AVX2 = r"Vaes256|RunWithAvx2I"
AVX512 = r"Vaes512|RunWithAvx512I"

# An instruction set: what its instructions look like, and the functions that may hold them.
RULES = {
    "AES-NI": (r"aesenc", r"Aesni"),
    "VAES": (r"vaesenc", r"Vaes256|Vaes512"),
    "AVX": (r"v[a-z]", f"{AVX2}|{AVX512}"),
    "BMI2": (r"(mulx|sh[lr]x|sarx|rorx|bzhi|pdep|pext)\b", f"{AVX2}|{AVX512}"),
    "AVX-512": (r".*%(zmm|k\d|[xy]mm(1[6-9]|[23]\d))", AVX512),
    "VAES-512": (r"vaesenc.*%zmm", r"Vaes512"),
}
# The CLI's program only loads one of these.
CLI_LIBRARIES = [RANDEN.with_name(name) for name in ("libranden_cli.so", "libranden_cli_grpc.so")]


@pytest.fixture(
    scope="module",
    params=[BIN / "tests/long/cross/probe", RANDEND, *CLI_LIBRARIES],
    ids=lambda path: path.name,
)
def functions(request):
    """Maps the name of each function of a program to its instructions."""
    command = ["objdump", "--disassemble", "--no-show-raw-insn", "--no-addresses"]
    listing = subprocess.check_output([*command, request.param], text=True)
    found, name = defaultdict(set), None
    for line in listing.splitlines():
        if line.startswith("<"):
            name = line
        elif line.startswith("\t"):
            found[name].add(line.strip())
    return found


def holders(functions, instruction):
    matches = re.compile(instruction).match
    return [name for name, lines in functions.items() if any(map(matches, lines))]


@pytest.mark.parametrize("instruction, allowed", RULES.values(), ids=RULES)
def test_new_instructions_stay_in_dispatched_functions(functions, instruction, allowed):
    names = holders(functions, instruction)
    assert names, "the program has no such instruction at all"
    assert [name for name in names if not re.search(allowed, name)] == []


def test_no_multiply_is_fused(functions):
    """AVX-512 brings fused multiply-add with it, which would change session results."""
    assert holders(functions, r"vfn?m(add|sub)") == []
