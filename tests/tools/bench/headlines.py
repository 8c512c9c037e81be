"""The cases that a user would compare. The manual shows these, and ./dev bench prints the rest."""

from typing import NamedTuple


class Headline(NamedTuple):
    job: str
    group: str
    case: str
    peers: tuple[str, ...]


def headline(job, group, case, *peers):
    return Headline(job, group, case, peers)


CALLS = "a call for each draw"
NORMALS = f"normal(mean 0, stddev 1), {10**6}"
TEN = "ten small draws"
PYTHON = "python in-process"

HEADLINES = {
    "A request that takes an Rng, draws ten small values and gets its record": [
        headline("C++", "C++ request", TEN, CALLS, "mt19937_64 from an HMAC"),
        headline("Python", "python client", f"a request with {TEN}", CALLS, "NumPy from an HMAC"),
        headline("TypeScript", "TypeScript request", TEN, CALLS, "sfc32 from an HMAC"),
        headline("Go", "Go request", TEN, CALLS, "ChaCha8 from an HMAC"),
        headline("Java", "Java request", TEN, CALLS, "SplittableRandom from an HMAC"),
        headline("the daemon's CPU", "C++ request", "the daemon's CPU", "one small call"),
    ],
    "Through the daemon": [
        headline("32 bytes, server CPU", "server CPU", "32 bytes, fresh", "grpc-go"),
        headline("32 bytes as JSON", "RPC", "32 bytes as JSON", "net/http", "Vault"),
        headline(
            "a Batch of 1,000 keyed draws",
            "RPC",
            "Batch of 1,000 draws of 32 bytes, keyed",
            "single calls",
        ),
        headline("10^6 normals in Python", "python client", "normal, 10^6", "NumPy"),
    ],
    "In your own process": [
        headline("C++: fill 255 KiB", "fill", "255 KiB", "OpenSSL AES-128-CTR", "PCG64"),
        headline("C++: shuffle 10^6 items", "shuffle", "1000000", "std::shuffle on PCG64"),
        headline("Python: one normal from an Rng", PYTHON, "an Rng's normal", "NumPy"),
        headline("Python: 10^6 normals", PYTHON, NORMALS, "NumPy", "MKL"),
        headline("Python: shuffle an array of 10^6", PYTHON, "shuffled array, 10^6", "NumPy"),
        headline("Python: bootstrap 10^6 values", PYTHON, "bootstrap, 10^6", "NumPy"),
        headline("Python: 10^6 weighted draws", PYTHON, "weighted with replacement, 10^6", "NumPy"),
        headline(
            "Python: a normal for each of 10^6 ids",
            PYTHON,
            "a normal for each integer id, 10^6",
            "JAX",
        ),
        headline("CLI: shuffle 10^7 lines", "CLI", "shuffle, 10000000 lines", "shuf"),
        headline("CLI: one integer", "CLI", "start: int 1 6", "shuf"),
    ],
}
