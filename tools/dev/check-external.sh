# shellcheck shell=bash
# Build and run the code of docs/cpp.md as a Bazel project outside the checkout
bazel build //server:randend //client/cli:randen
exec python -m pytest -q tests/long/external "$@"
