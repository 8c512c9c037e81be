"""A pod that the kubelet runs, seen through the API and from its node."""

import re

from tests.long.deploy.tools import run
from tests.long.kubelet import kubectl
from tests.long.kubelet.cluster import NODE

DAEMON = "randend"


class Pod:
    def __init__(self, machine, name):
        self._machine = machine
        self.name = f"pod/{name}"

    @classmethod
    def all(cls, machine, selector):
        pods = kubectl.get("pods", f"--selector={selector}")["items"]
        return [cls(machine, pod["metadata"]["name"]) for pod in pods]

    def read(self):
        return kubectl.get(self.name)

    def container(self, name):
        status = self.read()["status"]
        statuses = status.get("initContainerStatuses", []) + status["containerStatuses"]
        return next(each for each in statuses if each["name"] == name)

    def log(self, container=DAEMON):
        return run("kubectl", "logs", self.name, "--container", container)

    def mount(self, secrets):
        kubectl.put_secrets(secrets)

    def shell(self, container, script):
        return run(
            "kubectl", "exec", self.name, "-c", container, "--", "/busybox", "sh", "-ec", script
        )

    def cgroup(self, file):
        """A file of the daemon's control group."""
        container = self.container(DAEMON)["containerID"].removeprefix("containerd://")
        return self._machine.run(f"cat $(find /sys/fs/cgroup -name '*{container}*')/{file}")

    def metric(self, name):
        """The sum of the daemon's series of that name."""
        address = self.read()["status"]["podIP"]
        lines = self._machine.run(f"busybox wget -qO- http://{address}:7311/metrics").splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def probes(self, result):
        """How many of the daemon's probes have had that result, by their kind."""
        metrics = run("kubectl", "get", f"--raw=/api/v1/nodes/{NODE}/proxy/metrics/probes")
        labels = f'pod_uid="{self.read()["metadata"]["uid"]}",probe_type="(\\w+)",result="{result}"'
        return {kind: int(count) for kind, count in re.findall(f"{labels}}} (\\d+)", metrics)}

    def delete(self):
        """Starts the deletion. A finalizer keeps the pod's last status until `release`."""
        self._set_finalizers('["randend.test/status"]')
        run("kubectl", "delete", self.name, "--wait=false")

    def release(self):
        self._set_finalizers("null")

    def _set_finalizers(self, names):
        patch = f'{{"metadata": {{"finalizers": {names}}}}}'
        run("kubectl", "patch", self.name, "--type=merge", "--patch", patch)
