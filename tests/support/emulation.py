"""Runs programs for aarch64 under qemu-user."""

import os


def on_aarch64(program, libraries=""):
    """The command that runs it on the oldest such CPU, with the glibc that it was built against."""
    sysroot = f"{os.environ['RANDEN_ENV_AARCH64']}/aarch64-conda-linux-gnu/sysroot"
    search = ["-E", f"LD_LIBRARY_PATH={libraries}"] if libraries else []
    return ["qemu-aarch64", "-cpu", "cortex-a53", "-L", sysroot, *search, os.fspath(program)]
