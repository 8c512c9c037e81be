"""The daemon beside an empty server, grpc-go and Vault: server on one core, client on another."""

import contextlib
import json
import re
import subprocess
import tempfile
import time
import urllib.request

from tests.long.soak.raw_client import connect
from tests.support.connect import SERVICE
from tests.support.daemon import KEY, KEY_ID, Daemon, free_port
from tests.support.observe import eventually
from tests.support.programs import BIN, randen
from tests.tools.bench.measure import CLIENT_CPU, SERVER_CPU, pinned, row

KEYED = ("--seed=bench", f"--key-id={KEY_ID}", "--path=request-81")
TURNS = 7
JSON_CALL = "32 bytes as JSON"


def cpu_nanos(process):
    # The clock of a whole process, dead threads included: clock_getcpuclockid(3).
    return time.clock_gettime_ns(~process.pid << 3 | 2)


def load(address, process, *options, seconds=0.6):
    before = cpu_nanos(process)
    with pinned(CLIENT_CPU):
        done = randen("bench", f"--server={address}", "--json", f"--duration={seconds}", *options)
    result = json.loads(done.stdout)
    assert result["refused"] == 0, result
    return result | {"cpu": cpu_nanos(process) - before, "wall": result["seconds"] * 1e9}


@contextlib.contextmanager
def serving(command, is_ready, **options):
    with pinned(SERVER_CPU):
        process = subprocess.Popen(command, **options)
    try:
        eventually(lambda: process.poll() is not None or is_ready())
        assert process.poll() is None, f"{command[0]} failed"
        yield process
    finally:
        process.kill()
        process.wait()


def beside_empty_server(daemon):
    socket = daemon.directory / "empty"
    cases = [
        ("32 bytes, fresh", "call", ["--in-flight=64"]),
        ("32 bytes, keyed", "call", ["--in-flight=64", *KEYED]),
        ("1 MiB calls", "byte", ["--in-flight=4", "--size=1048576"]),
        ("stream, fresh", "byte", ["--call=stream", "--size=268435456"]),
        ("stream, keyed", "byte", ["--call=stream", "--size=268435456", *KEYED]),
    ]
    with serving(
        [BIN / "tests/tools/bench/empty_server", f"unix:{socket}"], socket.exists
    ) as empty:
        servers = {
            "randen": (daemon.address, daemon.process),
            "empty handler": (f"unix:{socket}", empty),
        }
        for case, unit, options in cases:
            for _ in range(TURNS):
                for who, server in servers.items():
                    result = load(*server, *options)
                    yield row("server CPU", case, who, result["cpu"] / result[unit + "s"], unit)


def post_with_wrk(url, body="", header="Content-Type: application/json", connections=64):
    """Returns how many calls it made, and in how many nanoseconds."""
    with tempfile.NamedTemporaryFile("w") as script, pinned(CLIENT_CPU):
        script.write(f'wrk.method = "POST"\nwrk.body = [[{body}]]\n')
        script.flush()
        command = ["wrk", "-t1", f"-c{connections}", "-d1s", "-s", script.name, "-H", header, url]
        text = subprocess.check_output(command, text=True)
    assert "Non-2xx" not in text, text
    calls = int(re.search(r"(\d+) requests in", text)[1])
    return calls, 1e9 * calls / float(re.search(r"Requests/sec:\s+([\d.]+)", text)[1])


