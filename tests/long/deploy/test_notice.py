"""Each package that holds the WebAssembly module has the licences of the module's libraries."""

import tarfile
import zipfile

import pytest

from tests.long.deploy.tools import VERSION
from tests.support.programs import ROOT

PHRASES = [
    "TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION",  # Apache
    "LLVM Exceptions to the Apache 2.0 License",
    "Permission to use, copy, modify, and/or distribute this software",  # ISC
    "Permission is hereby granted, free of charge",  # MIT
]


def from_zip(path, name):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name)


def from_tar(path, name):
    with tarfile.open(path) as archive:
        return archive.extractfile(name).read()


def page_comment(path):
    return path.read_bytes().split(b"</html>\n<!--")[1].split(b"-->")[0]


NOTICES = {
    ".jar": lambda path: from_zip(path, "META-INF/NOTICE"),
    "-py3-none-any.whl": lambda path: from_zip(path, "randen/NOTICE"),
    ".tgz": lambda path: from_tar(path, "package/NOTICE"),
    "-replay.html": page_comment,
}


@pytest.mark.parametrize("ending", NOTICES)
def test_the_notice_has_the_licences(ending):
    notice = NOTICES[ending](ROOT / f"dist/randend-{VERSION}{ending}").decode()
    assert notice.strip().startswith((ROOT / "client/go/rng/NOTICE").read_text())
    assert [phrase for phrase in PHRASES if phrase not in notice] == []
