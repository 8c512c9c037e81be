"""Where the scheduler puts the chart's replicas, among nodes that have no zone label.

The nodes are only objects in the API, so the pods are placed but never run.
"""

import pytest

from tests.long.deploy import manifests
from tests.long.deploy.tools import run, wait_for
from tests.long.kubelet import kubectl

POOL = {"pool": "spreading"}
# The first has so much room that it gets every pod, unless something spreads them.
CPUS = {"large": 64, "small-1": 2, "small-2": 2}


def node(name):
    room = {"cpu": str(CPUS[name]), "memory": f"{CPUS[name]}Gi", "pods": "10"}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": POOL | {"kubernetes.io/hostname": name}},
        "status": {"capacity": room, "allocatable": room},
    }


@pytest.fixture(scope="module", autouse=True)
def nodes(cluster):
    kubectl.create(map(node, CPUS))
    yield
    run("kubectl", "delete", "nodes", *CPUS)


def placement(name, **values):
    """The nodes of a new release's three replicas."""
    labels = {"release": name}
    rendered = manifests.chart(fullnameOverride=name, nodeSelector=POOL, podLabels=labels, **values)
    selector = f"--selector=release={name}"

    def placed():
        names = [pod["spec"].get("nodeName") for pod in kubectl.get("pods", selector)["items"]]
        return len(names) == 3 and all(names) and sorted(names)

    deployment = manifests.only("Deployment", rendered)
    # No kubelet would confirm that these pods have stopped.
    deployment["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] = 0
    with kubectl.applied([deployment]):
        return wait_for(placed)


def test_each_replica_gets_a_node_of_its_own():
    assert placement("default") == sorted(CPUS)


def test_a_constraint_on_zones_would_put_them_all_on_one():
    constraints = [
        {
            "topologyKey": key,
            "maxSkew": 1,
            "whenUnsatisfiable": "ScheduleAnyway",
            "labelSelector": {"matchLabels": {"release": "zones"}},
        }
        for key in ["kubernetes.io/hostname", "topology.kubernetes.io/zone"]
    ]
    assert placement("zones", topologySpreadConstraints=constraints) == ["large"] * 3