def over_http(daemon):
    program, address = daemon.directory / "httppeer", f"127.0.0.1:{free_port()}"
    command = ["go", "build", "-o", program, "./internal/httppeer"]
    subprocess.run(command, cwd="client/go", check=True)

    def is_ready():
        with contextlib.suppress(OSError), connect(address):
            return True

    with serving([program, address], is_ready) as peer:
        servers = {"randen": (daemon.connect_address, daemon.process), "net/http": (address, peer)}
        for _ in range(TURNS):
            for who, (host, process) in servers.items():
                before = cpu_nanos(process)
                calls, nanos = post_with_wrk(f"http://{host}{SERVICE}GetBytes", '{"size": 32}')
                yield row(
                    "server CPU", JSON_CALL, who, (cpu_nanos(process) - before) / calls, "call"
                )
                yield row("RPC", JSON_CALL, who, nanos / calls, "call")
    for case, rpc, body, values in [
        ("100,000 normals as JSON", "GetNumbers", '{"count": 100000, "normal": {}}', 100_000),
        ("a shuffle of 100,000 as JSON", "Shuffle", '{"size": 100000}', 100_000),
        ("1 MiB as JSON", "GetBytes", '{"size": 1048576}', 1 << 20),
    ]:
        url = f"http://{daemon.connect_address}{SERVICE}{rpc}"
        calls, nanos = post_with_wrk(url, body, connections=2)
        yield row("RPC", case, "randen", nanos / calls / values, "value")


def beside_grpc_go(daemon):
    program, socket = daemon.directory / "peer", daemon.directory / "peer.socket"
    subprocess.run(["go", "build", "-o", program, "./internal/peer"], cwd="client/go", check=True)
    with serving([program, socket], socket.exists) as peer:
        servers = {"randen": (daemon.address, daemon.process), "grpc-go": (f"unix:{socket}", peer)}
        for _ in range(TURNS):
            for who, server in servers.items():
                one, many = load(*server), load(*server, "--in-flight=64")
                yield row("server CPU", "32 bytes, fresh", who, many["cpu"] / many["calls"], "call")
                if who == "grpc-go":
                    yield row("server CPU", JSON_CALL, who, many["cpu"] / many["calls"], "call")
                for case, result in ("one at a time", one), ("64 in flight", many):
                    nanos = result["wall"] / result["calls"]
                    yield row("RPC", f"32 bytes, {case}", who, nanos, "call")


def rates(daemon):
    def rate(case, unit, *options, who="randen", turns=2):
        for _ in range(turns):
            result = load(daemon.address, daemon.process, *options)
            yield row("RPC", case, who, result["wall"] / result[unit + "s"], unit)

    yield from rate("stream", "byte", "--call=stream", "--size=268435456")
    for mode, session in ("fresh", ()), ("keyed", KEYED):
        case = f"Batch of 1,000 draws of 32 bytes, {mode}"
        yield from rate(case, "draw", "--batch=1000", "--in-flight=4", *session, turns=TURNS)
        yield from rate(case, "draw", "--in-flight=64", *session, who="single calls", turns=TURNS)
    for call, small, large in [
        ("shuffle", 52, 1_000_000),
        ("sample", 10, 100_000),
        ("numbers", 10, 500_000),
        ("tokens", 1, 100_000),
        ("permute", 10, 1_000_000),
        ("assign", 1, 100_000),
    ]:
        yield from rate(
            f"{call}, {small}", "call", f"--call={call}", f"--size={small}", "--in-flight=64"
        )
        yield from rate(
            f"{call}, {large}", "call", f"--call={call}", f"--size={large}", "--in-flight=2"
        )


def vault():
    address = f"127.0.0.1:{free_port()}"

    def is_ready():
        with contextlib.suppress(OSError):
            return (
                urllib.request.urlopen(f"http://{address}/v1/sys/health", timeout=5).status == 200
            )

    command = ["vault", "server", "-dev", "-dev-no-store-token", "-dev-root-token-id=bench"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with serving([*command, f"-dev-listen-address={address}"], is_ready, **quiet):
        for _ in range(3):
            url = f"http://{address}/v1/sys/tools/random/32"
            calls, nanos = post_with_wrk(url, header="X-Vault-Token: bench")
            for case in "32 bytes, 64 in flight", JSON_CALL:
                yield row("RPC", case, "Vault", nanos / calls, "call")


def measure():
    with pinned(SERVER_CPU):
        daemon = Daemon(keys={"current": KEY}, connect=True)
    with daemon:
        yield from beside_empty_server(daemon)
        yield from beside_grpc_go(daemon)
        yield from over_http(daemon)
        yield from rates(daemon)
    yield from vault()
