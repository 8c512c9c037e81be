"""Lays out the files of a target's tarball and of its image."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from deploy.package.binaries import copy_as_is, copy_relocated, needed_libraries
from deploy.package.common import VERSION, run
from deploy.package.contents import packages_of, write_bill_of_materials, write_licences
from deploy.package.target import Target

USER_ID = 65532

_HERE = Path(__file__).parent


def lay_out_tarball(target: Target, prefix: Path) -> None:
    cli = ["//client/cli:randen", "//client/cli:libraries"]
    built = target.build("//server:randend", *cli, "//deploy/package:randen_core")
    programs = [file for file in built if not file.suffix]
    libraries = [file for file in built if file.suffix == ".so"]
    needed = needed_libraries(target, [*programs, *libraries])
    bundled = {file for file in needed if file.parent != target.glibc}
    for program in programs:
        copy_relocated(program, prefix / "bin")
    for file in [*libraries, *bundled]:
        copy_relocated(file, prefix / "lib")
    _describe(target, bundled, prefix)

    _copy_headers(
        target, [file for file in built if file.suffix == ".h"], prefix / "include/randen"
    )
    cmake = prefix / "lib/cmake/randen"
    copy_as_is([_HERE / "randenConfig.cmake"], cmake)
    version_check = (_HERE / "randenConfigVersion.cmake.in").read_text()
    (cmake / "randenConfigVersion.cmake").write_text(version_check.replace("@VERSION@", VERSION))

    copy_as_is([Path("proto/randen/v1/random.proto")], prefix / "share/randend/proto/randen/v1")
    copy_as_is([Path("deploy/systemd/randend.service")], prefix / "share/randend")


def _describe(target: Target, libraries: Iterable[Path], prefix: Path) -> None:
    # Boost is compiled into the daemon, and leaves no library to trace.
    packages = packages_of(target.env, [*libraries, target.env / "include/boost/version.hpp"])
    write_licences(packages, prefix / "share/randend/licenses")
    write_bill_of_materials(packages, prefix / "share/randend/bom.cdx.json")


def _copy_headers(target: Target, ours: list[Path], include: Path) -> None:
    for header in ours:
        name = re.sub("^.*/execroot/randend/(bazel-out/[^/]+/bin/)?", "", str(header))
        copy_as_is([header], (include / name).parent)
    # Ours include these, and Abseil's must match the library's version exactly.
    for directory in ["absl", "sodium"]:
        shutil.copytree(target.env / "include" / directory, include / directory)
    copy_as_is([target.env / "include/sodium.h"], include)


def lay_out_image(target: Target, prefix: Path, root: Path) -> None:
    """Takes the programs from the tarball's `prefix`, and adds glibc and a user."""
    programs = sorted((prefix / "bin").iterdir())
    # randen loads these by name, so they are not among the libraries that it lists.
    commands = sorted(prefix.glob("lib/libranden_cli*.so"))
    libraries = needed_libraries(target, [*programs, *commands])
    glibc = {file for file in libraries if file.parent == target.glibc}
    # This glibc loads them by name, to look up hosts.
    glibc |= needed_libraries(target, [target.glibc / "libnss_dns.so.2"])
    glibc |= {target.glibc / f"libnss_{source}.so.2" for source in ["files", "dns"]}
    loader = Path(run("patchelf", "--print-interpreter", programs[0]))
    copy_as_is(programs, root / "usr/bin")
    copy_as_is(commands, root / "usr/lib")
    copy_as_is((prefix / "lib" / file.name for file in libraries - glibc), root / "usr/lib")
    copy_as_is(glibc - {target.glibc / loader.name}, root / "lib64")
    copy_as_is([target.glibc / loader.name], root / loader.parent.name)
    _describe(target, libraries, root / "usr")

    (root / "etc").mkdir()
    (root / "etc/passwd").write_text(f"randend:x:{USER_ID}:{USER_ID}::/:/sbin/nologin\n")
    (root / "etc/group").write_text(f"randend:x:{USER_ID}:\n")
