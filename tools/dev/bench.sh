# shellcheck shell=bash
# Measure every feature beside its peers, on an idle machine; see --help
use_tools tools/env/bench.yml
bazel build //server:randend //client/cli:randen //tests/bench:all_programs
# Its server wakes now and then to collect garbage.
bazel shutdown
# These would slow NumPy, a peer.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
PYTHONPATH=client/python/src exec python -m tests.bench.run "$@"
