"""Runs core under emulators, as CPUs that the machine at hand is not. `./dev cross` builds it."""

import hashlib
import json
import os
import subprocess
import sys

import pytest

from tests.long.cross import bochs, rng
from tests.long.cross.probe import ask, is_response, run
from tests.quick.distributions.cases import CASES
from tests.quick.distributions.ranges import CORNERS, corners
from tests.support.emulation import on_aarch64
from tests.support.model.get_numbers import json_name
from tests.support.programs import BIN, RANDEN, RANDEND, ROOT
from tests.support.rpcs import VECTORS

NATIVE = BIN / "tests/long/cross/probe"
STREAM = json.loads((ROOT / "tests/vectors/stream_v1.json").read_text())
RNG = json.loads((ROOT / "tests/vectors/rng_v1.json").read_text(encoding="utf-8"))


def x86(cpu, program=NATIVE):
    return ["qemu-x86_64", "-cpu", cpu, program]


ARM = on_aarch64(
    os.environ["RANDEN_ARM_PROBE"], libraries=f"{os.environ['RANDEN_ENV_AARCH64']}/lib"
)
POWER = ["qemu-ppc64le", "-cpu", "power8", os.environ["RANDEN_POWER_PROBE"]]
ICE_LAKE = [sys.executable, bochs.__file__, NATIVE]
X86_CPUS = {
    "qemu64": "portable",  # The first x86-64.
    "Haswell,-aes": "portable",
    "Westmere": "aesni",  # No AVX.
    "SandyBridge": "aesni",  # AVX, but no AVX2.
    "Haswell": "aesni",  # AVX2, but no VAES.
    "Haswell,+vaes,-avx2": "aesni",
    "Haswell,+vaes,-xsave": "aesni",  # The OS doesn't save AVX registers.
}

needs_bochs = pytest.mark.skipif(
    not bochs.is_installed(), reason=f"AVX-512 needs Bochs: apt-get install {bochs.PACKAGES}"
)
on_every_target = pytest.mark.parametrize(
    "command, kernel",
    [
        pytest.param(ARM, "armv8", id="arm"),
        pytest.param(ARM, "portable", id="arm-portable"),
        pytest.param(POWER, "power8", id="power"),
        pytest.param(POWER, "portable", id="power-portable"),
        pytest.param(x86("qemu64"), "auto", id="x86-no-aes"),
        pytest.param(x86("SandyBridge"), "auto", id="x86-no-avx2"),
        pytest.param(ICE_LAKE, "vaes512", id="x86-avx512", marks=needs_bochs),
    ],
)


def case(rpc, session=None, **request):
    return {"rpc": rpc, "request": {"session": session or {"seed": "0"}} | request}


def all_corners(name):
    """Infinities, zeros and conversions that overflow are where CPUs differ."""
    rows = corners(name) * 20
    # The probe takes each column's type from its parameter.
    each = [{"parameter": field, "reals": [row[field] for row in rows]} for field in rows[0]]
    return case("GetNumbers", count=len(rows), each=each, **{json_name(name): {}})


@pytest.mark.parametrize("command, best", [(ARM, "armv8"), (POWER, "power8")], ids=["arm", "power"])
def test_other_architectures_find_their_kernel(command, best):
    assert run(command, "kernels") == ["portable", best]


@needs_bochs
def test_ice_lake_runs_the_avx512_kernel_and_samplers():
    assert run(ICE_LAKE, "best") == ["vaes512", "AVX-512"]


@pytest.mark.parametrize("cpu, best", X86_CPUS.items())
def test_older_x86_picks_the_right_kernel(cpu, best):
    assert run(x86(cpu), "kernels")[-1] == best
    normals = [case("GetNumbers", count=100, normal={})]
    assert ask(x86(cpu), "auto", normals) == ask([NATIVE], "auto", normals)


