"""Builds the Python client's wheel and the engine's. Run alone: those for x86-64, into a folder."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import tomllib

from deploy.package.binaries import copy_as_is, copy_relocated, needed_libraries
from deploy.package.common import VERSION, run
from deploy.package.contents import packages_of, write_bill_of_materials, write_licences
from deploy.package.target import GLIBC_VERSION, TARGETS, Target

_ENGINE = Path("client/python-engine")
# The Python of the module's Py_LIMITED_API.
_TAG = f"cp310-abi3-manylinux_{GLIBC_VERSION.replace('.', '_')}"
# Every system has it, and a process can unwind its stacks with only one.
_UNWINDER = "libgcc_s.so.1"
_PRIVATE = "randen_"


# The same contents give the same bytes.
os.environ["SOURCE_DATE_EPOCH"] = "315619200"


def write_client_wheel(out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # From a copy, since setuptools leaves its work in the source tree.
        source = shutil.copytree("client/python", Path(scratch, "python"))
        # A release has the licences' texts. Wheels for this machine alone spare the download.
        if folder := os.environ.get("RANDEN_NOTICE_DIR"):
            shutil.copyfile(Path(folder, "NOTICE"), source / "src/randen/NOTICE")
        run(
            sys.executable, "-m", "build", "--quiet", "--wheel", "--no-isolation", "-o", out, source
        )


def write_engine_wheel(target: Target, out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _lay_out_engine(target, Path(scratch, "engine"), Path(scratch, "symbols"))
        run("wheel", "pack", "--dest-dir", out, Path(scratch, "engine"))


def _lay_out_engine(target: Target, root: Path, symbols_file: Path) -> None:
    (module,) = target.build(f"//{_ENGINE}:randen_engine/_native.abi3.so")
    package, info = root / "randen_engine", root / f"randend_engine-{VERSION}.dist-info"
    sources = (_ENGINE / "src/randen_engine").iterdir()
    copy_as_is((file for file in sources if file.is_file()), package)
    libraries = sorted(
        file
        for file in needed_libraries(target, [module])
        if file.parent != target.glibc and file.name != _UNWINDER
    )
    _copy_in_private(module, libraries, package, symbols_file)
    packages = packages_of(target.env, libraries)
    write_licences(packages, info / "licenses")
    (info / "sboms").mkdir()
    write_bill_of_materials(packages, info / "sboms/bom.cdx.json")

    project = tomllib.loads((_ENGINE / "pyproject.toml").read_text())["project"]
    (info / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {VERSION}\n"
        f"Summary: {project['description']}\nRequires-Python: {project['requires-python']}\n"
        + "".join(f"Requires-Dist: {each}\n" for each in project["dependencies"])
    )
    (info / "WHEEL").write_text(
        "Wheel-Version: 1.0\nGenerator: randend\nRoot-Is-Purelib: false\n"
        f"Tag: {_TAG}_{target.cpu}\n"
    )


def _copy_in_private(
    module: Path, libraries: list[Path], package: Path, symbols_file: Path
) -> None:
    """Copies the module and its libraries, and renames each library and every symbol of one.

    PyTorch, PyArrow and TensorFlow load their own Abseil, Protocol Buffers and libstdc++. With new
    file names alone, as auditwheel gives, the loader would still mix those copies with ours: it
    prefers whatever was loaded with RTLD_GLOBAL, and merges GCC's unique symbols in any case.
    """
    listing = run("nm", "--dynamic", "--defined-only", "--without-symbol-versions", *libraries)
    rows = (line.split() for line in listing.splitlines())
    # Those of type A only name a version.
    symbols = sorted({row[2] for row in rows if len(row) == 3 and row[1] != "A"})
    symbols_file.write_text("".join(f"{symbol} {_PRIVATE}{symbol}\n" for symbol in symbols))
    new_names = {file.name: _PRIVATE + file.name for file in libraries}
    replace = [word for names in new_names.items() for word in ("--replace-needed", *names)]

    copies = [copy_relocated(module, package, "$ORIGIN/lib")]
    for library in libraries:
        copy = copy_relocated(library, package / "lib", "$ORIGIN")
        copies.append(copy.rename(copy.with_name(new_names[copy.name])))
        run("patchelf", "--set-soname", copies[-1].name, copies[-1])
    run("patchelf", *replace, *copies)
    run("patchelf", "--rename-dynamic-symbols", symbols_file, *copies)


if __name__ == "__main__":
    folder = Path(os.environ["RANDEN_CALLER_DIR"], sys.argv[1])
    write_client_wheel(folder)
    write_engine_wheel(TARGETS[0], folder)
