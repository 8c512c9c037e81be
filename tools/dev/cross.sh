# shellcheck shell=bash
# Check the Arm and POWER kernels, and older x86 CPUs, under qemu-user; arguments go to pytest

for tool in apt-get dpkg-deb make qemu-{aarch64,ppc64le,x86_64}; do
  if ! command -v "$tool" >/dev/null; then
    echo "dev: cross needs $tool; on Debian: apt-get install make qemu-user" >&2
    exit 1
  fi
done

# Libraries are shared by all checkouts. Objects are kept for each one.
libraries=$RANDEN_CACHE/cross-$(sha256sum tests/cross/sysroot.sh | cut -c1-12)
export RANDEN_CROSS_BIN
RANDEN_CROSS_BIN=$libraries/build-$(echo "$RANDEN_ROOT $RANDEN_ENV" | sha256sum | cut -c1-12)

# build_probe DEBIAN_ARCH TRIPLE
build_probe() {
  local sysroot=$libraries/$2
  if [[ ! -f $sysroot/.complete ]]; then
    echo "dev: unpacking Debian's libraries for $1 into $sysroot" >&2
    tests/cross/sysroot.sh "$1" "$sysroot"
    touch "$sysroot/.complete"
  fi
  make --silent --jobs="$(nproc)" --file=tests/cross/Makefile \
    TRIPLE="$2" SYSROOT="$sysroot" OUT="$RANDEN_CROSS_BIN/$2"
}

build_probe arm64 aarch64-linux-gnu
build_probe ppc64el powerpc64le-linux-gnu
bazel build //tests/cross:probe //server:randend //client/cli:randen
python -m pytest -q tests/cross "$@"
