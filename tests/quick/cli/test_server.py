import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.quick.cli.support import fails, numbered, running, text
from tests.support.certificates import Authority
from tests.support.daemon import KEY_ID, Daemon, free_port
from tests.support.observe import eventually
from tests.support.programs import RANDEN, randen

FRESH_BYTES = 'randen_generated_bytes_total{mode="fresh"}'
SEEDED_ITEMS = 'randen_generated_items_total{mode="seeded"}'


def test_info_and_health(where):
    info = text(*where, "info")
    assert f"current key: {KEY_ID}\n" in info and "max items: 1000000\n" in info
    assert ("caller: default\n" in info) == ("--server" in where)
    health = text(*where, "health")
    assert health.startswith("SERVING") and ("in-process" in health) == ("--keys" in where)


def test_health_fails_while_the_daemon_drains():
    with Daemon("--shutdown_delay=10m") as draining:
        draining.process.terminate()
        while (done := randen("--server", draining.address, "health", check=False)).returncode == 0:
            pass
        assert done.returncode == 1 and b"NOT_SERVING" in done.stderr
        draining.kill()


@pytest.mark.parametrize("command", ["bytes 1", "sample -n0", "uuid", "health", "info", "bench"])
def test_it_never_falls_back_from_a_server(command, monkeypatch):
    monkeypatch.setenv("RANDEN_SERVER", "unix:absent")
    assert "server unix:absent" in fails(1, *command.split(), "--timeout", 3600)


def test_grpc_is_loaded_only_for_a_daemon(daemon, monkeypatch):
    monkeypatch.setenv("LD_DEBUG", "files")
    assert b"libgrpc" not in randen("uuid").stderr
    for options in ["--server", daemon.address], [f"--ser={daemon.address}"]:
        assert b"libgrpc" in randen("uuid", *options).stderr
    assert "ambiguous" in fails(2, "uuid", f"--se={daemon.address}", env={})


def test_a_link_reaches_a_daemon_and_a_lone_copy_says_what_it_lacks(daemon):
    def run(program, *args):
        return subprocess.run([program, *args], capture_output=True, text=True, timeout=120)

    Path("link").symlink_to(RANDEN)
    assert run("./link", "--server", daemon.address, "health").stdout == "SERVING\n"
    shutil.copy(RANDEN, "copy")
    done = run("./copy", "uuid")
    assert (done.returncode, done.stdout) == (1, "") and "libranden_cli.so" in done.stderr


def test_a_url_is_no_address():
    with Daemon(tcp=True) as daemon:
        assert "nor HOST:PORT" in fails(1, "--server", f"http://{daemon.tcp}", "health")


def test_an_unknown_key_is_an_error(where):
    assert "0" * 16 in fails(1, *where, "--seed", "s", "--key-id", "0" * 16, "bytes", 1)


def test_output_goes_on_across_a_restart():
    command, size = ["--seed", "s", "bytes", "64M"], 1 << 20
    with Daemon() as daemon, running("--server", daemon.address, "--timeout=120", *command) as cli:
        start = cli.stdout.read(size)
        daemon.kill()
        daemon.start()
        same = start + cli.stdout.read() == randen(*command).stdout
        assert same and cli.wait() == 0


def test_round_robin_uses_every_daemon():
    with Daemon(tcp=True) as first, Daemon(tcp=True) as second:

        def served(*command, **options):
            def totals():
                return [one.metrics()[SEEDED_ITEMS] for one in (first, second)]

            before = totals()
            randen("--server", f"ipv4:{first.tcp},{second.tcp}", "--seed=s", *command, **options)
            return [now - then for now, then in zip(totals(), before, strict=True)]

        bench = ["bench", "--call=tokens", "--calls=200"]
        assert sum(served(*bench)) == 201
        # The second connection may come up only after the last call of a run.
        eventually(lambda: min(served(*bench, "--round-robin")) > 50)
        assign = ["assign", "--arm=a=1", "--round-robin"]
        eventually(lambda: min(served(*assign, input=numbered(200_000))) > 0)


def test_a_fresh_shuffle_outlasts_its_daemon():
    size = 3_000_000
    with Daemon() as daemon, running("--server", daemon.address, "shuffle", f"-i1-{size}") as cli:
        start = cli.stdout.read(100)
        daemon.kill()
        assert (start + cli.stdout.read()).count(b"\n") == size and cli.wait() == 0


