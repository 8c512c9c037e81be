# shellcheck shell=bash
# Build bazel-bin/server/randend and bazel-bin/client/cli/randen, optimised
bazel build //server:randend //client/cli:randen "$@"
