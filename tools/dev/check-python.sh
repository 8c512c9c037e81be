# shellcheck shell=bash
# Install the Python client from a wheel and from Git, and test it with PyPI's grpcio
bazel build //server:randend //client/cli:randen
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

# check NAME REQUIREMENT TEST... runs tests on the installed package, with src/ off the path.
check() {
  local python=$scratch/$1/bin/python
  python -m venv --without-pip "$scratch/$1"
  pip --python "$python" install --no-compile "$2" pytest cryptography
  "$python" -c 'import importlib.resources as r; assert (r.files("randen") / "py.typed").is_file()'
  "$python" -m pytest --help | grep -c -e --randen-session >/dev/null
  "$python" -m pytest -q -o pythonpath=. "${@:3}"
}

# Building in a copy leaves nothing in the checkout.
cp -r client/python "$scratch/source"
pip wheel --no-deps --wheel-dir "$scratch" "$scratch/source"
tests=client/python/tests
check wheel "$scratch"/randen-*.whl $tests/test_{vectors,fork,connecting,asyncio}.py
check git "git+file://$RANDEN_ROOT#subdirectory=client/python" $tests/test_pytest_plugin.py
