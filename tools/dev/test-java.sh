# shellcheck shell=bash
# Test the Java client, and its guide from the packaged jar; arguments go to Maven
source tools/env/java.sh
bazel build //server:randend
maven package dependency:build-classpath "$@"
python -m pytest -q client/java/test_guide.py
