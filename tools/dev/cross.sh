# shellcheck shell=bash
# Check the Arm and POWER kernels, and older x86 CPUs, under qemu-user; arguments go to pytest

for tool in apt-get dpkg-deb make qemu-{aarch64,ppc64le,x86_64}; do
  if ! command -v "$tool" >/dev/null; then
    echo "dev: cross needs $tool; on Debian: apt-get install make qemu-user" >&2
    exit 1
  fi
done

# Libraries are shared by all checkouts. Objects are kept for each one.
libraries=$RANDEN_CACHE/cross-$(digest tests/long/cross/sysroot.sh)
sysroot=$(once "$libraries/power" tests/long/cross/sysroot.sh "$libraries/power")
build=$libraries/build-$(digest <(echo "$RANDEN_ROOT $RANDEN_ENV_CXX"))
make --silent --jobs="$(nproc)" --file=tests/long/cross/Makefile SYSROOT="$sysroot" OUT="$build"
export RANDEN_POWER_PROBE=$build/probe

use_targets aarch64
bazel build --config=aarch64 //tests/long/cross:probe
RANDEN_ARM_PROBE=$(bazel info execution_root)/$(bazel cquery --config=aarch64 --output=files //tests/long/cross:probe)
export RANDEN_ARM_PROBE

bazel build //tests/long/cross:probe //server:randend //client/cli:randen
python -m pytest -q tests/long/cross "$@"
