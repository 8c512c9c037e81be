# shellcheck shell=bash
# Build and start the daemon; flags go to randend
bazel build //server:randend //client/cli:randen
cd "$RANDEN_CALLER_DIR" || exit
exec "$RANDEN_ROOT/bazel-bin/server/randend" "$@"
