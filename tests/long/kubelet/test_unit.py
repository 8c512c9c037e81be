"""deploy/systemd under a real systemd, installed from the tarball by the manual's commands."""

import json
import re

import pytest

from tests.long.deploy.tools import VERSION, wait_for
from tests.support.manual import code_blocks
from tests.support.programs import ROOT

TARBALL = f"dist/randend-{VERSION}-linux-x86_64.tar.gz"
RANDEN = "/opt/randend/bin/randen"
CLIENT = f"{RANDEN} --server unix:/run/randend/randend.sock"
KEYS = "/etc/randend/keys"


@pytest.fixture(scope="module", autouse=True)
def installed(machine):
    machine.copy(ROOT / TARBALL, f"/root/{TARBALL}")
    machine.run(code_blocks("docs/deployment.md", "sh", "systemd")[0])
    machine.run("useradd --groups randend member && useradd stranger")
    yield
    machine.run("systemctl disable --now randend")


def unit(machine, setting):
    return machine.run(f"systemctl show randend --value --property={setting}").strip()


def deal(machine, randen):
    """A shuffle in a session of the key that is current on disk."""
    keys = machine.run(f"{RANDEN} --keys {KEYS} key list").splitlines()
    (key_id,) = (line.split()[0] for line in keys if "current" in line)
    return machine.attempt(f"{randen} --seed deck --key-id {key_id} shuffle -i 1-52").stdout.split()


def test_serves_members_of_the_group_but_shows_them_no_key(machine):
    drawn = deal(machine, f"sudo -u member {CLIENT}")
    assert drawn == deal(machine, f"{RANDEN} --keys {KEYS}") and len(drawn) == 52
    assert machine.attempt(f"sudo -u stranger {CLIENT} health").returncode != 0
    assert "Permission denied" in machine.attempt(f"sudo -u member cat {KEYS}/current").stderr


def test_the_sandbox_is_in_force(machine):
    pid = unit(machine, "MainPID")
    status = dict(re.findall(r"(\w+):\s+(\S+)", machine.run(f"cat /proc/{pid}/status")))
    expected = {"Name": "randend", "CapBnd": "0" * 16, "NoNewPrivs": "1", "Seccomp": "2"}
    assert {name: status[name] for name in expected} == expected
    assert status["VmLck"] != "0", "the keys are not locked in memory"
    for namespace in ["mnt", "user", "ipc", "uts"]:
        assert len(set(machine.run(f"readlink /proc/{{1,{pid}}}/ns/{namespace}").split())) == 2
    written = machine.attempt(f"nsenter --target {pid} --mount touch {KEYS}/new")
    assert "Read-only file system" in written.stderr
    limits = machine.run("cat /sys/fs/cgroup/system.slice/randend.service/memory{,.swap}.max")
    assert limits.split() == [str(512 << 20), "0"]


def test_follows_a_rotation(machine):
    before = deal(machine, CLIENT)
    machine.run(f"sudo -u randend {RANDEN} keygen -o {KEYS}/next")
    machine.run(f"cd {KEYS} && ln current previous && mv next current")
    after = deal(machine, f"{RANDEN} --keys {KEYS}")
    assert len(after) == len(before) == 52 and after != before
    wait_for(lambda: deal(machine, CLIENT) == after)


def test_serves_costly_calls_with_no_warning(machine):
    load = "--call=shuffle --size=1000000 --in-flight=32 --calls=64"
    assert json.loads(machine.run(f"{CLIENT} bench --json {load}"))["calls"]
    assert unit(machine, "NRestarts") == "0"
    log = machine.run("journalctl --unit=randend --output=cat")
    assert set(re.findall(r"^\S+Z (\w+) ", log, re.MULTILINE)) == {"INFO"}, log


def test_comes_back_after_a_crash_and_stops_cleanly(machine):
    machine.run("systemctl kill --signal=KILL randend")
    wait_for(lambda: unit(machine, "NRestarts") == "1" and unit(machine, "SubState") == "running")
    machine.run(f"{CLIENT} health")
    machine.run("systemctl stop randend")
    assert (unit(machine, "Result"), unit(machine, "ExecMainStatus")) == ("success", "0")
