# shellcheck shell=bash
# Measure every feature beside its peers, on an idle machine; see --help

# The peers from PyPI, on top of the main environment's NumPy and SciPy.
install_peers() {
  echo "dev: installing tools/env/bench.txt into $1"
  python -m venv --clear --system-site-packages --without-pip "$1" &&
    pip --python "$1/bin/python" install --quiet --requirement tools/env/bench.txt
}
peers=$RANDEN_CACHE/peers-$(digest tools/env/locks/environment.txt tools/env/bench.txt)
RANDEN_PEERS_PYTHON=$(once "$peers" install_peers "$peers")/bin/python
export RANDEN_PEERS_PYTHON

if [[ $* == distributions ]]; then
  bazel build //tests/tools/bench:distributions
else
  use_tools tools/env/bench.yml
  source tools/env/typescript.sh
  RANDEN_PYTORCH_PYTHON=$(env_prefix tools/env/pytorch.yml)/bin/python
  export RANDEN_PYTORCH_PYTHON
  bazel build //server:randend //client/cli:randen //client/python-engine //tests/tools/bench:all_programs
fi
# Its server wakes now and then to collect garbage.
bazel shutdown
# These would slow NumPy, a peer.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
PYTHONPATH=client/python/src:bazel-bin/client/python-engine exec python -m tests.tools.bench.run "$@"
