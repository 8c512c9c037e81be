"""Runs the code of docs/java.md outside the checkout, from the jar and its POM alone."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.support.programs import ROOT

VERSION = (ROOT / "VERSION").read_text().strip()
POM = ROOT / "client/java/pom.xml"
PROJECT = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>deal</artifactId><version>0</version>
  <dependencies><dependency>
    <groupId>dev.randen</groupId><artifactId>randend</artifactId><version>{VERSION}</version>
  </dependency></dependencies>
</project>"""


def test_the_pom_has_the_version_of_the_release():
    assert re.search("<version>(.*)</version>", POM.read_text())[1] == VERSION


def test_the_guide_runs_in_the_oldest_jdk_and_a_recent_one(daemon, tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    installed = tmp_path / "repository/dev/randen/randend" / VERSION
    installed.mkdir(parents=True)
    shutil.copy(ROOT / "client/java/target/randend.jar", installed / f"randend-{VERSION}.jar")
    shutil.copy(POM, installed / f"randend-{VERSION}.pom")
    (tmp_path / "pom.xml").write_text(PROJECT)
    run(
        *["mvn", "--batch-mode", "--quiet", f"-Dmaven.repo.local={tmp_path}/repository"],
        f"-Dmaven.repo.local.tail={Path.home()}/.m2/repository",
        "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath",
        "-Dmdep.outputFile=classpath",
    )
    classpath = (tmp_path / "classpath").read_text() + ":."

    program, tls, bulk = re.findall(r"(?s)```java\n(.*?)```", (ROOT / "docs/java.md").read_text())
    imports = "import dev.randen.Session; import dev.randen.v1.*; import io.grpc.*;"
    bulk += "System.out.println(noise.size());"
    files = "java.io.File caFile, java.io.File certFile, java.io.File pkcs8KeyFile"
    program = program.replace("Deal {", f"Deal {{ void tls({files}) throws Exception {{{tls}}}")
    program = program.replace("record = rng", bulk + "record = rng")
    (tmp_path / "Deal.java").write_text(imports + program)
    run("javac", "-cp", classpath, "Deal.java")
    for java in "java", f"{os.environ['RANDEN_ENV']}/lib/jvm/bin/java":
        printed = run(java, "-cp", classpath, "Deal", daemon.address)
        live, size, replayed, seeded = printed.splitlines()
        assert (replayed, size) == (live, "100000")
        assert re.fullmatch(r"\[\w+, \w+\] and a [1-6]", seeded)
