# shellcheck shell=bash
# Check Arm, POWER, AVX-512 and older x86 CPUs under emulation; arguments go to pytest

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

# Without Bochs, the tests of AVX-512 are skipped.
if command -v bochs >/dev/null; then
  linux=$RANDEN_CACHE/linux-$(digest tests/long/cross/linux.sh)
  RANDEN_LINUX=$(once "$linux" tests/long/cross/linux.sh "$linux")/vmlinuz
  export RANDEN_LINUX
fi

use_targets aarch64
bazel build --config=aarch64 //tests/long/cross:probe
RANDEN_ARM_PROBE=$(bazel info execution_root)/$(bazel cquery --config=aarch64 --output=files //tests/long/cross:probe)
export RANDEN_ARM_PROBE

bazel build //tests/long/cross:probe //server:randend //client/cli:randen
python -m pytest -q tests/long/cross "$@"
