"""What we aim for. Each target turns the results into ratios, where higher is better."""

from statistics import geometric_mean
from typing import NamedTuple

from tests.tools.bench.distribution_cases import CASES


class Target(NamedTuple):
    what: str
    against: str
    goal: float
    # (results) -> the ratio in each case. A KeyError means that it wasn't measured.
    ratios: object


def versus(what, goal, group, cases, peer=None, against=None):
    """With no `peer`, the fastest in each case."""

    def ratios(results):
        return [results.speed_up(group, case, peer) for case in cases]

    return Target(what, against or peer or "the fastest peer", goal, ratios)


def workloads(peer, goal):
    def ratios(results):
        return [workload_speed_up(results, peer)]

    return Target("the paper's four workloads, geometric mean", peer, goal, ratios)


def workload_speed_up(results, peer):
    cases = ("loop", "Fisher-Yates", "reservoir", "Monte Carlo")
    return geometric_mean(results.speed_up("workloads", case, peer) for case in cases)


def numbers(what, *names):
    cases = [f"{name}, {count}" for name in names for count in (10_007, 10**6, 10**7)]
    return versus(f"{what}, 10^4 to 10^7 values", 3, "numbers", cases, "NumPy")


def distributions(what, against, goal, chosen, summary=None):
    """Each case counts at its largest size, against the fastest of its peers."""
    cases = [f"{case.label}, {case.counts[-1]}" for case in CASES if chosen(case)]

    def ratios(results):
        each = [results.speed_up("distributions", case) for case in cases]
        return [summary(each)] if summary else each

    return Target(what, against, goal, ratios)


def is_noise(case):
    return case.name.startswith("discrete_")


def in_numpy(case):
    return not is_noise(case) and case.name != "truncated_normal"


def fixed(case):
    return in_numpy(case) and not case.columns


def varying(case):
    return in_numpy(case) and case.columns


def in_python(what, goal, cases, peer="NumPy"):
    return versus(f"Python in-process, {what}", goal, "python in-process", cases, peer)


def sized(count):
    return [f"{case.label}, {count}" for case in CASES if fixed(case)]


def weighted(results):
    return [results.speed_up(*key) for key in results.in_group("weighted")]


def bulk_against_getrandom(results):
    ours = results.nanos("server CPU", "stream, fresh")
    return [results.nanos("fill", "255 KiB", "getrandom") / ours]


def rng_key_against_busy_calls(results):
    ours = results.nanos("C++ request", "the daemon's CPU")
    return [results.nanos("server CPU", "32 bytes, keyed") / ours]


def trivium_bytes_a_cycle(results):
    return [results.nanos("clock", "cycle", "cpu") / results.nanos("trivium", "256 KiB, aesni")]


SHUFFLE = "std::shuffle on PCG64"
EMPTY = "empty handler"
BETTER = "the better of NumPy and MKL"
ORDERS = [
    "permutation",
    "sample from 10^12",
    "weighted with replacement",
    "a tenth, weighted without replacement",
]
PER_ID = [f"a {name} for each integer id, 10^6" for name in ("uniform", "normal")]
EPOCHS = [
    f"an ImageNet epoch, batches of {size} on one of {ranks} ranks"
    for size, ranks in ((256, 8), (32, 1))
]
CHEAPEST = [
    f"{case.label}, {10**6}"
    for case in CASES
    if case.name in ("uniform", "normal", "exponential") and not case.columns
]
STOCK = "stock stubs, shuffle of 830000, heap kept"
BATCHES = [f"Batch of 1,000 draws of 32 bytes, {mode}" for mode in ("fresh", "keyed")]
PYTHON_REQUEST = "a request with ten small draws"
ARRAY_SIZES = ["52", "1000", "10007", "10^6"]
RNG_VALUES = ["uniform", "normal", "integer", "Poisson", "choice", "shuffled deck"]

