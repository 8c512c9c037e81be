"""bochs.py PROGRAM [ARG...] runs a program on an emulated Ice Lake, which has AVX-512.

qemu-user lacks AVX-512, and Bochs emulates only whole machines. So each run boots Linux from a CD
that holds the program and its input. The output leaves by a serial port, and there is no network.
"""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PACKAGES = "bochs bochs-term bochsbios vgabios busybox-static isolinux syslinux-common xorriso"
BOOT_FILES = ["/usr/lib/ISOLINUX/isolinux.bin", "/usr/lib/syslinux/modules/bios/ldlinux.c32"]
# The second line turns off the features that Linux should not use under Bochs 2.7.
BOOT_CONFIG = (
    "default vmlinuz initrd=initrd console=ttyS0 quiet mitigations=off nokaslr cryptomgr.notests "
    "noxsaves clearcpuid=fsrm,pku,xsavec,xsaves\n"
)
MACHINE = """
cpu: model=corei7_icelake_u, ips=20000000, reset_on_triple_fault=0
clock: sync=none
megs: 256
ata0-master: type=cdrom, path=cd.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console
com2: enabled=1, mode=file, dev=output
display_library: term
speaker: enabled=0
sound: driver=dummy
log: log
"""
INIT = """#!/busybox sh
/busybox mount -t devtmpfs dev /dev
exec 3<>/dev/ttyS1
/busybox stty raw 115200 <&3
LD_LIBRARY_PATH=/lib64 /program {arguments} </input >&3
echo "exit status $?" >&3
# Closing the port waits until all has been sent.
exec 3>&-
/busybox poweroff -f
"""


def is_installed():
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ", *PACKAGES.split()]
    states = subprocess.run(query, capture_output=True, text=True).stdout.split()
    return states == ["installed"] * len(PACKAGES.split())


def write_cd(program, arguments):
    Path("root/lib64").mkdir(parents=True)
    libraries = subprocess.check_output(["ldd", program], text=True)
    for library in re.findall(r"(/\S+) \(0x", libraries):
        shutil.copy(library, "root/lib64")
    shutil.copy(program, "root/program")
    shutil.copy(shutil.which("busybox"), "root")
    Path("root/input").write_bytes(sys.stdin.buffer.read())
    Path("root/init").write_text(INIT.format(arguments=shlex.join(arguments)))
    Path("root/init").chmod(0o755)

    Path("cd").mkdir()
    for file in [os.environ["RANDEN_LINUX"], *BOOT_FILES]:
        shutil.copy(file, "cd")
    Path("cd/isolinux.cfg").write_text(BOOT_CONFIG)
    for command in (
        "cd root && find . | busybox cpio -o -H newc >../cd/initrd",
        "xorriso -as mkisofs -quiet -o cd.iso cd "
        "-b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table",
    ):
        subprocess.run(command, shell=True, check=True)


def discard_screen(messages):
    """Bochs names a terminal that stands for the screen, and stalls unless that is read."""
    for line in messages:
        if match := re.search(r'connected to screen "(/dev/pts/\d+)"', line):
            # Reading fails when Bochs ends.
            with contextlib.suppress(OSError):
                screen = os.open(match[1], os.O_RDONLY | os.O_NOCTTY)
                while os.read(screen, 4096):
                    pass


def boot():
    Path("machine").write_text(MACHINE)
    # Debian's build starts in its debugger.
    Path("debugger").write_text("continue\nquit\n")
    # The time limit is the emulator's own, so that it ends even if this script is killed.
    command = ["timeout", "--signal=KILL", "800", "bochs", "-q", "-f", "machine", "-rc", "debugger"]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"TERM": "vt100"},
        text=True,
    ) as bochs:
        discard_screen(bochs.stdout)


def main(program, *arguments):
    program = Path(program).resolve()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        write_cd(program, arguments)
        for port in "console", "output":
            Path(port).touch()
        boot()
        output, success, _ = Path("output").read_text().rpartition("exit status 0\n")
        if not success:
            sys.exit(f"{program.name} failed under Bochs:\n{Path('console').read_text()}")
        sys.stdout.write(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
