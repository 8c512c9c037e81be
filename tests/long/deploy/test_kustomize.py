"""The component, applied to Deployments that know nothing of it."""

import copy
import os

import yaml

from tests.long.deploy.manifests import SIDECAR, kustomize, pod_template, sidecar_example

EXAMPLE = pod_template(sidecar_example())["spec"]


def deployment(name, spec, labelled=True):
    labels = {"randend-sidecar": str(labelled).lower()}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "labels": labels},
        "spec": {"template": {"spec": copy.deepcopy(spec)}},
    }


def with_component(directory, *deployments):
    (directory / "apps.yaml").write_text(yaml.safe_dump_all(deployments))
    component = os.path.relpath(SIDECAR / "component", directory)
    kustomization = {"resources": ["apps.yaml"], "components": [component]}
    (directory / "kustomization.yaml").write_text(yaml.safe_dump(kustomization))
    return {each["metadata"]["name"]: each for each in kustomize(directory)}


def test_adds_what_the_example_shows(tmp_path):
    bare = copy.deepcopy(EXAMPLE)
    del bare["initContainers"], bare["volumes"]
    del bare["containers"][0]["env"], bare["containers"][0]["volumeMounts"]
    assert with_component(tmp_path, deployment("a", bare)) == {"a": deployment("a", EXAMPLE)}


def test_keeps_what_is_there(tmp_path):
    busy = {
        "initContainers": [{"name": "migrate", "image": "m"}],
        "containers": [
            {
                "name": "web",
                "env": [{"name": "RANDEN_SERVER_TIMEOUT", "value": "1"}],
                "volumeMounts": [{"name": "data", "mountPath": "/data"}],
            },
            {"name": "logs", "image": "l"},
        ],
        "volumes": [{"name": "data", "emptyDir": {}}],
    }
    other = deployment("other", busy, labelled=False)
    second = deployment("second", {"containers": [{"name": "worker"}]})
    result = with_component(tmp_path, deployment("busy", busy), second, other)

    expected = copy.deepcopy(busy)
    for field in ["initContainers", "volumes"]:
        expected[field][:0] = EXAMPLE[field]
    for field in ["env", "volumeMounts"]:
        expected["containers"][0][field][:0] = EXAMPLE["containers"][0][field]
    assert result["busy"] == deployment("busy", expected)
    assert pod_template([result["second"]])["spec"]["containers"][0]["name"] == "worker"
    assert result["other"] == other
