# shellcheck shell=bash
# Package, then check the packages, chart, sidecar, unit and alerts; flags go to pytest
./dev package
if (($# == 0)); then
  ./dev check-reproducible
  ./dev check-kubelet
fi
RANDEN_AARCH64_PYTHON=$(env_prefix tools/env/aarch64_python.yml)
export RANDEN_AARCH64_PYTHON
use_targets aarch64
use_tools tools/env/package.yml
use_tools tools/env/deploy.yml
source tools/env/promtool.sh
use_promtool
# A network of its own, with only loopback: the servers under test reach nothing else, nothing
# reaches them, and the manifests' ports are free.
exec bwrap --dev-bind / / --unshare-net --die-with-parent python -m pytest -q tests/long/deploy "$@"
