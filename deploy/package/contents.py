"""Says what third-party code a package holds: the licences, and a bill of materials."""

import functools
import json
import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from deploy.package.binaries import copy_as_is
from deploy.package.common import ENV, VERSION, run
from deploy.package.cpe import cpes

# randend's own licence, once it has one.
_OUR_LICENCE = Path("LICENSE")


@dataclass(frozen=True, order=True)
class Package:
    name: str
    version: str
    build: str
    license: str
    sha256: str
    # Where the installer unpacked it. Most licence texts are only there.
    unpacked: Path

    def texts(self) -> list[Path]:
        places = ["info/licenses/**/*", "share/licenses/**/*", "*/sysroot/usr/share/licenses/**/*"]
        texts = [file for place in places for file in self.unpacked.glob(place) if file.is_file()]
        if not texts:
            raise SystemExit(
                f"package: no licence text for {self.name} in {self.unpacked}. "
                f"If that cache was cleaned, delete {ENV.parent} and run this again."
            )
        if self.license.startswith("GPL-3.0"):
            # GCC's libraries carry only their exception. The linker carries the licence itself.
            texts += _owner(ENV, ENV / "bin/strip").unpacked.glob("info/licenses/COPYING3")
        return sorted(texts)


@functools.cache
def _owners(env: Path) -> dict[str, Package]:
    owners = {}
    for file in (env / "conda-meta").glob("*.json"):
        record = json.loads(file.read_text())
        facts = {
            key: record.get(key, "") for key in ["name", "version", "build", "license", "sha256"]
        }
        package = Package(**facts, unpacked=Path(record["extracted_package_dir"]))
        owners.update(dict.fromkeys(record["files"], package))
    return owners


def _owner(env: Path, file: Path) -> Package:
    return _owners(env)[str(file.resolve().relative_to(env.resolve()))]


def packages_of(env: Path, files: Iterable[Path]) -> list[Package]:
    """The packages that those files of the environment come from."""
    return sorted({_owner(env, file) for file in files})


def write_licences(packages: list[Package], directory: Path) -> None:
    """Writes a folder for each package, and an index."""
    ours = "no licence has been chosen. Its text will be in the folder randend"
    if _OUR_LICENCE.exists():
        copy_as_is([_OUR_LICENCE], directory / "randend")
        ours = "see the folder randend"
    for package in packages:
        copy_as_is(package.texts(), directory / package.name)
    (directory / "INDEX").write_text(
        f"For randend itself, {ours}.\n\n"
        "Third-party code in this package, as built by conda-forge. The recipe of each package\n"
        "there names its source code.\n\n"
        + "".join(f"{each.name} {each.version}: {each.license}\n" for each in packages)
    )


def write_bill_of_materials(packages: list[Package], file: Path) -> None:
    """Has Syft describe the packages in CycloneDX."""
    with tempfile.TemporaryDirectory() as scratch:
        records = Path(scratch, "conda-meta")
        records.mkdir()
        for each in packages:
            record = {"name": each.name, "version": each.version, "license": each.license}
            (records / f"{each.name}.json").write_text(json.dumps(record))
        os.environ["SYFT_CHECK_FOR_APP_UPDATE"] = "false"
        source = ["--source-name=randend", f"--source-version={VERSION}", f"dir:{scratch}"]
        options = ["--quiet", "--select-catalogers=-file", "--output=cyclonedx-json"]
        bill = json.loads(run("syft", "scan", *options, *source))

    # Both are optional, and would make each build differ.
    del bill["serialNumber"], bill["metadata"]["timestamp"]
    bill["metadata"]["component"] |= {"bom-ref": "randend", "type": "application"}
    # Syft leaves out which build of a package this is.
    by_name = {each.name: each for each in packages}
    for component in bill["components"]:
        each = by_name[component["name"]]
        component["purl"] = (
            f"pkg:conda/{each.name}@{each.version}?build={each.build}&channel=conda-forge"
        )
        component["hashes"] = [{"alg": "SHA-256", "content": each.sha256}]
        # Syft guesses a CPE from the package's name, and most of its guesses match nothing.
        del component["cpe"], component["properties"]
        names = cpes(each.name, each.version)
        if names:
            component["cpe"] = names[0]
        # CycloneDX has room for one. Syft and Grype read further ones from here.
        if names[1:]:
            component["properties"] = [{"name": "syft:cpe23", "value": name} for name in names[1:]]
    file.write_text(json.dumps(bill, indent=1) + "\n")
