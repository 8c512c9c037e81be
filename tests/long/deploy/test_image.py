"""The image, run with the arguments and mounts of the rendered manifests."""

import json
import os
import re
import tarfile
from pathlib import Path

import grpc
import pytest
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.deploy import rotation
from tests.long.deploy.image import ARCHIVE
from tests.long.deploy.manifests import chart, pod_template, sidecar_example
from tests.long.deploy.pod import Pod
from tests.long.deploy.rotation import NEW_ID, OLD_ID, expected_shuffle, key_secret, shuffle
from tests.long.deploy.tools import VERSION, wait_for

PROBES = ["startup", "liveness", "readiness"]


def test_is_small_and_holds_only_our_programs(image):
    assert image.manifest["mediaType"] == "application/vnd.oci.image.manifest.v1+json"
    assert image.config["User"] == "65532:65532"
    assert sum(member.size for member in image.members) < 80e6
    programs = {
        m.name for m in image.members if m.isfile() and m.mode & 0o111 and ".so" not in m.name
    }
    assert programs == {"usr/bin/randend", "usr/bin/randen"}
    assert not [member for member in image.members if member.uid or member.mode & 0o6022]
    assert (image.root / "usr/share/randend/licenses/sysroot_linux-64/COPYING.LIB").exists()


def test_is_also_an_archive_for_docker_load():
    with tarfile.open(ARCHIVE) as tar:
        images = json.load(tar.extractfile("manifest.json"))
        configs = {
            each["RepoTags"][0]: json.load(tar.extractfile(each["Config"])) for each in images
        }
        assert {layer for each in images for layer in each["Layers"]} < set(tar.getnames())
    architectures = {tag: config["architecture"] for tag, config in configs.items()}
    assert architectures == {f"randend:{VERSION}": "amd64", f"randend:{VERSION}-arm64": "arm64"}


def test_its_bill_of_materials_has_glibc_too(image):
    bill = json.loads((image.root / "usr/share/randend/bom.cdx.json").read_text())
    assert {"sysroot_linux-64", "libgrpc"} < {each["name"] for each in bill["components"]}


def follow_rotation(pod, stub, other_secrets=None):
    rotation.apply(rotation.ADDED, pod, stub, other_secrets)
    rotation.apply(rotation.PROMOTED, pod, stub, other_secrets)
    assert shuffle(stub, OLD_ID) == expected_shuffle(OLD_ID)
    rotation.apply(rotation.RETIRED, pod, stub, other_secrets)
    assert shuffle(stub, NEW_ID) == expected_shuffle(NEW_ID)
    with pytest.raises(grpc.RpcError) as refusal:
        shuffle(stub, OLD_ID)
    assert refusal.value.code() == grpc.StatusCode.FAILED_PRECONDITION


def test_chart_pod(image, tls_secret, connect, other_authority):
    spec = pod_template(chart())["spec"]
    with Pod(image, spec, key_secret(rotation.START) | tls_secret) as pod:
        assert all(map(pod.probe, PROBES))
        target = f"{pod.ip}:7310"
        assert pod.metric("randen_memory_limit_bytes") == 512 << 20
        strangers = [connect(target, client=c) for c in (None, other_authority.issue("sibling"))]
        for stranger in [*strangers, grpc.insecure_channel(target)]:
            with stranger, pytest.raises(grpc.RpcError) as refusal:
                shuffle(RandomServiceStub(stranger), OLD_ID)
            assert refusal.value.code() == grpc.StatusCode.UNAVAILABLE
        with connect(target) as channel:
            stub = RandomServiceStub(channel)
            follow_rotation(pod, stub, tls_secret)
        pod.terminate()
        wait_for(lambda: not pod.probe("readiness"))
        assert pod.wait() == 0, pod.log()


@pytest.mark.parametrize("tls", [True, False])
def test_chart_pod_opened_on_purpose(image, tls_secret, connect, tls):
    spec = pod_template(chart(tls={"enabled": tls}, allowUnauthenticated=True))["spec"]
    with Pod(image, spec, key_secret(rotation.START) | tls_secret) as pod:
        target = f"{pod.ip}:7310"
        with connect(target, client=None) if tls else grpc.insecure_channel(target) as channel:
            assert shuffle(RandomServiceStub(channel), OLD_ID) == expected_shuffle(OLD_ID)


@pytest.fixture
def sidecar(image):
    spec = pod_template(sidecar_example())["spec"]
    spec["containers"][0]["securityContext"]["runAsUser"] = 1000
    return Pod(image, spec, key_secret(rotation.START))


def test_sidecar_pod(sidecar):
    assert not any(map(sidecar.probe, PROBES))
    with sidecar as pod:
        assert all(map(pod.probe, PROBES))
        assert pod.metric("randen_memory_limit_bytes") == 256 << 20
        assert pod.run("randend", "randend", "--version") == (0, f"randend {VERSION}\n")

        status, cards = pod.run("app")
        assert status == 0 and len({int(card) for card in cards.split()}) == 5, cards
        assert pod.metric("randen_generated_bytes_total") > 0

        list_keys = ["randen", "--keys", "/etc/randend/keys", "key", "list"]
        assert OLD_ID in pod.run("randend", *list_keys)[1]
        status, message = pod.run("app", *list_keys)
        assert status == 1 and "current" in message, message

        with grpc.insecure_channel(f"unix:{pod.volumes}/randend-socket/randend.sock") as channel:
            follow_rotation(pod, RandomServiceStub(channel))
        pod.terminate()
        assert pod.wait() == 0, pod.log()


@pytest.mark.parametrize("render", [chart, sidecar_example])
def test_names_no_user_and_runs_as_the_one_that_openshift_assigns(image, tls_secret, render):
    spec = pod_template(render())["spec"]
    assert not re.search("runAsUser|runAsGroup|fsGroup", str(spec))
    spec["securityContext"] = {"runAsUser": 1000650000, "fsGroup": 1000650000}
    with Pod(image, spec, key_secret(rotation.START) | tls_secret) as pod:
        assert all(map(pod.probe, PROBES))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can really run as the image's user")
def test_runs_unprivileged_on_a_read_only_root(sidecar):
    with sidecar as pod:
        process = Path(f"/proc/{pod.process.inner_pid}")
        status = (process / "status").read_text()
        assert re.search(r"^Uid:(\s+65532){4}$", status, re.MULTILINE)
        assert re.search(r"^CapEff:\s+0+$", status, re.MULTILINE)
        assert re.search(r"^\S+ / \S+ ro,", (process / "mounts").read_text(), re.MULTILINE)
