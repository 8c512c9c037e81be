"""deploy/sidecar under a real kubelet."""

import re
from contextlib import contextmanager

import grpc
import pytest
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.deploy import manifests, rotation
from tests.long.deploy.rotation import NEW_ID, OLD_ID, expected_shuffle, key_secret, shuffle
from tests.long.deploy.tools import VERSION, wait_for
from tests.long.kubelet import kubectl
from tests.long.kubelet.pod import DAEMON, Pod

pytestmark = pytest.mark.usefixtures("cluster")

# The application outlasts SIGTERM by a while, and then needs one more draw.
APPLICATION = """
trap '/busybox sleep 10; randen --seed last bytes 16 --hex >/dev/termination-log; exit 0' TERM
echo started
while true; do /busybox sleep 1000 & wait; done
"""


@contextmanager
def example(machine, keys):
    kubectl.put_secrets(keys)
    with kubectl.applied(manifests.sidecar_example()):
        (pod,) = wait_for(lambda: Pod.all(machine, "job-name=deal"))
        yield pod


def assert_dealt(pod):
    kubectl.wait("condition=Complete", "job/deal")
    cards = {int(card) for card in pod.log("app").split()}
    assert len(cards) == 5 and cards <= set(range(1, 53))


def test_the_example_deals_once_the_sidecar_serves_and_then_ends(machine):
    with example(machine, key_secret(rotation.START)) as pod:
        assert_dealt(pod)
        daemon, app = (pod.container(name)["state"]["terminated"] for name in (DAEMON, "app"))
        assert daemon["startedAt"] <= app["startedAt"] <= app["finishedAt"] <= daemon["finishedAt"]
        assert (daemon["exitCode"], pod.container(DAEMON)["restartCount"]) == (0, 0)


def test_a_sidecar_that_cannot_serve_holds_the_application_back(machine):
    with example(machine, {"randend-keys": {"current": b"no key"}}) as pod:
        kubectl.wait_until(
            ".status.initContainerStatuses[0].lastState.terminated.exitCode", 1, pod.name
        )
        assert "waiting" in pod.container("app")["state"]
        pod.mount(key_secret(rotation.START))
        assert_dealt(pod)


@pytest.fixture(scope="module")
def pod(machine, cluster):
    """The overlay's pod. Its application is our image with the node's busybox, as another user."""
    objects = manifests.kustomize(manifests.SIDECAR / "overlay")
    spec = manifests.pod_template(objects)["spec"]
    (app,), (daemon,) = spec["containers"], spec["initContainers"]
    app["image"] = daemon["image"] = f"randend:{VERSION}"
    app["command"] = ["/busybox", "sh", "-c", APPLICATION]
    app["securityContext"]["runAsUser"] = 1000
    app["volumeMounts"].append({"name": "busybox", "mountPath": "/busybox"})
    spec["volumes"].append({"name": "busybox", "hostPath": {"path": "/bin/busybox"}})
    spec["terminationGracePeriodSeconds"] = 120

    kubectl.put_secrets(key_secret(rotation.START))
    with kubectl.applied(objects):
        (pod,) = wait_for(lambda: Pod.all(machine, "app=app"))
        kubectl.wait("condition=Ready", pod.name)
        yield pod


def test_the_daemon_runs_confined(pod, machine):
    process = f"/proc/{pod.cgroup('cgroup.procs').split()[0]}"
    status = dict(re.findall(r"(\w+):\s+(\S+)", machine.run(f"cat {process}/status")))
    expected = {
        "Name": "randend",
        "Uid": "65532",
        "CapBnd": "0" * 16,
        "NoNewPrivs": "1",
        "Seccomp": "2",
    }
    assert {name: status[name] for name in expected} == expected
    assert re.search(r"^\S+ / \S+ ro,", machine.run(f"cat {process}/mounts"), re.MULTILINE)


def test_a_changed_secret_rotates_the_key(pod, machine):
    volumes = f"/var/lib/kubelet/pods/{pod.read()['metadata']['uid']}/volumes"
    # The socket's own path is too long to connect to.
    machine.run(f"ln -sfn {volumes}/kubernetes.io~empty-dir/randend-socket /run/sidecar")
    target = machine.forward("/run/sidecar/randend.sock")
    with grpc.insecure_channel(target, [("grpc.enable_http_proxy", 0)]) as channel:
        stub = RandomServiceStub(channel)
        for step in [rotation.ADDED, rotation.PROMOTED]:
            rotation.apply(step, pod, stub)
            assert shuffle(stub, OLD_ID) == expected_shuffle(OLD_ID)
        rotation.apply(rotation.RETIRED, pod, stub)
        assert shuffle(stub, NEW_ID) == expected_shuffle(NEW_ID)
        with pytest.raises(grpc.RpcError) as refusal:
            shuffle(stub, OLD_ID)
        assert refusal.value.code() == grpc.StatusCode.FAILED_PRECONDITION
    assert pod.container(DAEMON)["restartCount"] == 0


# Together they ask for several times the memory limit at once.
LOADS = [
    "--call=shuffle --size=1000000 --in-flight=32",
    "--call=bytes --size=4000000 --in-flight=128",
    "--call=stream --size=4000000 --in-flight=64",
]


def test_probes_and_the_memory_limit_hold_under_load(pod):
    before, idle_peak = pod.probes("successful"), int(pod.cgroup("memory.peak"))
    # On a starved CPU a bench may give up on its pings, so the daemon's counts show the load.
    benches = (f"randen bench --json --timeout=300 --duration=60 {load} 2>&1 &" for load in LOADS)
    reports = pod.shell("app", " ".join([*benches, "wait"]))
    after, peak = pod.probes("successful"), int(pod.cgroup("memory.peak"))
    print(f"peak {peak >> 20} MiB; probes passed {after}, failed {pod.probes('failed')}\n{reports}")
    assert pod.metric("randen_generated_bytes_total") > 0
    # Calls without room wait and are not refused, so the replies held in memory show the pressure.
    assert peak > idle_peak + (48 << 20)

    assert all(after[kind] >= before.get(kind, 0) + 3 for kind in ["Liveness", "Readiness"])
    daemon = pod.container(DAEMON)
    assert daemon["ready"] and daemon["restartCount"] == 0
    assert int(pod.cgroup("memory.max")) == 256 << 20
    assert "oom_kill 0" in pod.cgroup("memory.events")


def test_the_sidecar_stops_after_the_application(pod):
    expected = pod.shell("app", "randen --seed last bytes 16 --hex")
    wait_for(lambda: "started" in pod.log("app"))
    pod.delete()
    try:
        kubectl.wait("jsonpath={.status.initContainerStatuses[0].state.terminated}", pod.name)
        daemon, app = (pod.container(name)["state"]["terminated"] for name in (DAEMON, "app"))
    finally:
        pod.release()
    assert app["message"] == expected
    assert (app["exitCode"], daemon["exitCode"]) == (0, 0)
    assert app["finishedAt"] <= daemon["finishedAt"]
