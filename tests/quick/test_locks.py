import re

import pytest
import yaml

from tests.support.programs import ROOT

FILES = [ROOT / "environment.yml", *sorted(ROOT.glob("tools/env/*.yml"))]


def versions(environment):
    lines = (ROOT / f"tools/env/locks/{environment}.txt").read_text().splitlines()
    return dict(line.split()[:2] for line in lines[2:])


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_the_lock_has_what_its_environment_file_asks_for(file):
    lock = (ROOT / f"tools/env/locks/{file.stem}.txt").read_text()
    for wanted in yaml.safe_load(file.read_text())["dependencies"]:
        name, version = re.match(r"([\w.-]+)[ =]*([\d.]*)", wanted).groups()
        assert f"\n{name} {version}" in lock, "run ./dev lock"


def test_the_packages_for_x86_64_ship_the_libraries_that_are_tested():
    shipped, tested = versions("x86_64"), versions("cxx")
    different = {name for name in shipped if shipped[name] != tested[name]}
    assert different == {"kernel-headers_linux-64", "sysroot_linux-64"}


def test_the_protoc_that_writes_code_for_arm_has_the_version_of_its_library():
    assert versions("environment")["libprotobuf"] == versions("aarch64")["libprotobuf"]
