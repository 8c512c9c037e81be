#!/usr/bin/env bash
# Builds the virtual machine from Debian's packages: root_disk.sh DIRECTORY
# It writes root.img, vmlinuz and initrd.img. Kubernetes and etcd are copied from the PATH.
set -euo pipefail

mkdir -p "$1"
cd "$1"
trap 'rm -rf root root.tar' EXIT

packages=(
  linux-image-cloud-amd64 systemd-sysv udev dbus openssh-server sudo iproute2 iptables
  containerd runc containernetworking-plugins busybox-static catatonit
)
mmdebstrap --variant=essential --architectures=amd64 --include="${packages[*]}" bookworm root.tar

mkdir -p root/usr/local/bin
for program in etcd kubelet kube-{apiserver,controller-manager,scheduler}; do
  cp "$(command -v "$program")" root/usr/local/bin
done

# The tests' only way in is one SSH connection on a virtio port. Nothing listens, and the machine
# has no network device, so root needs no password.
mkdir -p root/etc/systemd/system/multi-user.target.wants
cat >root/etc/systemd/system/channel.service <<'UNIT'
[Service]
ExecStart=/usr/sbin/sshd -i -o PermitRootLogin=yes -o PermitEmptyPasswords=yes -o UsePAM=no
StandardInput=file:/dev/virtio-ports/channel
StandardOutput=file:/dev/virtio-ports/channel
StandardError=journal
RuntimeDirectory=sshd
Restart=always
RestartSec=1
UNIT
ln -s ../channel.service root/etc/systemd/system/multi-user.target.wants

fakeroot bash -euc '
  tar -xf root.tar -C root
  rm root/etc/systemd/system/multi-user.target.wants/{ssh,containerd}.service
  sed -i "s/^root:[^:]*:/root::/" root/etc/shadow
  echo node >root/etc/hostname
  echo "127.0.0.1 localhost node" >root/etc/hosts
  : >root/etc/resolv.conf
  mke2fs -q -F -t ext4 -d root root.img 4G
'
cp root/boot/vmlinuz-* vmlinuz
cp root/boot/initrd.img-* initrd.img
