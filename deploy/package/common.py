"""What every step of packaging shares. It runs from the checkout's root, under ./dev."""

import os
import subprocess
import tarfile
from pathlib import Path

ENV = Path(os.environ["RANDEN_ENV_CXX"])
VERSION = Path("VERSION").read_text().strip()


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def write_tar(directory: Path, archive: Path) -> None:
    """Archives the directory's contents. The same contents give the same bytes."""

    def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid = entry.gid = 0
        entry.uname = entry.gname = "root"
        # Some tools take a time of zero for none.
        entry.mtime = 86400
        entry.mode = 0o755 if entry.mode & 0o100 else 0o644
        return entry

    with tarfile.open(archive, "w") as tar:
        for child in sorted(directory.iterdir()):
            tar.add(child, child.name, filter=anonymous)
