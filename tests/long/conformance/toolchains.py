"""Builds, runs and lints the code that uses each language's stock gRPC."""

import os
import shutil
from pathlib import Path

import pytest

from tests.long.conformance.relays import run
from tests.support.programs import ROOT

EXAMPLES = ROOT / "client/examples"
RELAYS = ROOT / "tests/long/conformance"


def require(*programs, path=None):
    """Finds the programs, or skips the test."""
    return [
        shutil.which(program, path=path) or pytest.skip(f"{program} is not installed")
        for program in programs
    ]


class Node:
    def __init__(self):
        require("node", "npm")
        run("npm", "install", "--no-audit", "--no-fund", cwd=RELAYS / "node")
        self.relay = ["node", RELAYS / "node/relay.js"]

    def lint(self):
        run("npm", "run", "lint", cwd=RELAYS / "node")


class Java:
    def __init__(self):
        # The pinned environment's JDK is Bazel's. The user's own has their certificates.
        path = [part for part in os.get_exec_path() if part != f"{os.environ['RANDEN_ENV']}/bin"]
        _, self._javac = require("mvn", "javac", path=os.pathsep.join(path))
        home = Path(self._javac).resolve().parents[1]
        self._java, self._env = home / "bin/java", os.environ | {"JAVA_HOME": str(home)}

        copy_jars = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies"
        self._maven(RELAYS / "java", "compile", copy_jars)
        client, self._own = ROOT / "client/java/target", RELAYS / "java/target"
        self._classes = f"{client}/classes:{client}/dependency/*:{self._own}/dependency/*"
        self.relay = [self._java, "-cp", self._classes, RELAYS / "java/Relay.java"]

    def _maven(self, project, *args):
        return run("mvn", "--batch-mode", "--quiet", *args, cwd=project, env=self._env)

    def lint(self):
        source = RELAYS / "java/Relay.java"
        warnings = "-Xlint:all,-path", "-Werror"
        run(self._javac, *warnings, "-cp", self._classes, "-d", self._own / "lint", source)
        (formatter,) = self._own.glob("dependency/google-java-format-*.jar")
        run(self._java, "-jar", formatter, "--dry-run", "--set-exit-if-changed", source)


class Rust:
    # The relay's project builds the example too, so that their libraries compile once.
    BOTH = "--package=relay", "--package=randen-example"

    def __init__(self):
        require("cargo")
        self._target = RELAYS / "rust/target"
        self._cargo("build", *self.BOTH)
        descriptors = self._target / "random.binpb"
        run("protoc", "-Iproto", f"-o{descriptors}", "randen/v1/random.proto")
        self.relay = [self._target / "debug/relay", descriptors]

    def _cargo(self, *args):
        run("cargo", *args, cwd=RELAYS / "rust")

    def example(self, *args):
        return run(self._target / "debug/randen-example", *args)

    def lint(self):
        require("cargo-clippy", "cargo-fmt")
        self._cargo("fmt", "--all", "--check")
        self._cargo("clippy", *self.BOTH, "--", "--deny=warnings")
