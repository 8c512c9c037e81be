# shellcheck shell=bash
# Build and start the daemon, with JSON on 127.0.0.1:7312; flags go to randend
bazel build //server:randend //client/cli:randen
cd "$RANDEN_CALLER_DIR" || exit
# Whoever chooses the addresses, or gives keys that a plain port must not serve, gets no extra port.
[[ " $* " =~ \ --?(listen|keys|callers|tls_) ]] || set -- --listen_http=127.0.0.1:7312 "$@"
exec "$RANDEN_ROOT/bazel-bin/server/randend" "$@"