TARGETS = [
    *(
        versus("a request with an Rng, C++", goal, "C++ request", ["ten small draws"], peer)
        for goal, peer in ((50, "a call for each draw"), (1, "mt19937_64 from an HMAC"))
    ),
    *(
        versus("a request with an Rng, Python", goal, "python client", [PYTHON_REQUEST], peer)
        for goal, peer in ((50, "a call for each draw"), (2, "NumPy from an HMAC"))
    ),
    *(
        versus(
            f"a request with an Rng, {name}",
            goal,
            f"{name} request",
            ["ten small draws"],
            "a call for each draw",
        )
        for name, goal in (("TypeScript", 50), ("Go", 50), ("Java", 20))
    ),
    in_python("one value of an Rng", 1, [f"an Rng's {name}" for name in RNG_VALUES]),
    versus(
        "a request with an Rng, server CPU",
        5,
        "C++ request",
        ["the daemon's CPU"],
        "one small call",
    ),
    Target(
        "a request with an Rng, server CPU",
        "one of 64 small calls in flight",
        5,
        rng_key_against_busy_calls,
    ),
    *(
        versus(f"fill, {name}", 0.9, "kernel", [name], "AES limit")
        for name in ("aesni", "vaes256", "vaes512")
    ),
    versus("fill, 255 KiB (the goal is for VAES-512)", 2, "fill", ["255 KiB"]),
    workloads("one-lane Randen", 2),
    workloads("PCG64", 1),
    versus(
        "shuffle, 52 to 10^6 items",
        2,
        "shuffle",
        ["52", "1003", "30011", "100000", "1000000"],
        SHUFFLE,
    ),
    versus("shuffle, 5·10^7 items", 3, "shuffle", ["50000000"], SHUFFLE),
    numbers("integers of 32 bits", "integers below 6", "integers below 1000000000"),
    numbers("integers of 64 bits", "integers below 1000000000000"),
    numbers("uniform", "uniform", "uniform from -3 to 7"),
    numbers("normal", "normal"),
    numbers("exponential", "exponential"),
    versus("uniform, normal and exponential, 10^6 values", 2, "distributions", CHEAPEST, "MKL"),
    distributions("distributions, 10^6 values, geometric mean", BETTER, 2, fixed, geometric_mean),
    distributions("each distribution, 10^6 values", BETTER, 1, fixed),
    distributions("parameters for each value, geometric mean", BETTER, 2, varying, geometric_mean),
    distributions("each distribution, parameters for each value", BETTER, 1, varying),
    distributions("truncated normal", "SciPy", 2, lambda case: case.name == "truncated_normal"),
    distributions("privacy noise", "OpenDP", 50, lambda case: is_noise(case) and not case.columns),
    Target("weighted sampling", "NumPy", 10, weighted),
    versus(
        "stream, server CPU",
        1 / 1.3,
        "server CPU",
        ["stream, fresh", "stream, keyed"],
        EMPTY,
        "a constant buffer",
    ),
    Target("stream, bytes a CPU second", "getrandom", 5, bulk_against_getrandom),
    versus(
        "32-byte calls, server CPU",
        1 / 1.15,
        "server CPU",
        ["32 bytes, fresh", "32 bytes, keyed"],
        EMPTY,
    ),
    versus("32-byte calls a second", 5, "RPC", ["32 bytes, 64 in flight"], "Vault"),
    versus("32-byte calls, server CPU", 2, "server CPU", ["32 bytes, fresh"], "grpc-go"),
    versus("32-byte JSON calls a second", 20, "RPC", ["32 bytes as JSON"], "Vault"),
    versus("32-byte JSON calls, server CPU", 2, "server CPU", ["32 bytes as JSON"], "grpc-go"),
    versus("the same", 2, "server CPU", ["32 bytes as JSON"], "net/http"),
    versus("Batch, draws a second", 10, "RPC", BATCHES, "single calls"),
    versus(
        "Python client, permutation of 10^6", 2, "python client", ["permutation, 10^6"], "NumPy"
    ),
    versus("Python client, 10^6 normals", 2.5, "python client", ["normal, 10^6"], "NumPy"),
    versus(
        "stock Python stubs, shuffle of 830,000, not packed, with glibc keeping its heap",
        1,
        "python client",
        [STOCK],
        "NumPy",
    ),
    in_python("each distribution, 10^6 values", 3, sized(10**6)),
    in_python("each distribution, 10^6 values", 1, sized(10**6), "MKL"),
    in_python("each distribution, 1,000 values", 2, sized(1000)),
    in_python("each distribution, 52 values", 0.5, [*sized(52), "52 normals"]),
    in_python("permutations and samples of 10^6", 3, [f"{name}, 10^6" for name in ORDERS]),
    in_python("shuffling an array", 2, [f"shuffled array, {size}" for size in ARRAY_SIZES]),
    in_python("a bootstrap", 1.3, [f"bootstrap, {size}" for size in ARRAY_SIZES]),
    in_python("a child's first value", 1, ["a child's first value"]),
    in_python("one arm", 2, ["one arm"], "GrowthBook"),
    in_python("a uniform or a normal for each of 10^6 ids", 2, PER_ID, "JAX"),
    in_python("arms for integer ids", 1, ["an arm for each integer id, 10^6"], "as Arrow text"),
    in_python("an ImageNet epoch", 1, EPOCHS, "PyTorch"),
    versus("Go Source", 2, "go client", ["Source"], "crypto/rand"),
    versus("`randen shuffle`, 10^7 lines", 3, "CLI", ["shuffle, 10000000 lines"], "shuf"),
    versus("`randen sample -n`, 10^7 lines", 2, "CLI", ["sample -n 10, 10000000 lines"], "shuf"),
    versus("`randen bytes`, 2 GB", 2, "CLI", ["bytes 2000000000"], "openssl"),
    versus("two threads", 1.9, "two threads", ["fresh fills"], "one thread"),
    Target("Trivium with AVX2", "a byte a cycle", 4, trivium_bytes_a_cycle),
    versus("Trivium with AVX2", 8, "trivium", ["256 KiB, aesni"], "64-bit word-wise"),
    Target(
        "GF(2^32-5) dot product",
        "GF(2^16) log tables",
        2,
        lambda results: [results.speed_up(*key) for key in results.in_group("prime field")],
    ),
]

# Table 6 of the Randen paper, on x86. Its PCG is pcg64_c32, and its CTR-DRBG is Windows 7's.
PAPER_SPEED_UPS = {
    "PCG64": 0.9,
    "mt19937_64": 1.1,
    "Philox": 2.3,
    "ChaCha20 (getrandom)": 7.3,
    "CTR-DRBG (OpenSSL)": 8.5,
    "one-lane Randen": 1.0,
}
