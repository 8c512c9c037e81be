"""Stands in for the kubelet: runs a pod's spec with its own arguments, mounts, users and probes."""

import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

from tests.long.deploy.tools import http_get, wait_for
from tests.long.deploy.volumes import write_volume


def _value(variable, container):
    if "value" in variable:
        return variable["value"]
    assert variable["valueFrom"] == {"resourceFieldRef": {"resource": "limits.memory"}}
    return str(int(container["resources"]["limits"]["memory"].removesuffix("Mi")) << 20)


class Pod:
    """Entering it starts the container named randend, and waits for its startup probe.

    The default `ip` is not 127.0.0.1, so that, as in a cluster, probes miss a port bound there.
    """

    def __init__(self, image, spec, secrets, ip="127.0.0.2"):
        self.ip = ip
        self._image = image
        self._spec = spec
        self._security = spec.get("securityContext", {})
        self._containers = {
            c["name"]: c for c in spec.get("initContainers", []) + spec["containers"]
        }
        self.daemon = self._containers["randend"]
        self.volumes = Path(tempfile.mkdtemp(dir=image.directory))
        self.volumes.chmod(0o755)
        self.mount(secrets)

    def mount(self, secrets):
        for volume in self._spec["volumes"]:
            directory = self.volumes / volume["name"]
            write_volume(directory, volume, secrets, self._security.get("fsGroup"))

    def _start(self, name, command, **options):
        container = self._containers[name]
        assert self._image.name == "docker.io/library/" + container["image"]
        security = self._security | container["securityContext"]
        entrypoint = container.get("command", self._image.config["Entrypoint"])
        env = {each["name"]: _value(each, container) for each in container.get("env", [])}
        args = [re.sub(r"\$\((\w+)\)", lambda m: env[m[1]], a) for a in container.get("args", [])]
        return self._image.start(
            command or entrypoint + args,
            mounts=[
                (self.volumes / mount["name"], mount["mountPath"], mount.get("readOnly"))
                for mount in container["volumeMounts"]
            ],
            env=env,
            user=(security["runAsUser"], 0) if "runAsUser" in security else None,
            groups=[security["fsGroup"]] if "fsGroup" in security else [],
            **options,
        )

    def run(self, container, *command):
        """Runs the command, or else the container's own. Returns its status and all its output."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        process = self._start(container, list(command), **pipes)
        output, _ = process.communicate(timeout=120)
        return process.returncode, output

    def probe(self, kind):
        probe = self.daemon[f"{kind}Probe"]
        if "exec" in probe:
            return self.run("randend", *probe["exec"]["command"])[0] == 0
        ports = {port["name"]: port["containerPort"] for port in self.daemon["ports"]}
        port, path = probe["httpGet"]["port"], probe["httpGet"]["path"]
        try:
            http_get(f"http://{self.ip}:{ports.get(port, port)}{path}")
        except OSError:
            return False
        return True

    def metric(self, prefix):
        """The sum of the series whose text starts so."""
        lines = http_get(f"http://{self.ip}:7311/metrics").splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(prefix))

    def log(self):
        return (self.volumes / "log").read_text()

    def terminate(self):
        os.kill(self.process.inner_pid, signal.SIGTERM)

    def wait(self):
        return self.process.wait(timeout=self._spec.get("terminationGracePeriodSeconds", 30))

    def __enter__(self):
        with open(self.volumes / "log", "wb") as log:
            self.process = self._start("randend", None, stderr=log)
        wait_for(lambda: self.process.poll() is not None or self.probe("startup"), self.log)
        assert self.process.poll() is None, self.log()
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.kill(self.process.inner_pid, signal.SIGKILL)
        self.process.wait()
