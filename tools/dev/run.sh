# shellcheck shell=bash
# Run any command in the pinned environment, with randen and randend on the PATH once built
PATH=$RANDEN_ROOT/bazel-bin/client/cli:$RANDEN_ROOT/bazel-bin/server:$PATH
cd "$RANDEN_CALLER_DIR" || exit
exec "$@"
