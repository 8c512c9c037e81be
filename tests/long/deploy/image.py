"""The OCI archive, unpacked and run under bubblewrap."""

import hashlib
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from tests.long.deploy.tools import VERSION
from tests.support.programs import ROOT

ARCHIVE = ROOT / f"dist/randend-{VERSION}.oci.tar"


class Image:
    """`directory` must be open to every user."""

    def __init__(self, directory, architecture="amd64"):
        self.directory = directory
        self._layout = directory / "layout"
        self.root = directory / "root"
        with tarfile.open(ARCHIVE) as tar:
            tar.extractall(self._layout, filter="data")
        (entry,) = json.loads((self._layout / "index.json").read_text())["manifests"]
        self.name = entry["annotations"]["io.containerd.image.name"]
        platforms = json.loads(self._blob(entry).read_text())["manifests"]
        (chosen,) = (each for each in platforms if each["platform"]["architecture"] == architecture)
        self.manifest = json.loads(self._blob(chosen).read_text())
        self.config = json.loads(self._blob(self.manifest["config"]).read_text())["config"]
        self.members = []
        for layer in self.manifest["layers"]:
            with tarfile.open(self._blob(layer)) as tar:
                self.members += tar.getmembers()
                tar.extractall(self.root, filter="data")

        # The image's user may not be able to enter the directory where bubblewrap is installed.
        tools = Path(shutil.which("bwrap")).parents[1]
        for file in ["bin/bwrap", "lib/libcap.so.2"]:
            (directory / file).parent.mkdir()
            shutil.copy(tools / file, directory / file)

    def _blob(self, descriptor):
        digest = descriptor["digest"].removeprefix("sha256:")
        blob = self._layout / "blobs/sha256" / digest
        assert hashlib.sha256(blob.read_bytes()).hexdigest() == digest
        return blob

    def start(self, command, mounts=(), env=None, user=None, groups=(), **options):
        """Runs the command as process 1 on a read-only root, with no capabilities.

        `mounts` holds (source, target, read-only). Under root, the command really runs as `user`,
        a (uid, gid), so that file modes count. Otherwise it only appears to.
        Returns bubblewrap's process, whose `inner_pid` is the command's.
        """
        uid, gid = user or map(int, self.config["User"].split(":"))
        if os.geteuid() == 0:
            options |= {"user": uid, "group": gid, "extra_groups": list(groups)}
        flags = ["--unshare-user", "--uid", uid, "--gid", gid, "--cap-drop", "ALL"]
        flags += ["--unshare-pid", "--as-pid-1", "--unshare-ipc", "--die-with-parent"]
        flags += ["--ro-bind", self.root, "/", "--chdir", "/", "--proc", "/proc", "--dev", "/dev"]
        for source, target, read_only in mounts:
            flags += ["--ro-bind" if read_only else "--bind", source, target]
        # A container runtime makes the mount points too.
        for target in ["/proc", "/dev", *(mount[1] for mount in mounts)]:
            (self.root / target.lstrip("/")).mkdir(parents=True, exist_ok=True)

        env = dict(pair.split("=", 1) for pair in self.config["Env"]) | (env or {})
        reader, writer = os.pipe()
        bwrap = [self.directory / "bin/bwrap", "--info-fd", writer, *flags, *command]
        process = subprocess.Popen(list(map(str, bwrap)), env=env, pass_fds=[writer], **options)
        os.close(writer)
        with open(reader) as info:
            process.inner_pid = json.load(info)["child-pid"]
        return process
