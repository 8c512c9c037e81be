"""The manifests, rendered as a user would render them."""

import json

import yaml

from tests.long.deploy.tools import attempt, run
from tests.support.manual import code_blocks
from tests.support.programs import ROOT

CHART = ROOT / "deploy/helm/randend"
SIDECAR = ROOT / "deploy/sidecar"


def parse(text):
    return [document for document in yaml.safe_load_all(text) if document]


def helm_template(**values):
    """The finished process, for a release named randend that has the required values."""
    if "callers" not in values:
        values.setdefault("existingSecret", "randend-keys")
    if not values.get("allowUnauthenticated"):
        values["tls"] = {"clientCASecret": "randend-clients"} | values.get("tls", {})
    return attempt("helm", "template", "randend", CHART, "--values=-", input=json.dumps(values))


def chart(**values):
    done = helm_template(**values)
    assert done.returncode == 0, done.stderr
    return parse(done.stdout)


def teams_values():
    """The chart's values for two teams, as the manual shows them."""
    values = yaml.safe_load(code_blocks("docs/teams.md", "yaml", "With the chart")[0])
    return values | {"tls": {"clientCASecret": ""} | values["tls"]}


def kustomize(directory):
    return parse(run("kubectl", "kustomize", directory))


def sidecar_example():
    return parse((SIDECAR / "example.yaml").read_text())


def only(kind, objects):
    (found,) = (each for each in objects if each["kind"] == kind)
    return found


def config_maps(objects):
    """Their entries by name, as Pod takes them."""
    return {
        each["metadata"]["name"]: {name: text.encode() for name, text in each["data"].items()}
        for each in objects
        if each["kind"] == "ConfigMap"
    }


def pod_template(objects):
    (workload,) = (each for each in objects if each["kind"] in ("Deployment", "Job"))
    return workload["spec"]["template"]
