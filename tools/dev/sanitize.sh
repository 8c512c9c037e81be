# shellcheck shell=bash
# Run the C++ and end-to-end tests under asan (with UBSan), under tsan, or by default both; `quick` is CI's part

# sanitize CONFIG BAZEL_PATTERN...
sanitize() {
  local config=--config=$1
  shift
  bazel test "$config" --build_tests_only --test_timeout=1800 \
    --test_env=ASAN_SYMBOLIZER_PATH --test_env=TSAN_SYMBOLIZER_PATH "$@"
  bazel build "$config" //server:randend //client/cli:randen
  RANDEN_BIN=$(bazel info "$config" bazel-bin) python -m pytest -q \
    --numprocesses="$(nproc)" --dist=loadfile tests/quick/{api,cli,server}
}

if [[ ! ${1:-} =~ ^(asan|tsan|quick|)$ ]]; then
  echo "usage: ./dev sanitize [asan|tsan|quick]" >&2
  exit 2
fi
use_tools tools/env/sanitizers.yml
ASAN_SYMBOLIZER_PATH=$(command -v llvm-symbolizer)
export ASAN_SYMBOLIZER_PATH TSAN_SYMBOLIZER_PATH=$ASAN_SYMBOLIZER_PATH
if [[ ${1:-} == quick ]]; then
  bazel build --config=asan //server:randend
  RANDEN_BIN=$(bazel info --config=asan bazel-bin) exec python -m pytest -q \
    --numprocesses="$(nproc)" tests/quick/server/test_{http,transport}.py
fi
# A test compares the CLI with it. It is not instrumented, since Python isn't.
bazel build //client/python-engine

if [[ ${1:-asan} == asan ]]; then
  sanitize asan //...
fi
if [[ ${1:-tsan} == tsan ]]; then
  # The other C++ tests start no threads.
  sanitize tsan //core/engine/... //core/keys/... //core/requests/... //client/cpp/... //server/...
fi
