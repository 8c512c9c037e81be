import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def faults_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    source = Path(__file__).with_name("faults.c")
    subprocess.run(["clang", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


@pytest.fixture
def faulty_env(faults_library, tmp_path):
    """An environment in which each file that faults.c names, in `tmp_path`, causes its fault."""
    return os.environ | {"LD_PRELOAD": str(faults_library), "FAULTS": str(tmp_path)}
