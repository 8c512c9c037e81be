# shellcheck shell=bash
# Run every linter; with files as arguments, on those alone

files() {
  local file
  git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
    if [[ -f $file && (${#chosen[@]} == 0 || " ${chosen[*]} " == *" $file "*) ]]; then
      echo "$file"
    fi
  done
}

# check XARGS_ARG... runs a linter on the files named on standard input, and notes a failure.
check() {
  xargs --no-run-if-empty --delimiter='\n' "$@" || failed=1
}

chosen=("$@")
failed=0
shopt -s lastpipe

files '*.cc' '*.h' | check clang-format --dry-run --Werror
files '*BUILD' '*.bzl' WORKSPACE | check buildifier -mode=check -lint=warn \
  -warnings=-native-cc-binary,-native-cc-common,-native-cc-info,-native-cc-library,-native-cc-test,-native-cc-toolchain,-native-cc-toolchain-suite
files 'proto/*.proto' | check -I{} buf lint proto --path {}
files 'proto/*.proto' | check -I{} buf format --diff --exit-code {}
files '*.py' | check ruff check --quiet --force-exclude
files '*.py' | check ruff format --quiet --check --force-exclude
# Named here, a generated module would hide its own stub file.
files 'client/python/src/*.py' ':!*_pb2*' '*/typed_usage.py' 'tools/*.py' 'deploy/*.py' \
  'client/python-engine/*.py' ':!client/python-engine/tests' |
  check mypy --no-error-summary
files dev .ci/run 'tools/env/bin/*' '*.sh' | check shellcheck --external-sources
files '*.go' | check sh -c '! gofmt -l "$@" | grep .' gofmt
# With -race, vet reuses the packages that the tests compiled.
files '*go.mod' | xargs -r dirname | check -I{} env CGO_ENABLED=1 go -C {} vet -race ./...
[[ -z $(files client/typescript tests/tools/bench/typescript.mjs) ]] || ./dev lint-typescript || failed=1
[[ -z $(files '*.java' client/java/pom.xml) ]] || ./dev lint-java || failed=1
[[ -z $(files client/examples/shop) ]] || ./dev lint-shop || failed=1

bazel build //proto/... //core:version
flags=(
  -std=c++20 -DNDEBUG -I. -isystem bazel-bin -isystem bazel-bin/proto
  -isystem "$RANDEN_ENV_CXX/include"
  -isystem "$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')"
  -isystem "$(python -c 'import numpy; print(numpy.get_include())')"
  --sysroot="$RANDEN_ENV_CXX/x86_64-conda-linux-gnu/sysroot" --gcc-toolchain="$RANDEN_ENV_CXX"
  --target=x86_64-conda-linux-gnu -march=icelake-server
)
# Reading these anew for each file would take half of clang-tidy's time.
headers=$(mktemp)
trap 'rm -f "$headers"' EXIT
printf '#include "%s"\n' absl/container/flat_hash_map.h absl/status/statusor.h filesystem \
  gmock/gmock.h grpcpp/grpcpp.h proto/randen/v1/random.grpc.pb.h |
  clang++ --no-default-config "${flags[@]}" -fpch-instantiate-templates -c -x c++-header - -o "$headers"
files '*.cc' | check -P"$(nproc)" -I{} clang-tidy --quiet {} -- "${flags[@]}" -include-pch "$headers"
exit "$failed"
