# shellcheck shell=bash
# Run any command in the pinned environment
cd "$RANDEN_CALLER_DIR" || exit
exec "$@"
