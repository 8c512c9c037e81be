"""The tarball and the wheel, used as by someone who has nothing else."""

import base64
import json
import os
import re
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from tests.long.deploy import rotation
from tests.long.deploy.tools import VERSION, attempt, run, server
from tests.support.model import rpcs
from tests.support.programs import ROOT

ENV = os.environ.get("RANDEN_ENV_CXX")
# The host, but with no checkout, no build environment and no environment variables.
ELSEWHERE = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--chdir", "/", "--clearenv"]
ELSEWHERE += ["--tmpfs", ROOT, "--tmpfs", ENV, "--tmpfs", os.environ.get("RANDEN_ENV")]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    directory = tmp_path_factory.mktemp("unpacked")
    with tarfile.open(ROOT / f"dist/randend-{VERSION}-linux-x86_64.tar.gz") as tar:
        tar.extractall(directory, filter="data")
    (top,) = directory.iterdir()
    return top.rename(directory / "moved with a space")


@pytest.fixture
def daemon(prefix, tmp_path):
    """The packaged daemon, on its default address."""
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys/current").write_text(rotation.OLD_KEY.hex())
    client = [*ELSEWHERE, prefix / "bin/randen", "--server", "127.0.0.1:7310"]
    command = [*ELSEWHERE, prefix / "bin/randend", f"--keys={tmp_path}/keys"]
    command.append("--allow_unauthenticated")
    with server(tmp_path / "log", lambda: attempt(*client, "health").returncode == 0, *command):
        yield client


def test_checksums_match():
    assert run("sha256sum", "--check", "SHA256SUMS", cwd=ROOT / "dist").count(": OK") == 10


@pytest.mark.parametrize("program", ["randend", "randen"])
def test_version(prefix, tmp_path, program):
    (tmp_path / "link").symlink_to(prefix / "bin" / program)
    assert run(*ELSEWHERE, tmp_path / "link", "--version").split() == [program, VERSION]


def test_a_link_to_the_command_reaches_a_daemon(prefix, daemon, tmp_path):
    (tmp_path / "link").symlink_to(prefix / "bin/randen")
    assert run(*ELSEWHERE, tmp_path / "link", "--server=127.0.0.1:7310", "health") == "SERVING\n"


def test_serves(daemon):
    session = ["--seed", "deck", "--key-id", rotation.OLD_ID]
    printed = run(*daemon, *session, "shuffle", "-i", "0-51")
    assert list(map(int, printed.split())) == rotation.expected_shuffle(rotation.OLD_ID)


def test_takes_only_glibc_from_the_host(prefix):
    for file in [*prefix.glob("bin/*"), *prefix.glob("lib/libranden_*.so")]:
        loaded = re.findall(r"(\S+) => (.*)", run("ldd", file))
        from_host = {name.split(".")[0] for name, path in loaded if str(prefix) not in path}
        assert "libc" in from_host
        assert from_host <= {"libc", "libm", "libdl", "libpthread", "libresolv", "librt"}


def test_names_no_path_of_the_builder(prefix):
    for file in filter(Path.is_file, prefix.rglob("*")):
        content = file.read_bytes()
        assert bytes(Path(ENV).parent) not in content and bytes(ROOT) + b"/" not in content, file


def test_holds_the_licences_and_the_proto(prefix, tmp_path):
    licences = prefix / "share/randend/licenses"
    listed = set(re.findall(r"^(\S+) \S+: ", (licences / "INDEX").read_text(), re.MULTILINE))
    assert listed >= {"libgrpc", "libabseil", "libsodium", "openssl", "libstdcxx"}
    assert "Boost Software License" in (licences / "libboost-headers/LICENSE_1_0.txt").read_text()
    assert all(any((licences / name).iterdir()) for name in listed)
    protos = prefix / "share/randend/proto"
    run("protoc", f"--proto_path={protos}", f"--python_out={tmp_path}", "randen/v1/random.proto")