@pytest.mark.parametrize("cpu, lacks", [("qemu64", "aesni"), ("SandyBridge", "vaes256")])
def test_the_programs_start_on_older_x86(cpu, lacks):
    (kernel,) = (line for line in run(x86(cpu, RANDEN), "info") if line.startswith("kernel"))
    assert kernel.endswith(X86_CPUS[cpu])
    daemon = [*x86(cpu, RANDEND), f"--kernel={lacks}"]
    refusal = subprocess.run(daemon, capture_output=True, text=True, timeout=300)
    assert refusal.returncode > 0
    assert f"kernel {lacks} can't run on this CPU" in refusal.stderr


@on_every_target
def test_stream_vectors(command, kernel):
    cases = []
    for vector in STREAM["cases"]:
        assert vector.get("key", VECTORS["key"]) == VECTORS["key"]
        session = {field: vector[field] for field in ("seed", "path", "draw")}
        session |= {"keyId": vector["key_id"]} if "key" in vector else {}
        size = len(vector["bytes"]) // 2
        cases.append(case("GetBytes", session, offset=vector["offset"], size=size))
    *results, million = ask(command, kernel, [*cases, case("GetBytes", size=10**6)])
    assert [result.hex() for result in results] == [vector["bytes"] for vector in STREAM["cases"]]
    assert hashlib.sha256(million).hexdigest() == STREAM["sha256_of_first_million_bytes_of_seed_0"]


@on_every_target
def test_sampler_vectors(command, kernel):
    # A batch holds nothing that the single calls don't.
    cases = [case for case in VECTORS["cases"] if case["rpc"] != "Batch"]
    results = zip(cases, ask(command, kernel, cases), strict=True)
    assert [case["name"] for case, result in results if not is_response(result, case)] == []


@on_every_target
def test_rng_vectors(command, kernel):
    """An Rng runs on ChaCha20, and its samplers follow the CPU's best kernel."""
    lines = run(command, kernel, input="".join(map(rng.question, RNG["cases"])))
    results = zip(RNG["cases"], lines, strict=True)
    assert [case["name"] for case, line in results if line != rng.answer(case)] == []


@on_every_target
def test_long_draws_equal_this_machines(command, kernel):
    """The vectors are short, and so stay out of most vector loops and rare roundings."""
    weights = [1 / (1 + n % 97) for n in range(10_000)]
    arms = [{"name": str(n), "weight": weight} for n, weight in enumerate(weights[:5])]
    distributions = [
        {"integer": {"min": -3, "max": 10**6}},
        {"integer": {"max": 3 * 2**61}},
        {"bernoulli": {"p": 0.3}},
        {"uniform": {}},
        {"uniform": {"min": -2.5, "max": 7.1}},
        {"normal": {"mean": 100, "stddev": 15.1}},
        {"exponential": {"rate": 3}},
        {"dirichlet": {"alpha": [0.01, 0, 2, 40]}},
        {"multinomial": {"n": 300, "p": [0.05, 0.25, 0.7]}},
        {"multivariateNormal": {"mean": [1, 2, 3], "covariance": [2, 1, 0, 1, 3, 1, 0, 1, 0.7]}},
    ]
    cases = [
        *(case("GetNumbers", count=20_000, **each) for each in distributions),
        *(case("GetNumbers", count=5_000, **{json_name(name): each}) for name, each in CASES),
        *map(all_corners, CORNERS),
        case("GetNumbers", normal={}, units=[f"user-{n**3}" for n in range(2_000)]),
        case("GetNumbers", normal={}, integerUnits=[(-n) ** 5 for n in range(2_000)]),
        case("Shuffle", size=40_000),
        case("Permute", size=10**9, count=2_000),
        case("Sample", population=10**12, count=10_000),
        case("Sample", weights=weights, count=10_000),
        case("Sample", weights=weights, count=10_000, withReplacement=True),
        case("Assign", arms=arms, units=list(map(str, range(2_000)))),
    ]
    results = zip(ask(command, kernel, cases), ask([NATIVE], "auto", cases), strict=True)
    assert [n for n, (there, here) in enumerate(results) if not here or there != here] == []


def test_a_fresh_engine_is_fork_safe_or_refused():
    """Some versions of qemu-user accept MADV_WIPEONFORK and ignore it."""
    lines = run(ARM, "fork")
    assert len(set(lines)) == 2 or "can't be made fork-safe" in lines[0]
