"""Gathers the licence of each third-party package that a shipped file comes from."""

import functools
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from deploy.package.binaries import copy_as_is
from deploy.package.common import ENV


@dataclass(frozen=True, order=True)
class Package:
    name: str
    version: str
    licence: str
    # Where the installer unpacked it. Most licence texts are only there.
    unpacked: Path

    def texts(self) -> list[Path]:
        places = ["info/licenses/**/*", "share/licenses/**/*", "*/sysroot/usr/share/licenses/**/*"]
        texts = [file for place in places for file in self.unpacked.glob(place) if file.is_file()]
        if not texts:
            raise SystemExit(
                f"package: no licence text for {self.name} in {self.unpacked}. "
                f"If that cache was cleaned, delete {ENV} and run this again."
            )
        if self.licence.startswith("GPL-3.0"):
            # GCC's libraries carry only their exception. The linker carries the licence itself.
            texts += owner(ENV / "bin/strip").unpacked.glob("info/licenses/COPYING3")
        return texts


@functools.cache
def _owners() -> dict[str, Package]:
    owners = {}
    for file in (ENV / "conda-meta").glob("*.json"):
        record = json.loads(file.read_text())
        unpacked = Path(record["extracted_package_dir"])
        package = Package(record["name"], record["version"], record.get("license", ""), unpacked)
        owners.update(dict.fromkeys(record["files"], package))
    return owners


def owner(file: Path) -> Package:
    return _owners()[str(file.resolve().relative_to(ENV.resolve()))]


def write_licences(files: Iterable[Path], directory: Path) -> None:
    """Writes a folder for each package that owns one of the environment's `files`, and an index."""
    packages = sorted({owner(file) for file in files})
    for package in packages:
        copy_as_is(package.texts(), directory / package.name)
    (directory / "INDEX").write_text(
        "Third-party code in this package, as built by conda-forge. The recipe of each package\n"
        "there names its source code.\n\n"
        + "".join(f"{each.name} {each.version}: {each.licence}\n" for each in packages)
    )
