"""A virtual machine with no network device, reached by one SSH connection over a virtio port."""

import os
import shlex
import subprocess
from pathlib import Path

from tests.long.deploy.tools import attempt, run, wait_for
from tests.support.daemon import free_port

# The connection is a pipe to our own child, so there is no host key to check.
_SSH = ["ssh", "-Fnone", "-oBatchMode=yes", "-oLogLevel=ERROR", "-oStrictHostKeyChecking=no"]
_SSH += ["-oUserKnownHostsFile=/dev/null"]


def _accelerator():
    # Some hosts have /dev/kvm without the CPU's help, which is far slower than emulation.
    helped = {"vmx", "svm"} & set(Path("/proc/cpuinfo").read_text().split())
    return "kvm" if helped and os.access("/dev/kvm", os.W_OK) else "tcg"


def _qemu(disk, console):
    # No mitigations, since they are slow to emulate and all that runs here is our own.
    kernel = "root=/dev/vda rw console=ttyS0 quiet mitigations=off panic=-1"
    return [
        "qemu-system-x86_64",
        # Under qemu 7.2's emulation of VAES, the daemon fails its self-test and refuses to start.
        *["-accel", _accelerator(), "-cpu", "max,vaes=off", "-smp", "1", "-m", "3G"],
        *["-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"],
        *["-kernel", f"{disk}/vmlinuz", "-initrd", f"{disk}/initrd.img", "-append", kernel],
        *["-drive", f"file={disk}/root.img,format=raw,if=virtio,snapshot=on"],
        *["-device", "virtio-rng", "-serial", f"file:{console}"],
        *["-device", "virtio-serial", "-chardev", "stdio,id=channel,signal=off"],
        *["-device", "virtserialport,chardev=channel,name=channel"],
    ]


class Machine:
    """Boots what root_disk.sh wrote to `disk`, and leaves that unchanged.

    `directory` holds a socket, so its path must be short.
    """

    def __init__(self, disk, directory):
        self._console = Path(directory, "console")
        self._control = Path(directory, "control")
        self._qemu = _qemu(disk, self._console)
        self._ssh = [*_SSH, "-S", self._control]

    def __enter__(self):
        # As SSH's proxy, qemu has the connection on its standard streams, and ends with it.
        proxy = f"-oProxyCommand={shlex.join(self._qemu)}"
        self._console.touch()
        self._connection = subprocess.Popen([*self._ssh, "-MN", proxy, "root@node"])
        try:
            wait_for(
                lambda: self._control.exists() or self._connection.poll() is not None,
                self._console.read_text,
            )
            assert self._connection.poll() is None, self._console.read_text()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._connection.terminate()
        self._connection.wait()

    def _remote(self, script):
        # Without the connection, SSH must fail, and not look for a host of that name.
        shell = shlex.join(["bash", "-euo", "pipefail", "-c", script])
        return [*self._ssh, "-oProxyCommand=false", "root@node", shell]

    def attempt(self, script, input=""):
        return attempt(*self._remote(script), input=input)

    def run(self, script, input=""):
        return run(*self._remote(script), input=input)

    def write(self, path, text):
        self.run(f"install -D -m644 /dev/stdin {path}", text)

    def copy(self, file, path):
        with open(file, "rb") as source:
            run(*self._remote(f"install -D -m644 /dev/stdin {path}"), stdin=source)

    def forward(self, inside, port=None):
        """Returns a loopback address that leads to HOST:PORT or a socket's path in the machine."""
        outside = f"127.0.0.1:{port or free_port()}"
        run(*self._ssh, "-O", "forward", "-L", f"{outside}:{inside}", "root@node")
        return outside
