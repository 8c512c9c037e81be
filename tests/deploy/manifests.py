"""The manifests, rendered as a user would render them."""

import json

import yaml

from tests.deploy.tools import attempt, run
from tests.harness.programs import ROOT

CHART = ROOT / "deploy/helm/randend"
SIDECAR = ROOT / "deploy/sidecar"


def parse(text):
    return [document for document in yaml.safe_load_all(text) if document]


def helm_template(**values):
    """The finished process, for a release named randend with its keys in randend-keys."""
    values = {"existingSecret": "randend-keys"} | values
    return attempt("helm", "template", "randend", CHART, "--values=-", input=json.dumps(values))


def chart(**values):
    done = helm_template(**values)
    assert done.returncode == 0, done.stderr
    return parse(done.stdout)


def kustomize(directory):
    return parse(run("kubectl", "kustomize", directory))


def sidecar_example():
    return parse((SIDECAR / "example.yaml").read_text())


def only(kind, objects):
    (found,) = (each for each in objects if each["kind"] == kind)
    return found


def pod_template(objects):
    (workload,) = (each for each in objects if each["kind"] in ("Deployment", "Job"))
    return workload["spec"]["template"]
