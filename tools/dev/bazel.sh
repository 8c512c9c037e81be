# shellcheck shell=bash
# Run Bazel with the pinned toolchain
exec bazel "$@"
