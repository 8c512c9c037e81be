"""The installed engine needs nothing but glibc, and keeps to itself."""

import importlib.metadata
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import randen_engine

PACKAGE = Path(randen_engine.__file__).parent
BINARIES = sorted(PACKAGE.rglob("*.so*"))
SYSTEM = r"(ld-linux.*|libc|libdl|libgcc_s|libm|libpthread|librt)\.so\.\d"
NEIGHBOURS = {
    "grpc": "import grpc; grpc.server(None)",
    "google.protobuf": "from google.protobuf import any_pb2; any_pb2.Any().SerializeToString()",
    "pyarrow": "import pyarrow; assert pyarrow.array(['a']).to_pylist() == ['a']",
    "torch": "import torch; assert torch.ones(3).sum() == 3",
}
# The fast path, the general path, fresh bytes and an error each use other libraries.
OURS = """
import randen_engine, randen
session = randen.Client.in_process().session(seed="demo")
assert session.reservoir(range(1, 1001), 3) == [194, 986, 356]
assert len(randen.Client.in_process().strings(3000, alphabet="aé")) == 3000
try:
    session.normal(1, stddev=-1)
except randen.InvalidArgumentError as error:
    print(error)
"""


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def run(*parts, loader=()):
    assert "stddev is -1" in output(*loader, sys.executable, "-I", "-c", "\n".join(parts))


def test_it_loads_only_its_own_libraries_and_the_systems():
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", output("readelf", "--dynamic", *BINARIES))
    outside = set(needed) - {file.name for file in BINARIES}
    assert outside and all(re.fullmatch(SYSTEM, name) for name in outside), outside
    assert not [name for name in needed if re.search("grpc|ssl|crypto", name)]


def test_it_runs_on_the_glibc_that_its_tag_names():
    (glibc,) = Path(os.environ["RANDEN_ENV_X86_64"]).glob("*-conda-linux-gnu/sysroot/lib64")
    tag = importlib.metadata.distribution("randend-engine").read_text("WHEEL")
    version = ".".join(re.search(r"manylinux_(\d+)_(\d+)", tag).groups())
    check = f"import os; assert os.confstr('CS_GNU_LIBC_VERSION') == 'glibc {version}'"
    # NumPy needs a libstdc++ too.
    path = f"{glibc}:{os.environ['RANDEN_ENV']}/lib"
    run(check, OURS, loader=[*glibc.glob("ld-linux*"), "--library-path", path])


def test_it_defines_no_symbol_that_another_library_could():
    listing = output("nm", "--dynamic", "--defined-only", *BINARIES)
    symbols = re.findall(r"^\w+ [^A] (\S+)", listing, re.MULTILINE)
    assert [name for name in symbols if not name.startswith("randen_")] == ["PyInit__native"]


def test_it_has_its_types_its_licences_and_no_path_of_the_builder():
    files = {str(file) for file in importlib.metadata.files("randend-engine")}
    assert {"randen_engine/py.typed", "randen_engine/_native.pyi"} <= files
    licensed = {file.split("/")[2] for file in files if "/licenses/" in file}
    assert {"libabseil", "libprotobuf", "libsodium", "libstdcxx"} <= licensed
    assert not [file for file in BINARIES if os.environb[b"RANDEN_CACHE"] in file.read_bytes()]


@pytest.mark.parametrize("shared", [False, True], ids=["local", "global"])
@pytest.mark.parametrize("ours_first", [False, True], ids=["after", "before"])
@pytest.mark.parametrize("names", [*zip(NEIGHBOURS), tuple(NEIGHBOURS)], ids="+".join)
def test_it_imports_beside(names, ours_first, shared):
    if missing := [name for name in names if not find_spec(name)]:
        pytest.skip(f"{missing[0]} is not installed here")
    flags = "import os, sys; sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)" if shared else ""
    theirs = [NEIGHBOURS[name] for name in names]
    run(flags, *([OURS] if ours_first else []), *theirs, OURS, *theirs)
