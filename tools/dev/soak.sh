# shellcheck shell=bash
# Run the load scenarios (--help lists them), which take about fifteen minutes
bazel build //server:randend //client/cli:randen
PYTHONPATH=client/python/src exec python -m tests.long.soak.soak "$@"