def test_the_bill_of_materials_names_each_shipped_package_as_the_lock_does(prefix):
    bill = json.loads((prefix / "share/randend/bom.cdx.json").read_text())
    lock = (ROOT / "tools/env/locks/x86_64.txt").read_text()
    for each in bill["components"]:
        build = re.search(r"build=(\w+)", each["purl"])[1]
        assert (
            f"\n{each['name']} {each['version']} {build} {each['hashes'][0]['content']}\n" in lock
        )
    licensed = {
        path.name for path in (prefix / "share/randend/licenses").iterdir() if path.is_dir()
    }
    assert {each["name"] for each in bill["components"]} == licensed - {"randend"}


def test_a_scanner_reads_the_names_that_advisories_use(prefix):
    # Grype reads a bill of materials with Syft.
    bill = prefix / "share/randend/bom.cdx.json"
    offline = os.environ | {"SYFT_CHECK_FOR_APP_UPDATE": "false"}
    read = json.loads(run("syft", "convert", "--quiet", bill, "--output=syft-json", env=offline))
    products = {}
    for each in read["artifacts"]:
        names = [name["cpe"].split(":") for name in each["cpes"]]
        assert all(len(name) == 13 and name[5] == each["version"] for name in names)
        products[each["name"]] = {":".join(name[3:5]) for name in names}
    # As in the entries of CVE-2023-4785, CVE-2021-22570 and CVE-2022-1941.
    assert products["libgrpc"] == {"grpc:grpc"}
    assert products["libprotobuf"] == {"google:protobuf", "google:protobuf-cpp"}
    assert products["openssl"] == {"openssl:openssl"}
    # The manual names these.
    unmatched = {name for name in products if not products[name]}
    assert unmatched - {"randend"} == {"libre2-11", "libsodium", "libutf8proc", "prometheus-cpp"}


@pytest.mark.parametrize(("compiler", "build_type"), [("clang++", "Release"), ("g++", "Debug")])
def test_outside_cmake_project(prefix, tmp_path, compiler, build_type):
    if not (path := shutil.which(compiler)):
        pytest.skip(f"{compiler} is not on the PATH")
    # Our Clang finds the environment's headers by itself. The host's compiler proves the package.
    outside = [] if path.startswith(ENV) else [*ELSEWHERE, "--setenv", "PATH", os.environ["PATH"]]
    source = shutil.copytree(Path(__file__).with_name("consumer"), tmp_path / "source")
    settings = {"PREFIX_PATH": prefix, "CXX_COMPILER": path, "BUILD_TYPE": build_type}
    flags = [f"-DCMAKE_{name}={value}" for name, value in settings.items()]
    cmake = [*outside, shutil.which("cmake")]
    run(*cmake, "-GNinja", "-S", source, "-B", tmp_path / "build", *flags)
    run(*cmake, "--build", tmp_path / "build")

    first, second = (run(*ELSEWHERE, tmp_path / "build/consumer").splitlines() for _ in range(2))
    version, word, deck, error, fresh = first
    data = rpcs.call("GetBytes", {"session": {"seed": "deck"}, "size": "8"}, [])["data"]
    assert version == VERSION
    assert int(word) == int.from_bytes(base64.b64decode(data), "little")
    assert list(map(int, deck.split())) == rotation.expected_shuffle("")
    assert error.startswith("INVALID_ARGUMENT")
    assert fresh != second[-1]


def test_wheel_installs_and_draws(daemon, tmp_path):
    (wheel,) = (ROOT / "dist").glob(f"randend-{VERSION}-*.whl")
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--target", site, wheel)
    assert (site / "randen/py.typed").exists()
    program = "import randen; c = randen.Client('127.0.0.1:7310'); "
    program += "print(*c.session(seed='deck').shuffle_indices(52))"
    printed = run(sys.executable, "-c", program, cwd=site, env={})
    assert list(map(int, printed.split())) == rotation.expected_shuffle("")
