import os
import tempfile

import pytest

from tests.long.deploy import tools
from tests.long.kubelet import cluster as control_plane
from tests.long.kubelet import kubectl
from tests.long.kubelet.machine import Machine
from tests.support.programs import ROOT

DIST = ROOT / "dist"


@pytest.fixture(scope="session")
def machine():
    if not (disk := os.environ.get("RANDEN_MACHINE")):
        pytest.skip("run ./dev check-kubelet")
    with (
        pytest.MonkeyPatch.context() as patch,
        tempfile.TemporaryDirectory(prefix="randend-") as directory,
    ):
        # An emulated CPU is many times slower.
        patch.setattr(tools, "PATIENCE_SECONDS", 600)
        with Machine(disk, directory) as running:
            yield running


@pytest.fixture(scope="session")
def cluster(machine, tmp_path_factory):
    """Points kubectl and Helm at a cluster whose node is ready and has our image."""
    image = DIST / f"randend-{tools.VERSION}.oci.tar"
    kubeconfig = control_plane.start(machine, image, tmp_path_factory.mktemp("cluster"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBECONFIG", str(kubeconfig))
        patch.setenv("KUBECACHEDIR", str(tmp_path_factory.mktemp("cache")))
        kubectl.wait("create", f"node/{control_plane.NODE}")
        kubectl.wait("condition=Ready", f"node/{control_plane.NODE}")
        yield
