# shellcheck shell=bash
# Run daemons for ten minutes (or --seconds N) through rotations, cancellations and restarts
bazel build //server:randend
PYTHONPATH=client/python/src exec python -m tests.load.soak "$@"
