"""A real kube-apiserver judges the manifests under the restricted Pod Security Standard."""

import pytest
import yaml

from tests.long.deploy import apiserver, manifests
from tests.long.deploy.tools import attempt, http_get, run, server
from tests.support.daemon import free_port
from tests.support.manual import code_blocks

NAMESPACE = "restricted"

# All that Kubernetes itself defines. The Prometheus Operator's kinds need its definitions.
EVERY_OPTION = {
    "autoscaling": {"enabled": True},
    "dashboard": {"enabled": True},
    "tls": {"existingSecret": "server", "clientCASecret": "callers"},
    "logFormat": "json",
    "podDisruptionBudget": {"maxUnavailable": "25%"},
    "networkPolicy": {
        "clients": [],
        "scrapers": [],
        "egress": [{"ports": [{"port": 53, "protocol": "UDP"}]}],
        "extraIngress": [{"ports": [{"port": 15008}]}],
    },
    "service": {"port": 443, "annotations": {"a": "b"}},
    "bindAddress": "[::]",
    "imagePullSecrets": [{"name": "registry"}],
    "nodeSelector": {"kubernetes.io/arch": "amd64"},
    "tolerations": [{"key": "spot", "operator": "Exists"}],
    "affinity": {"podAntiAffinity": {}},
    "topologySpreadConstraints": [
        {
            "topologyKey": "rack",
            "maxSkew": 1,
            "whenUnsatisfiable": "DoNotSchedule",
            "labelSelector": {},
        }
    ],
    "podLabels": {"team": "1"},
    "podAnnotations": {"a": "true"},
    "fullnameOverride": "r" * 70,
}

RENDERINGS = {
    "chart": manifests.chart,
    "chart, every option": lambda: manifests.chart(**EVERY_OPTION),
    "chart, teams": lambda: manifests.chart(**manifests.teams_values()),
    "chart, mesh": lambda: manifests.chart(
        **yaml.safe_load(code_blocks("docs/deployment.md", "yaml", "The Helm chart")[0])
    ),
    "sidecar example": manifests.sidecar_example,
    "sidecar component": lambda: manifests.kustomize(manifests.SIDECAR / "overlay"),
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Points kubectl and Helm at a new API server."""
    home = tmp_path_factory.mktemp("cluster")
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    command = apiserver.prepare(home, free_port(), etcd, NAMESPACE)

    with (
        pytest.MonkeyPatch.context() as patch,
        server(
            home / "etcd.log",
            lambda: http_get(f"{etcd}/health"),
            "etcd",
            f"--data-dir={home}/etcd",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peer}",
        ),
    ):
        patch.setenv("KUBECONFIG", str(home / "kubeconfig"))
        patch.setenv("KUBECACHEDIR", str(home / "cache"))
        with server(
            home / "apiserver.log",
            lambda: attempt("kubectl", "get", "--raw=/readyz").returncode == 0,
            *command,
            # So that it is Pod Security that refuses a privileged pod.
            "--allow-privileged",
        ):
            run("kubectl", "create", "namespace", NAMESPACE)
            labels = [f"pod-security.kubernetes.io/{m}=restricted" for m in ("enforce", "warn")]
            run("kubectl", "label", "namespace", NAMESPACE, *labels)
            run("kubectl", "create", "serviceaccount", "default")
            yield


def submit(*objects):
    for each in objects:
        each["metadata"]["namespace"] = NAMESPACE
    flags = ["--dry-run=server", "--validate=strict", "--warnings-as-errors", "--filename=-"]
    return attempt("kubectl", "create", *flags, input=yaml.safe_dump_all(objects))


def pod_of(objects):
    """Pod Security enforces only on pods, and no controller runs here to make them."""
    template = manifests.pod_template(objects)
    metadata = template.get("metadata", {}) | {"name": "pod"}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}


@pytest.mark.parametrize("name", RENDERINGS)
def test_accepts_the_objects_and_their_pod(cluster, name):
    objects = RENDERINGS[name]()
    done = submit(*objects, pod_of(objects))
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(" created") == len(objects) + 1


@pytest.mark.parametrize("name", ["chart", "sidecar example", "sidecar component"])
def test_refuses_a_privileged_twin(cluster, name):
    pod = pod_of(RENDERINGS[name]())
    daemon = pod["spec"].get("initContainers", pod["spec"]["containers"])[0]
    daemon["securityContext"] |= {"privileged": True, "allowPrivilegeEscalation": True}
    done = submit(pod)
    assert done.returncode != 0
    assert (
        'violates PodSecurity "restricted:latest": privileged (container "randend"' in done.stderr
    )


def test_helm_installs_and_upgrades(cluster):
    release = ["helm", "upgrade", "--install", "dice", manifests.CHART, "--set=existingSecret=keys"]
    release.append("--set=tls.clientCASecret=clients")
    assert "clients: ca.crt" in run(*release)
    run(*release, "--set=autoscaling.enabled=true")
    assert "Deployment/dice-randend" in run("kubectl", "get", "hpa")
    run("helm", "uninstall", "dice")
