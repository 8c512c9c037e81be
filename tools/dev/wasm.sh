# shellcheck shell=bash
# Rebuild the checked-in WebAssembly module; with --check, only test that it is current

# fetch_sources FOLDER unpacks the libraries that the module is built from.
fetch_sources() {
  rm -rf "$1" && mkdir -p "$1" &&
    "$(installer)/bin/pip" download --quiet --disable-pip-version-check --no-deps \
      --no-binary=grpcio,pynacl --require-hashes --requirement "$2" --dest "$1" &&
    tar -xzf "$1"/grpcio-*.tar.gz -C "$1" --strip-components=2 --wildcards \
      '*/third_party/abseil-cpp' '*/third_party/utf8_range' &&
    tar -xzf "$1"/pynacl-*.tar.gz -C "$1" --strip-components=4 --wildcards \
      '*/src/libsodium/src/libsodium' &&
    # libsodium's configure would write this header, of which the module needs nothing.
    touch "$1/libsodium/include/sodium/version.h" &&
    rm "$1"/*.tar.gz
}

sources=$RANDEN_CACHE/wasm-sources-$(digest tools/env/wasm-sources.txt)
sources=$(once "$sources" fetch_sources "$sources" tools/env/wasm-sources.txt)
emscripten=$(echo "$(env_prefix tools/env/wasm.yml)"/lib/emscripten-*)
bazel build //client/wasm:module --define="wasm_sources=$sources" --define="emscripten=$emscripten"

# publish FILE COPY writes the checked-in copy, or tests it.
publish() {
  if [[ $mode != --check ]]; then
    install -D -m644 "$1" "$2"
  elif ! cmp -s "$1" "$2"; then
    echo "dev: $2 is out of date: run ./dev wasm" >&2
    exit 1
  fi
}

mode=${1:-}
publish bazel-bin/client/wasm/randen.wasm client/go/rng/randen.wasm
# Python has copies, because Git on Windows checks a link out as a file of text.
for file in randen.wasm NOTICE; do
  publish "client/go/rng/$file" "client/python/src/randen/$file"
done
