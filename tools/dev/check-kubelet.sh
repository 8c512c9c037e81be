# shellcheck shell=bash
# Package, then run the sidecar, the chart and the unit in a virtual machine; flags go to pytest

skip() {
  echo "dev: SKIPPED check-kubelet, which needs $1" >&2
  exit 0
}

PATH=$PATH:/usr/sbin
[[ $(uname -m) == x86_64 ]] || skip "an x86-64 host"
for tool in qemu-system-x86_64 mmdebstrap fakeroot mke2fs ssh; do
  command -v "$tool" >/dev/null || skip "$tool. On Debian:
  apt-get install qemu-system-x86 mmdebstrap fakeroot e2fsprogs openssh-client"
done

./dev package
use_tools tools/env/kubelet.yml
disk=$RANDEN_CACHE/machine-$(digest tests/long/kubelet/root_disk.sh tools/env/locks/kubelet.txt)
RANDEN_MACHINE=$(once "$disk" tests/long/kubelet/root_disk.sh "$disk")
export RANDEN_MACHINE
exec python -m pytest -v tests/long/kubelet "$@"
