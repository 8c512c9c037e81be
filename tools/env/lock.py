"""Solves environment files, and writes every package of each to its lock: lock.py FILE..."""

import asyncio
import sys
from pathlib import Path

import rattler
import yaml

LOCKS = Path(__file__).parent / "locks"
# The oldest systems that a lock must run on, whatever this machine is.
OLDEST_GLIBC = {"tools": "2.34", "target": "2.28"}


async def lock(file: Path) -> None:
    environment = yaml.safe_load(file.read_text())
    # An environment with a target holds libraries that we ship. Others hold tools that run here.
    role = "target" if "target" in environment else "tools"
    platform = environment.get("target", "linux-64")
    system = {"__unix": "0", "__linux": "4.18", "__glibc": OLDEST_GLIBC[role]}
    # The solver takes these for parts of the system too, so they stay out of the lock.
    system.update(package.split("=") for package in environment.get("left_out", []))
    records = await rattler.solve(
        environment["channels"],
        environment["dependencies"],
        platforms=[platform, "noarch"],
        virtual_packages=[
            rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
            )
            for name, version in system.items()
        ],
    )
    rows = (f"{r.name.normalized} {r.version} {r.build} {r.sha256.hex()}\n" for r in records)
    (LOCKS / f"{file.stem}.txt").write_text(
        f"# ./dev lock writes this from {file.name}: name, version, build and SHA-256.\n"
        f"{role} {platform}\n{''.join(sorted(rows))}"
    )


if __name__ == "__main__":
    for name in sys.argv[1:]:
        asyncio.run(lock(Path(name)))
