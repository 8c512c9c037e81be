# shellcheck shell=bash
# Install the Python wheels as a user would, and test them beside new and old packages
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
use_targets x86_64
./dev package --wheels "$scratch"
bazel build //server:randend //client/cli:randen
client=$(echo "$scratch"/randend-*.whl)
engine=$(echo "$scratch"/randend_engine-*.whl)
tests=client/python/tests

# start TITLE PYTHON [OPTION] makes a clean virtual environment, whose Python is then $python.
start() {
  echo "== $1"
  python=$(mktemp -d -p "$scratch")/bin/python
  "$2" -m venv --without-pip "${@:3}" "${python%/bin/python}"
}

install() {
  pip --python "$python" install --no-compile cryptography "$@"
}

# check TEST... runs tests on the installed packages, with the checkout's off the path.
check() {
  "$python" -m pytest -q -o pythonpath=. "$@"
}

start "The client alone" python
install "$client" pytest
"$python" -c 'import importlib.resources as r; assert (r.files("randen") / "py.typed").is_file()'
check $tests/test_{vectors,fork,connecting,asyncio}.py
# With no engine, the Rng runs as WebAssembly.
check $tests/test_{rng,rngs,rng_vectors}.py
check $tests/test_pytest_plugin.py -k record
"$python" -c 'import randen; randen.Client.in_process()' 2>"$scratch/error" && exit 1
grep -q randend-engine "$scratch/error"

echo "== With the engine, beside PyPI's newest packages"
install "$engine" numba opentelemetry-sdk pandas polars pyarrow scikit-learn scipy
check $tests/test_{vectors,containers}.py tests/long/wheels tests/quick/docs/test_python_page.py
check tests/quick/docs/test_{recipes,session_pages}.py -k "baggage or span"

start "A recent Python, beside PyTorch" "$(env_prefix tools/env/pytorch.yml)/bin/python" \
  --system-site-packages
install "$client" "$engine" pytest --requirement tools/env/training.txt
"$python" -c 'import grpc, pyarrow, torch'
check $tests/test_{vectors,epochs}.py client/python-engine/tests tests/long/wheels/test_engine_wheel.py
check tests/long/training

start "The oldest Python and packages" "$(env_prefix tools/env/oldest_python.yml)/bin/python"
mapfile -t floors < <(sed -n 's/>=/==/g; /^dependencies/p' client/python/pyproject.toml | grep -o '[a-z]*==[0-9.]*')
install "$client" "${floors[@]}" pytest==7.0.0 pandas==2.0.0 polars==1.0.0 pyarrow==14.0.1
check --import-mode=prepend $tests/test_rng_vectors.py
install "$engine"
# This pytest's importlib mode can't import a module that lies beside the tests.
check --import-mode=prepend $tests client/python-engine/tests

echo "== A pytest that is too old for the fixtures still runs the tests that don't use them"
install pytest==6.2.5 pluggy==1.0.0
echo 'def test_sum(): assert 1 + 1 == 2' >"$scratch/test_other.py"
(cd "$scratch" && "$python" -m pytest -q test_other.py)

start "The last commit, built by pip from Git" python
install "git+file://$RANDEN_ROOT#subdirectory=client/"{python,python-engine} pytest pytest-xdist
check $tests/test_{vectors,pytest_plugin}.py