def test_mutual_tls():
    authority, stranger = Authority(Path.cwd()), Authority(Path.cwd(), "stranger")
    flags = [*authority.issue("server").server_flags(), f"--tls_client_ca={authority.cert}"]
    client = authority.issue("client")
    identity = ["--tls-cert", client.cert, "--tls-key", client.key]
    with Daemon(*flags, tcp=True) as daemon:
        draw = ["--server", daemon.tcp, "--seed", "s", "uuid"]
        assert text(*draw, "--tls-ca", authority.cert, *identity) == text("--seed", "s", "uuid")
        fails(1, *draw)
        fails(1, *draw, "--tls-ca", authority.cert)
        fails(1, *draw, "--tls-ca", stranger.cert, *identity)
        fails(1, *draw, "--tls", *identity)
        assert "No such file" in fails(1, *draw, "--tls-ca", "missing")
        assert "holds no CERTIFICATE" in fails(1, *draw, "--tls-ca", client.key)
        other_key = ["--tls-cert", client.cert, "--tls-key", authority.issue("other").key]
        assert "is not the key of" in fails(1, *draw, *other_key)


def test_tls_checks_the_servers_name():
    authority = Authority(Path.cwd())
    address = f"127.0.0.2:{free_port()}"
    with Daemon(*authority.issue("server").server_flags(), f"--listen={address}"):
        assert "name" in fails(1, "--server", address, "--tls-ca", authority.cert, "uuid").lower()


def test_a_renewed_client_certificate_is_used_for_the_next_connection():
    old, new = Authority(Path.cwd()), Authority(Path.cwd(), "new")
    clients, client = shutil.copy(old.cert, "clients.crt"), old.issue("client")
    tls = ["--tls-ca", old.cert, "--tls-cert", client.cert, "--tls-key", client.key]
    with (
        Daemon(*old.issue("server").server_flags(), f"--tls_client_ca={clients}", tcp=True) as d,
        running("--server", d.tcp, *tls, "bytes", "64M") as cli,
    ):
        assert cli.stdout.read(1)
        d.kill()
        shutil.copy(new.cert, clients)
        new.issue("client")
        d.start()
        assert len(cli.stdout.read()) == (64 << 20) - 1 and cli.wait() == 0


def test_a_request_that_is_too_large_is_not_retried(daemon):
    command = ["--server", daemon.address, "--timeout=3600", "--seed=s", "assign", "--arm=a=1"]
    assert "the limit is 8388608" in fails(1, *command, input=b"u" * 9_000_000)


@pytest.mark.parametrize(
    "options, bytes_a_call",
    [("", 32), ("--size 100 --batch 7", 700), ("--call stream --size 3M", 3 << 20)],
)
def test_bench_reports_what_the_daemon_served(daemon, options, bytes_a_call):
    before = daemon.metrics()[FRESH_BYTES]
    bench = ["bench", "--server", daemon.address, "--calls=20", "--in-flight=3", "--json"]
    report = json.loads(text(*bench, *options.split()))
    # One draw is tried before the run.
    assert 0 <= daemon.metrics()[FRESH_BYTES] - before - 20 * bytes_a_call <= 100
    assert report["calls"] == 20 and 1 < report["bytes"] / (20 * bytes_a_call) < 1.2
    latency = report["latency_us"]
    assert 0 < latency["p50"] <= latency["p99"] <= latency["max"] <= 1.02e6 * report["seconds"]


@pytest.mark.parametrize("kind", ["shuffle", "sample", "numbers", "tokens", "permute", "assign"])
def test_bench_makes_every_kind_of_call(daemon, kind):
    bench = ["bench", "--server", daemon.address, "--call", kind, "--size=5"]
    assert "latency: p50" in text(*bench, "--duration=0.01")
    before = daemon.metrics()[SEEDED_ITEMS]
    text(*bench, "--seed=s", "--batch=3", "--calls=2")
    assert daemon.metrics()[SEEDED_ITEMS] - before == 5 * (1 + 3 * 2)


def test_bench_stops_at_an_error_inside_a_batch(daemon):
    unknown_key = ["--seed", "s", "--key-id", "0" * 16]
    assert "0" * 16 in fails(1, "bench", "--server", daemon.address, "--batch=2", *unknown_key)
