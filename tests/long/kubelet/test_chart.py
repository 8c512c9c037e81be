"""deploy/helm under a real scheduler and kubelet."""

from contextlib import contextmanager

import grpc
import pytest
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.deploy import manifests, rotation
from tests.long.deploy.rotation import NEW_ID, OLD_ID, expected_shuffle, key_secret, shuffle
from tests.long.deploy.tools import run, wait_for
from tests.long.kubelet import kubectl
from tests.long.kubelet.cluster import NODE
from tests.long.kubelet.pod import DAEMON, Pod
from tests.support.certificates import Authority

pytestmark = pytest.mark.usefixtures("cluster")

SELECTOR = "app.kubernetes.io/instance=randend"


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def pods(machine, cluster, authority):
    """The replicas of a release that is installed as the manual says."""
    server = authority.issue("server")
    kubectl.put_secrets(
        key_secret(rotation.START)
        | {"randend-tls": {"tls.crt": server.cert.read_bytes(), "tls.key": server.key.read_bytes()}}
        | {"randend-clients": {"ca.crt": authority.cert.read_bytes()}}
    )
    values = ["existingSecret=randend-keys", "tls.clientCASecret=randend-clients"]
    # Three replicas must fit one CPU, and a slow machine needs longer to withdraw an endpoint.
    values += ["resources.requests.cpu=200m", "shutdown.delaySeconds=45"]
    run("helm", "install", "randend", manifests.CHART, "--set", ",".join(values))
    try:
        kubectl.wait_until(".status.readyReplicas", 3, "deployment/randend")
        yield Pod.all(machine, SELECTOR)
    finally:
        run("helm", "uninstall", "randend")
        kubectl.wait("delete", "pods", f"--selector={SELECTOR}")


@contextmanager
def stub_of(machine, pod, authority, client):
    target = machine.forward(f"{pod.read()['status']['podIP']}:7310")
    with authority.channel(target, client) as channel:
        yield RandomServiceStub(channel)


def ready_endpoints():
    slices = kubectl.get("endpointslices", "--selector=kubernetes.io/service-name=randend")["items"]
    endpoints = [endpoint for each in slices for endpoint in each["endpoints"] or []]
    return {f"pod/{e['targetRef']['name']}" for e in endpoints if e["conditions"]["ready"]}


def test_the_replicas_turn_ready_on_a_node_with_no_zone(pods):
    assert not [
        label for label in kubectl.get("node", NODE)["metadata"]["labels"] if "zone" in label
    ]
    assert [pod.read()["spec"]["nodeName"] for pod in pods] == [NODE] * 3
    wait_for(lambda: ready_endpoints() == {pod.name for pod in pods})


def test_a_client_needs_a_certificate(machine, pods, authority):
    with stub_of(machine, pods[0], authority, authority.issue("caller")) as stub:
        assert shuffle(stub, OLD_ID) == expected_shuffle(OLD_ID)
    with (
        stub_of(machine, pods[0], authority, None) as stub,
        pytest.raises(grpc.RpcError) as refusal,
    ):
        shuffle(stub, OLD_ID)
    assert refusal.value.code() == grpc.StatusCode.UNAVAILABLE


def test_a_changed_secret_reaches_every_replica(machine, pods, authority):
    for pod in pods:
        with stub_of(machine, pod, authority, authority.issue("caller")) as stub:
            rotation.apply(rotation.PROMOTED, pod, stub)
            for key_id in (OLD_ID, NEW_ID):
                assert shuffle(stub, key_id) == expected_shuffle(key_id)
        assert pod.container(DAEMON)["restartCount"] == 0


def test_a_deleted_replica_serves_until_its_endpoint_is_withdrawn(machine, pods, authority):
    pod = pods[0]
    with stub_of(machine, pod, authority, authority.issue("caller")) as stub:
        pod.delete()
        try:
            wait_for(lambda: "shutting down" in pod.log() and pod.name not in ready_endpoints())
            assert shuffle(stub, OLD_ID) == expected_shuffle(OLD_ID)
            kubectl.wait("jsonpath={.status.containerStatuses[0].state.terminated}", pod.name)
            assert pod.container(DAEMON)["state"]["terminated"]["exitCode"] == 0
        finally:
            pod.release()
    wait_for(lambda: len(ready_endpoints()) == 3)
